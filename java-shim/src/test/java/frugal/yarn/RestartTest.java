package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.util.ControlledClock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RestartTest extends Rig {
  private final ControlledClock clock = new ControlledClock();

  @BeforeEach
  void storeState() {
    conf.setBoolean(YarnConfiguration.RECOVERY_ENABLED, true);
    conf.set(YarnConfiguration.RM_STORE, FileSystemRMStateStore.class.getName());
    conf.set(YarnConfiguration.FS_RM_STATE_STORE_URI, confDir.toUri() + "state");
    conf.setLong(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 600_000);
  }

  private void restart() {
    rm.stop();
    start();
    ((RMContextImpl) rm.getRMContext()).setSystemClock(clock);
  }

  private static NMContainerStatus report(Container container, ContainerState state) {
    return NMContainerStatus.newInstance(
        container.getId(), 0, state, container.getResource(), "", 0, container.getPriority(), 0);
  }

  private void reconnect(MockNM node, NMContainerStatus... reports) throws Exception {
    node.setResourceTrackerService(rm.getResourceTrackerService());
    node.registerNode(Arrays.asList(reports), null);
    rm.drainEvents();
  }

  private void reconnect(MockAM master) throws Exception {
    master.setAMRMProtocol(rm.getApplicationMasterService(), rm.getRMContext());
    master.registerAppAttempt(true);
    rm.drainEvents();
  }

  @Test
  void runningContainersSurviveAndNothingIsGrantedUntilTheWaitIsOver() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM master = run();
    Container own = masterContainer(master);
    List<Container> tasks = ask(master, anywhere(GB, 2));

    restart();
    reconnect(
        node,
        report(own, ContainerState.RUNNING),
        report(tasks.get(0), ContainerState.RUNNING),
        report(tasks.get(1), ContainerState.COMPLETE));
    reconnect(master);
    assertEquals(2 * GB, usedMb(node));
    assertEquals(2 * GB, scheduler.getRootQueueMetrics().getAvailableMB());
    assertEquals(0, ask(master, anywhere(GB, 3)).size());
    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged("will be rebuilt"));
    assertEquals(0, ask(master).size());
    assertBooksAgree();

    clock.setTime(System.currentTimeMillis() + 700_000);
    assertEquals(2, ask(master).size());
    exit(node, tasks.get(0), 0);
    assertEquals(1, ask(master).size());
  }

  @Test
  void aContainerReleasedBeforeItsNodeIsBackEndsWhenItIs() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM master = run();
    Container task = ask(master, anywhere(GB, 1)).get(0);

    restart();
    reconnect(master);
    release(master, task);
    reconnect(node, report(task, ContainerState.RUNNING));
    assertBooksAgree();
    exit(node, task, ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
    assertEquals(0, usedMb(node));
    assertEquals(0, scheduler.getRootQueueMetrics().getAllocatedMB());
  }

  @Test
  void anApplicationWhoseQueueIsGoneIsKilledWithTheReason() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM master = run();
    Container own = masterContainer(master);

    capacityFile("root.queues=other", "root.other.capacity=100");
    restart();
    reconnect(node, report(own, ContainerState.RUNNING));
    awaitState(app(master), RMAppState.KILLED);
    assertContains(app(master).getDiagnostics(), "no queue");
    assertEquals(1, logged("whose application is not in the scheduler"));
    assertEquals(0, usedMb(node));
  }

  @Test
  void underFailFastAMissingQueueStopsTheStartAndItsApplicationIsKept() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM master = run();
    Container own = masterContainer(master);

    capacityFile("root.queues=other", "root.other.capacity=100", "application.fail-fast=true");
    rm.stop();
    assertContains(refusal(), "cannot be recovered", "root.default", "fail-fast");

    capacityFile("root.queues=default", "root.default.capacity=100", "application.fail-fast=true");
    restart();
    reconnect(node, report(own, ContainerState.RUNNING));
    reconnect(master);
    awaitState(app(master), RMAppState.RUNNING);
    assertEquals(GB, usedMb(node));
  }

  @Test
  void aJobSurvivesARoundTripThroughStandby() throws Exception {
    conf.setBoolean(YarnConfiguration.RM_HA_ENABLED, true);
    conf.setBoolean(YarnConfiguration.AUTO_FAILOVER_ENABLED, false);
    conf.set(YarnConfiguration.RM_HA_IDS, "a,b");
    conf.set(YarnConfiguration.RM_HA_ID, "a");
    conf.set(YarnConfiguration.RM_HOSTNAME + ".a", "localhost");
    conf.set(YarnConfiguration.RM_HOSTNAME + ".b", "localhost");
    StateChangeRequestInfo byHand = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
    start();
    rm.getAdminService().transitionToActive(byHand);
    MockNM node = node("one", 4 * GB);
    Container own = masterContainer(run());

    rm.getAdminService().transitionToStandby(byHand);
    assertContains(scheduler.audit().get(0), "no engine");
    rm.getAdminService().transitionToActive(byHand);
    scheduler = (FrugalScheduler) rm.getResourceScheduler();
    reconnect(node, report(own, ContainerState.RUNNING));
    assertEquals(GB, usedMb(node));
    assertEquals(3 * GB, scheduler.getRootQueueMetrics().getAvailableMB());
  }
}
