package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.jni.Wire;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.junit.jupiter.api.Test;

class SettingsTest extends Rig {
  private static final String DOMINANT =
      "resource-calculator=" + DominantResourceCalculator.class.getName();

  private void twoQueues(int shareOfA, int ceilingOfA) throws IOException {
    capacityFile(
        "root.queues=a,b",
        "root.a.capacity=" + shareOfA,
        "root.a.maximum-capacity=" + ceilingOfA,
        "root.b.capacity=" + (100 - shareOfA),
        "root.b.queues=c",
        "root.b.c.capacity=100");
  }

  private String rejectedRefresh() {
    return assertThrows(IOException.class, () -> rm.getAdminService().refreshQueues()).getMessage();
  }

  @Test
  void withoutACapacityFileThereIsOneQueue() throws Exception {
    start();
    assertEquals(1, logged("Frugal " + Wire.RELEASE + " is the scheduler"));
    assertEquals(1, scheduler.getQueueInfo("root", true, true).getChildQueues().size());
    assertEquals("root.default", scheduler.getQueueInfo("default", false, false).getQueuePath());
  }

  @Test
  void queuesReportTheirTreeSharesAndUse() throws Exception {
    twoQueues(25, 50);
    start();
    node("one", 8 * GB);
    MockAM master = master(submit(job().withQueue("c")));
    ask(master, anywhere(2 * GB, 1));

    QueueInfo parent = scheduler.getQueueInfo("root", true, true).getChildQueues().get(1);
    assertEquals(0.75f, parent.getCapacity());
    assertEquals(0.5f, parent.getCurrentCapacity());
    assertEquals(3 * GB, parent.getQueueStatistics().getAvailableMemoryMB());
    assertEquals(1f, parent.getChildQueues().get(0).getCapacity());
    assertEquals(1, parent.getChildQueues().get(0).getQueueStatistics().getNumAppsRunning());
    assertEquals(Arrays.asList(master.getApplicationAttemptId()), scheduler.getAppsInQueue("b"));
    assertEquals(Collections.emptyList(), scheduler.getAppsInQueue("root.a"));
    assertEquals(4, scheduler.getQueueUserAclInfo().size());
  }

  @Test
  void vcoresLimitANodeOnlyUnderTheDominantCalculator() throws Exception {
    capacityFile(DOMINANT);
    start();
    node("one", 16 * GB);
    ResourceRequest wide = anywhere(GB, 4);
    wide.setCapability(Resource.newInstance(GB, 3));
    assertEquals(2, ask(run(), wide).size());
    assertTrue(scheduler.getSchedulingResourceTypes().contains(SchedulerResourceTypes.CPU));
  }

  @Test
  void aFurtherResourceTypeIsALimit() throws Exception {
    conf.set(YarnConfiguration.RESOURCE_TYPES, "licences");
    capacityFile(DOMINANT);
    ResourceUtils.resetResourceTypes(conf);
    start();
    node("one", Resource.newInstance(8 * GB, 8, Collections.singletonMap("licences", 2L)));
    ResourceRequest licensed = anywhere(GB, 4);
    licensed.setCapability(Resource.newInstance(GB, 1, Collections.singletonMap("licences", 1L)));
    assertEquals(2, ask(run(), licensed).size());
  }

  @Test
  void aSettingThatIsNotAppliedIsNamedOnce() throws Exception {
    capacityFile("node-locality-delay=5");
    start();
    rm.getAdminService().refreshQueues();
    assertEquals(1, logged("node-locality-delay"));
    assertEquals(1, logged("capacity-scheduler.xml"));
    assertEquals(0, scheduler.engine().rebuilds());
  }

  @Test
  void theMonitorSettingTurnsPreemptionOnAndStartsNoMonitor() throws Exception {
    conf.setBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true);
    start();
    scheduler.reinitialize(conf, rm.getRMContext());
    assertEquals(false, scheduler.getQueueInfo("default", false, false).getPreemptionDisabled());
    assertTrue(scheduler.getSchedulingMonitorManager().isRSMEmpty());
  }

  @Test
  void theSchedulerPageListsTheLiveApplications() throws Exception {
    conf.setBoolean("mockrm.webapp.enabled", true);
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, true);
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, "127.0.0.1:0");
    start();
    RMApp app = submit(job());
    URL page =
        new URL("http://" + conf.get(YarnConfiguration.RM_WEBAPP_ADDRESS) + "/cluster/scheduler");
    assertContains(IOUtils.toString(page, UTF_8), app.getApplicationId().toString());
  }

  @Test
  void aMalformedFileStopsTheStartWithTheCause() throws Exception {
    Files.write(
        confDir.resolve("capacity-scheduler.xml"), Arrays.asList("<configuration><property>"));
    assertContains(refusal(), "capacity-scheduler.xml", "close tag");
  }

  @Test
  void anUnknownConfigurationStoreStopsTheStart() {
    conf.set(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, "zookeeper");
    assertContains(refusal(), YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS);
  }

  @Test
  void aRefreshAppliesNewLimitsToRunningJobs() throws Exception {
    twoQueues(25, 25);
    start();
    node("one", 8 * GB);
    MockAM master = master(submit(job().withQueue("a")));
    assertEquals(1, ask(master, anywhere(GB, 9)).size());

    twoQueues(50, 50);
    rm.getAdminService().refreshQueues();
    assertEquals(2, ask(master).size());
    assertEquals(0.5f, scheduler.getQueueInfo("a", false, false).getCapacity());
    assertEquals(0, scheduler.engine().rebuilds());
  }

  @Test
  void aBadRefreshIsRejectedWhole() throws Exception {
    twoQueues(50, 50);
    start();
    node("one", 8 * GB);
    MockAM master = master(submit(job().withQueue("a")));

    capacityFile("root.queues=z", "root.z.capacity=100");
    assertContains(rejectedRefresh(), "root.a", app(master).getApplicationId().toString());
    capacityFile("root.queues=a", "root.a.capacity=lots");
    assertContains(rejectedRefresh(), "root.a.capacity", "lots");
    assertThrows(IOException.class, () -> scheduler.getQueueInfo("z", false, false));
    assertEquals(3, ask(master, anywhere(GB, 9)).size());
  }
}
