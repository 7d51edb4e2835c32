package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link DifferentialTest} does not reach: changes over time, and what users are told. */
class QueuesTest extends QueueRig {
  private static final String[] PER_USER = {
    "root.queues=default,users",
    "root.default.capacity=1w",
    "root.users.capacity=1w",
    "root.users.auto-queue-creation-v2.enabled=true",
    "queue-mappings=u:%user:users.%user"
  };

  private void capacityFile(String[] lines, String... more) throws IOException {
    String[] all = Arrays.copyOf(lines, lines.length + more.length);
    System.arraycopy(more, 0, all, lines.length, more.length);
    capacityFile(all);
  }

  private void twoQueues(String... more) throws IOException {
    String[] halves = {
      "root.queues=a,b", "root.a.capacity=50", "root.b.capacity=50", "user-limit-factor=-1"
    };
    capacityFile(halves, more);
  }

  private Path pools(String body) throws IOException {
    return fairFile("<allocations>" + body + "</allocations>");
  }

  private void enforceAcls() {
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, true);
    conf.set(YarnConfiguration.YARN_ADMIN_ACL, "nobody");
  }

  private void label(String host, boolean exclusive) throws IOException {
    RMNodeLabelsManager labels = rm.getRMContext().getNodeLabelManager();
    labels.addToCluserNodeLabels(Arrays.asList(NodeLabel.newInstance("gpu", exclusive)));
    labels.addLabelsToNode(
        Collections.singletonMap(NodeId.newInstance(host, 0), Collections.singleton("gpu")));
  }

  private void startWithLabels() {
    conf.setBoolean(YarnConfiguration.NODE_LABELS_ENABLED, true);
    conf.set(YarnConfiguration.FS_NODE_LABELS_STORE_ROOT_DIR, confDir.toUri() + "labels");
    start();
  }

  private static String told(Executable deed) {
    return assertThrows(YarnException.class, deed).getMessage();
  }

  private boolean exists(String queue) {
    return scheduler.queues().find(queue) != null;
  }

  private QueueMetrics metrics(String queue) {
    return scheduler.queues().find(queue).getMetrics();
  }

  @Test
  void aDeniedUserIsToldSoAndGetsNoQueue() throws Exception {
    enforceAcls();
    conf.set("operators", " ops");
    capacityFile(
        PER_USER,
        "root.acl_submit_applications= ",
        "root.acl_administer_queue=${operators}",
        "root.users.auto-queue-creation-v2.leaf-template.acl_submit_applications= etl");
    start();
    // A refresh reads fewer files than the start, and must still know the variable.
    rm.getAdminService().refreshQueues();
    YarnException denial = assertThrows(YarnException.class, () -> submitAs("dev", "default"));
    assertTrue(denial.getCause() instanceof AccessControlException);
    assertContains(denial.getMessage(), "dev does not have permission", "root.users.dev");
    assertFalse(exists("root.users.dev"));
    assertContains(told(() -> submitAs("dev", "nowhere")), "no queue \"nowhere\"");

    RMApp app = submitAs("amy", "default");
    KillApplicationRequest kill = KillApplicationRequest.newInstance(app.getApplicationId());
    told(() -> as("ben", () -> rm.getClientRMService().forceKillApplication(kill)));
    as("c.lee", () -> rm.getClientRMService().forceKillApplication(kill));
    awaitState(app, RMAppState.KILLED);
  }

  @Test
  void aPriorityAclHoldsForAnUpdateToo() throws Exception {
    enforceAcls();
    conf.setInt(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, 9);
    twoQueues("root.a.acl_application_max_priority=[user=amy max_priority=3 default_priority=1]");
    start();
    RMApp app = submitAs("amy", "a");
    assertEquals(1, app.getApplicationPriority().getPriority());
    UpdateApplicationPriorityRequest raise =
        UpdateApplicationPriorityRequest.newInstance(
            app.getApplicationId(), Priority.newInstance(4));
    assertContains(
        told(() -> as("amy", () -> rm.getClientRMService().updateApplicationPriority(raise))),
        "priority 4");
    raise.setApplicationPriority(Priority.newInstance(3));
    as("amy", () -> rm.getClientRMService().updateApplicationPriority(raise));
    assertEquals(3, app.getApplicationPriority().getPriority());
  }

  @Test
  void aCreatedQueueHasItsTemplatesLifetimeAndGoesWhenIdle() throws Exception {
    capacityFile(
        PER_USER,
        "auto-queue-creation-v2.queue-expiration-time=0",
        "root.users.auto-queue-creation-v2.template.maximum-application-lifetime=600");
    start();
    RMApp app = submitAs("amy", "default");
    assertEquals(
        app.getSubmitTime() + 600_000,
        app.getApplicationTimeouts().get(ApplicationTimeoutType.LIFETIME));
    submitAs("ben", "default");
    kill(app);
    String source = "QueueMetrics,q0=root,q1=users,q2=amy";
    assertTrue(DefaultMetricsSystem.instance().getSource(source) != null);

    scheduler.keeper().doRound();
    assertEquals(Arrays.asList(false, true), Arrays.asList(exists("amy"), exists("ben")));
    assertNull(DefaultMetricsSystem.instance().getSource(source));
    assertNull(
        DefaultMetricsSystem.instance()
            .getSource("PartitionQueueMetrics,partition=,q0=root,q1=users,q2=amy"));
    assertEquals("root.users.amy", submitAs("amy", "default").getQueue());
    assertEquals(0, scheduler.engine().rebuilds());
  }

  @ParameterizedTest
  @ValueSource(classes = {CapacityScheduler.class, FairScheduler.class})
  void anApplicationKeepsItsCreatedQueueThroughARestartAndASwitchBack(Class<?> stock)
      throws Exception {
    conf.setBoolean(YarnConfiguration.RECOVERY_ENABLED, true);
    conf.set(YarnConfiguration.RM_STORE, FileSystemRMStateStore.class.getName());
    conf.set(YarnConfiguration.FS_RM_STATE_STORE_URI, confDir.toUri() + "state");
    if (stock == FairScheduler.class) {
      pools("");
    } else {
      capacityFile(PER_USER);
    }
    start();
    RMApp app = submitAs("c.lee", "default");
    assertContains(app.getQueue(), "root.", ".c_dot_lee");
    for (Class<?> next : Arrays.asList(FrugalScheduler.class, stock, FrugalScheduler.class)) {
      rm.stop();
      scheduler = null;
      conf.set(YarnConfiguration.RM_SCHEDULER, next.getName());
      rm = new MockRM(conf);
      rm.start();
      await(() -> rm.getResourceScheduler().getAppsInQueue(app.getQueue()).size() == 1);
      assertEquals(
          app.getQueue(), rm.getRMContext().getRMApps().get(app.getApplicationId()).getQueue());
    }
  }

  @Test
  void theFairFileIsFollowedAndABadOneChangesNothing() throws Exception {
    heartbeatEvery(5);
    pools("<queue name='etl'/>");
    start();
    RMApp app = submitAs("amy", "etl");
    pools("<queue name='adhoc'/>");
    await(() -> exists("adhoc"));
    assertTrue(exists("etl"));

    Path file = pools("<queue name='other'><weight>heavy</weight></queue>");
    await(() -> logged("<weight> of root.other = \"heavy\"") == 1);
    Files.delete(file);
    await(() -> logged("not there") == 1);
    assertTrue(exists("adhoc") && !exists("other"));
    kill(app);
    await(() -> !exists("etl"));
  }

  @Test
  void aFairFileIsReadInItsOwnEncoding() throws Exception {
    String xml =
        "<?xml version='1.0' encoding='UTF-16'?><allocations><pool name='é'/></allocations>";
    Files.write(pools(""), xml.getBytes(UTF_16));
    start();
    assertTrue(exists("root.é"));
  }

  @Test
  void twoCustomisedFilesNeedAChoiceWhichNoRefreshChanges() throws Exception {
    twoQueues();
    pools("<queue name='etl'/>");
    assertContains(refusal(), "pools.xml", "yarn.scheduler.frugal.queues-from");
    conf.set("yarn.scheduler.frugal.queues-from", "fair");
    start();
    assertEquals(4, logged("the queues come from the Fair Scheduler's settings"));

    YarnConfiguration changed = new YarnConfiguration(conf);
    changed.set("yarn.scheduler.frugal.queues-from", "capacity");
    assertContains(
        assertThrows(IOException.class, () -> scheduler.reinitialize(changed, rm.getRMContext()))
            .getMessage(),
        "takes a restart");
    assertTrue(exists("etl"));
  }

  @Test
  void aRefreshRaisesTheLargestContainer() throws Exception {
    start();
    YarnConfiguration changed = new YarnConfiguration(conf);
    changed.setInt(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, 16 * GB);
    scheduler.reinitialize(changed, rm.getRMContext());
    assertEquals(16 * GB, scheduler.getMaximumResourceCapability("default").getMemorySize());
  }

  @Test
  void aStoppedQueueDrainsAndCanThenBeRemoved() throws Exception {
    twoQueues();
    start();
    node("one", 4 * GB);
    MockAM master = master(submitAs("amy", "a"));
    twoQueues("root.a.state=STOPPED");
    rm.getAdminService().refreshQueues();
    assertEquals(QueueState.DRAINING, scheduler.getQueueInfo("a", false, false).getQueueState());
    assertContains(told(() -> submitAs("amy", "a")), "stopped");
    assertEquals(1, ask(master, anywhere(GB, 1)).size());

    kill(app(master));
    assertEquals(QueueState.STOPPED, scheduler.getQueueInfo("a", false, false).getQueueState());
    capacityFile("root.queues=b");
    rm.getAdminService().refreshQueues();
    assertFalse(exists("a"));
  }

  @Test
  void aMovedJobTakesItsContainersAndAsksAlong() throws Exception {
    twoQueues("root.a.maximum-capacity=50", "root.b.accessible-node-labels= ");
    startWithLabels();
    label("two", false);
    node("one", 4 * GB);
    node("two", 4 * GB);
    MockAM master = master(submitAs("amy", "a"));
    assertEquals(Arrays.asList("one", "two", "two"), hosts(ask(master, anywhere(GB, 9))));

    assertContains(told(() -> moveAs("amy", app(master), "root")), "child queues");
    moveAs("amy", app(master), "b");
    assertEquals("root.b", app(master).getQueue());
    assertEquals(4, ask(master).size());
    for (String label : Arrays.asList("", "gpu")) {
      assertEquals(0, metrics("a").getPartitionQueueMetrics(label).getAllocatedMB());
      assertEquals(4 * GB, metrics("b").getPartitionQueueMetrics(label).getAllocatedMB());
    }
    assertEquals(0, metrics("a").getPendingMB() + metrics("a").getAppsRunning());
    assertEquals(2 * GB, metrics("b").getPendingMB());
  }

  @Test
  void anExclusiveLabelServesOnlyTheQueuesThatHaveAShareOfIt() throws Exception {
    twoQueues(
        "root.a.accessible-node-labels.gpu.capacity=100",
        "root.a.accessible-node-labels.gpu.maximum-capacity=50",
        "root.b.accessible-node-labels= ");
    startWithLabels();
    label("two", true);
    node("one", 2 * GB);
    node("two", 4 * GB);
    MockAM master = master(submitAs("amy", "a"));
    ResourceRequest labelled = anywhere(GB, 9);
    labelled.setNodeLabelExpression("gpu");
    assertEquals(Arrays.asList("two", "two"), hosts(ask(master, labelled)));
    assertContains(told(() -> moveAs("amy", app(master), "b")), "may not use the label \"gpu\"");

    ApplicationSubmissionContext job = submission("b");
    job.setNodeLabelExpression("gpu");
    assertContains(told(() -> submitAs("ben", job)), "permission to access all labels");
  }

  @Test
  void aFairMasterShareIsAPartOfTheShareOfTheMoment() throws Exception {
    pools("<queue name='a'><maxAMShare>0.25</maxAMShare></queue>");
    // Or room would be kept for a task of the whole node, which the other job might ask for.
    conf.setInt("yarn.scheduler.maximum-allocation-mb", 4 * GB);
    start();
    node("one", 8 * GB);
    RMApp other = submitAs("ben", "b");
    master(submitAs("amy", "a"));
    RMApp second = submitAs("amy", "a");
    await(() -> second.getDiagnostics().toString().contains("25%"));
    kill(other);
    master(second);
  }
}
