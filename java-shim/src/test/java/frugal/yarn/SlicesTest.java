package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.yarn.scheduler.FrugalAttempt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reports and audits hold the scheduler's lock for one slice at a time. */
class SlicesTest extends Rig {
  private static final int NODES = 12;
  private static final int TASKS_ON_A_NODE = 64;

  private MockAM master;
  private List<Container> tasks;

  @BeforeEach
  void fillTheCluster() throws Exception {
    start();
    for (int nth = 0; nth < NODES; nth++) {
      node("n" + nth, (TASKS_ON_A_NODE + 1) * GB);
    }
    master = run();
    tasks = ask(master, anywhere(GB, NODES * TASKS_ON_A_NODE));
    assertEquals(NODES * TASKS_ON_A_NODE, tasks.size());
  }

  /** Runs this within each slice that the test's own thread gathers. */
  private void inEachSlice(Runnable action) {
    Thread reader = Thread.currentThread();
    EngineFaults.replace(
        scheduler,
        real ->
            EngineFaults.intercept(
                real,
                (method, arguments) -> {
                  if (method.equals("gather") && Thread.currentThread().equals(reader)) {
                    action.run();
                  }
                  return null;
                }));
  }

  @Test
  void aCallThatWaitsComesBeforeTheNextSliceAndTheAuditStaysTrue() throws Exception {
    AtomicInteger released = new AtomicInteger();
    List<Integer> releasedAtEachSlice = new ArrayList<>();
    List<Thread> callers = new ArrayList<>();
    inEachSlice(
        () -> {
          releasedAtEachSlice.add(released.get());
          Container task = tasks.get(61 * callers.size());
          Runnable release =
              () -> {
                scheduler.killContainer(scheduler.getRMContainer(task.getId()));
                released.incrementAndGet();
              };
          Thread caller = new Thread(() -> scheduler.engine().change(release));
          callers.add(caller);
          caller.start();
          Awaitility.await().until(() -> caller.getState() == Thread.State.WAITING);
        });

    assertEquals(Collections.emptyList(), scheduler.audit());
    assertEquals(Arrays.asList(0, 1, 2, 3), releasedAtEachSlice);
    for (Thread caller : callers) {
      caller.join();
    }
  }

  @Test
  void anAuditOfManySlicesFindsADifference() throws Exception {
    FrugalAttempt attempt = scheduler.getApplicationAttempt(master.getApplicationAttemptId());
    attempt.updateResourceRequests(Arrays.asList(anywhere(GB, 2)));
    assertContains(scheduler.audit().toString(), "Hadoop has 2 wanted");
    ask(master, anywhere(GB, 0));
  }

  @Test
  void anAuditFindsAContainerThatHasLostItsNode() {
    Container task = tasks.get(0);
    scheduler
        .engine()
        .change(
            () ->
                scheduler.getSchedulerNode(task.getNodeId()).releaseContainer(task.getId(), true));
    assertContains(scheduler.audit().toString(), task.getId() + " is live, but on no node");
    scheduler = null; // The books stay at odds.
  }

  @Test
  void aReportStartsAgainWithANewEngine() {
    AtomicInteger slices = new AtomicInteger();
    inEachSlice(
        () -> {
          slices.incrementAndGet();
          EngineFaults.panic(scheduler, null);
        });
    String timeline = scheduler.backend().reports.get("timeline");
    assertEquals(1, slices.get());
    assertTrue(logged("engine failed") > 0);
    assertEquals(tasks.size() + 1, StringUtils.countMatches(timeline, "\"role\""));
  }
}
