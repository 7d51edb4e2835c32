package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.ClusterMetricsInfo;
import org.junit.jupiter.api.Test;

class ApplicationsTest extends Rig {
  private RMApp rejected(MockRMAppSubmissionData.Builder job) throws Exception {
    RMApp app = submit(job);
    awaitState(app, RMAppState.FAILED);
    return app;
  }

  private MockAM retry(MockNM node, MockAM master) throws Exception {
    exit(node, masterContainer(master), 1);
    await(() -> app(master).getAppAttempts().size() == 2);
    return master(app(master));
  }

  @Test
  void everyMetricReturnsToZeroAfterAJob() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM master = run();
    ask(master, anywhere(GB, 5));
    QueueMetrics root = scheduler.getRootQueueMetrics();
    assertEquals(Arrays.asList(4L * GB, 0L, 2L * GB), memory(root));
    assertEquals(1, root.getAppsRunning());

    MockRM.finishAMAndVerifyAppState(app(master), rm, node, master);
    rm.drainEvents();
    assertEquals(Arrays.asList(0L, 4L * GB, 0L), memory(root));
    assertEquals(Arrays.asList(0L, 4L * GB, 0L), memory(root.getPartitionQueueMetrics("")));
    assertEquals(0, root.getAllocatedContainers() | root.getPendingContainers());
    assertEquals(0, root.getAppsRunning() | root.getAppsPending() | root.getActiveApps());
    assertEquals(1, root.getAppsCompleted());
    assertEquals(4 * GB, new ClusterMetricsInfo(scheduler).getTotalMB());
  }

  private static List<Long> memory(QueueMetrics metrics) {
    return Arrays.asList(
        metrics.getAllocatedMB(), metrics.getAvailableMB(), metrics.getPendingMB());
  }

  @Test
  void aFailedMasterIsRetriedOnAnotherNodeWithoutItsContainersOrAsks() throws Exception {
    conf.setFloat(YarnConfiguration.AM_SCHEDULING_NODE_BLACKLISTING_DISABLE_THRESHOLD, 1);
    start();
    MockNM first = node("one", 8 * GB);
    MockAM failing = run();
    ask(failing, anywhere(GB, 20));
    node("two", GB);

    exit(first, masterContainer(failing), 1);
    await(() -> app(failing).getAppAttempts().size() == 2);
    MockAM second = master(app(failing));
    assertEquals("two", masterContainer(second).getNodeId().getHost());
    assertEquals(0, usedMb(first));
    // Only the master itself had to keep away from the node.
    assertEquals(Arrays.asList("one"), hosts(ask(second, anywhere(GB, 1))));
  }

  @Test
  void anOldAttemptGetsNothing() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM old = run();
    retry(node, old);
    scheduler.allocate(
        old.getApplicationAttemptId(),
        Arrays.asList(anywhere(GB, 1)),
        null,
        null,
        null,
        null,
        null);
    assertEquals(GB, usedMb(node));
    assertEquals(1, logged("not a current attempt"));
  }

  @Test
  void runningContainersPassToTheNextAttemptIfAsked() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM first = master(submit(job().withKeepContainers(true)));
    Container kept = ask(first, anywhere(GB, 2)).get(0);
    launch(node, kept);

    MockAM second = retry(node, first);
    List<Container> inherited =
        scheduler.getTransferredContainers(second.getApplicationAttemptId());
    assertEquals(Arrays.asList(kept), inherited);
    assertEquals(2 * GB, usedMb(node));
    assertBooksAgree();
    exit(node, kept, 0);
    assertEquals(GB, scheduler.getRootQueueMetrics().getAllocatedMB());
  }

  @Test
  void aKilledApplicationsRoomIsFreeOnceItsNodeConfirms() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM master = run();
    Container task = ask(master, anywhere(GB, 9)).get(0);
    launch(node, task);
    rm.killApp(app(master).getApplicationId());
    awaitState(app(master), RMAppState.KILLED);
    assertEquals(GB, usedMb(node));
    assertBooksAgree();
    exit(node, task, ContainerExitStatus.KILLED_AFTER_APP_COMPLETION);
    assertEquals(0, usedMb(node));
  }

  @Test
  void aSubmissionToAQueueThatCannotTakeItSaysWhy() throws Exception {
    capacityFile("root.queues=default", "root.default.capacity=100", "root.default.state=STOPPED");
    start();
    assertContains(rejected(job().withQueue("né\nant")).getDiagnostics(), "no queue \"né\\nant\"");
    assertContains(rejected(job().withQueue("root")).getDiagnostics(), "child queues");
    assertContains(rejected(job()).getDiagnostics(), "root.default is stopped");
    assertEquals(0, scheduler.getRootQueueMetrics().getAppsSubmitted());
  }

  @Test
  void aRaisedPriorityIsCappedAndServedFirst() throws Exception {
    conf.setInt(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, 5);
    start();
    RMApp early = submit(job().withAppPriority(Priority.newInstance(2)));
    RMApp late = submit(job());
    UpdateApplicationPriorityRequest raise =
        UpdateApplicationPriorityRequest.newInstance(
            late.getApplicationId(), Priority.newInstance(9));
    rm.getClientRMService().updateApplicationPriority(raise);
    assertEquals(5, late.getApplicationPriority().getPriority());

    node("one", GB);
    master(late);
    assertNull(early.getCurrentAppAttempt().getMasterContainer());
  }

  @Test
  void aWaitShowsItsReasonOnlyWhileItLasts() throws Exception {
    heartbeatEvery(50);
    start();
    RMApp app = submit(job());
    await(() -> app.getDiagnostics().length() > 0);
    assertContains(app.getDiagnostics(), "node");

    MockNM node = node("one", 2 * GB);
    await(
        () -> {
          beat(node);
          return usedMb(node) > 0;
        });
    MockAM master = master(app);
    ask(master, anywhere(2 * GB, 1));
    await(() -> app.getDiagnostics().length() > 0);
    ask(master, anywhere(2 * GB, 0));
    await(() -> app.getDiagnostics().length() == 0);

    ask(master, anywhere(2 * GB, 1));
    await(() -> app.getDiagnostics().length() > 0);
    MockRM.finishAMAndVerifyAppState(app, rm, node, master);
    rm.drainEvents();
    assertEquals("", app.getDiagnostics().toString());
  }
}
