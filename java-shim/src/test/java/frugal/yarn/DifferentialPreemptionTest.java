package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Amy's idle session fills the only queue, which holds 16 containers, and then a second job comes.
 * It must end with as many, its master's included, under Hadoop's own scheduler as under Frugal.
 */
class DifferentialPreemptionTest extends QueueRig {
  private static final int ROOM = 16;
  private static final int TICK_MS = 20;
  private static final String MONITOR = "yarn.resourcemanager.monitor.capacity.preemption.";
  private static final String FAIR = "yarn.scheduler.fair.";

  /** The heartbeats for which an outcome must last, and the most that it may take to come. */
  private static final int STEADY = 40;

  private static final int PATIENCE = 750;

  @ParameterizedTest
  @CsvSource({
    "true, userlimit_first, 50, ben, 0, 4, 5",
    "true, userlimit_first, 50, ben, 0, 15, 6",
    "true, userlimit_first, 100, ben, 0, 4, 0",
    "true, userlimit_first, 50, amy, 1, 4, 0",
    "true, priority_first, 100, amy, 1, 4, 5",
    "false, userlimit_first, 50, ben, 0, 4, 0"
  })
  void underCapacitysSettings(
      boolean on, String order, int userPercent, String user, int priority, int wants, int gets)
      throws Exception {
    conf.setBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true);
    conf.setInt(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, 1);
    conf.setInt(MONITOR + "monitoring_interval", 2 * TICK_MS);
    conf.setInt(MONITOR + "max_wait_before_kill", TICK_MS);
    conf.setBoolean(MONITOR + "intra-queue-preemption.enabled", on);
    conf.set(MONITOR + "intra-queue-preemption.preemption-order-policy", order);
    capacityFile(
        "root.queues=default",
        "root.default.capacity=100",
        "root.default.user-limit-factor=2",
        "root.default.maximum-am-resource-percent=0.5",
        "root.default.minimum-user-limit-percent=" + userPercent);
    compare(CapacityScheduler.class, user, priority, wants, gets);
  }

  @ParameterizedTest
  @CsvSource({"1.0, ben, 4, 5", "1.0, ben, 15, 8", "0.5, ben, 15, 4", "1.0, amy, 15, 8"})
  void underFairsSettings(double threshold, String user, int wants, int gets) throws Exception {
    conf.setBoolean(FAIR + "preemption", true);
    conf.setBoolean(FAIR + "user-as-default-queue", false);
    conf.setBoolean(FAIR + "assignmultiple", true);
    conf.setInt(FAIR + "update-interval-ms", TICK_MS);
    conf.setInt(FAIR + "waitTimeBeforeKill", TICK_MS);
    conf.setInt(FAIR + "waitTimeBeforeNextStarvationCheck", 15 * TICK_MS);
    fairFile(
        "<allocations><queue name='default'/>"
            + "<defaultFairSharePreemptionTimeout>0</defaultFairSharePreemptionTimeout>"
            + ("<defaultFairSharePreemptionThreshold>" + threshold)
            + "</defaultFairSharePreemptionThreshold></allocations>");
    compare(FairScheduler.class, user, 0, wants, gets);
  }

  private void compare(Class<?> stock, String user, int priority, int wants, int gets)
      throws Exception {
    logged(" is not applied: ");
    heartbeatEvery(5 * TICK_MS);
    YarnConfiguration ofStock = new YarnConfiguration(conf);
    ofStock.set(YarnConfiguration.RM_SCHEDULER, stock.getName());
    YarnAuthorizationProvider.destroy();
    rm = new MockRM(ofStock, null, false, false);
    rm.start();
    List<Integer> underStock = play(user, priority, wants, gets);
    rm.stop();
    start();
    List<Integer> underFrugal = play(user, priority, wants, gets);

    List<Integer> expected = Arrays.asList(ROOM - gets, gets);
    assertEquals(Arrays.asList(expected, expected), Arrays.asList(underStock, underFrugal));
  }

  /** How many containers each of the two jobs has in the end. */
  private List<Integer> play(String user, int priority, int wants, int gets) throws Exception {
    MockNM node = node("one", Resource.newInstance(ROOM * GB, 2 * ROOM));
    Session first = new Session("amy", 0, ROOM - 1);
    await(() -> tick(node, first).get(0) == ROOM);

    Session second = new Session(user, priority, wants);
    List<Integer> held = tick(node, first, second);
    for (int ticks = 0, steady = 0; steady < STEADY && ticks < PATIENCE; ticks++) {
      Thread.sleep(TICK_MS);
      held = tick(node, first, second);
      steady = held.equals(Arrays.asList(ROOM - gets, gets)) ? steady + 1 : 0;
    }
    return held;
  }

  private List<Integer> tick(MockNM node, Session... sessions) throws Exception {
    beat(node);
    List<Integer> held = new ArrayList<>();
    for (Session session : sessions) {
      held.add(session.heartbeat());
    }
    return held;
  }

  /** A job that keeps its executors, and asks again for any that it loses. */
  private final class Session {
    private final RMApp app;
    private final int executors;
    private MockAM master;
    private int running;
    private boolean isAskStale = true;

    Session(String user, int priority, int executors) throws Exception {
      ApplicationSubmissionContext job = submission("default");
      job.setPriority(Priority.newInstance(priority));
      this.app = submitAs(user, job);
      this.executors = executors;
    }

    int heartbeat() throws Exception {
      RMAppAttemptState state = app.getCurrentAppAttempt().getAppAttemptState();
      if (master == null && state == RMAppAttemptState.ALLOCATED) {
        master = master(app);
      }
      if (master == null) {
        return 0;
      }
      AllocateResponse answer =
          isAskStale
              ? master.allocate(Arrays.asList(anywhere(GB, Math.max(0, executors - running))), null)
              : master.schedule();
      int granted = answer.getAllocatedContainers().size();
      int lost = answer.getCompletedContainersStatuses().size();
      running += granted - lost;
      isAskStale = granted + lost > 0;
      return 1 + running;
    }
  }
}
