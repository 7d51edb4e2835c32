package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.yarn.scheduler.FrugalAttempt;
import frugal.yarn.store.LearnedFile;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.net.StaticMapping;
import org.apache.hadoop.yarn.FileSystemBasedConfigurationProvider;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmitter;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.spi.LoggingEvent;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A ResourceManager under Frugal, with Hadoop's mock nodes and masters. Every test ends with an
 * audit, and fails if Frugal logged a fault that the test did not ask about.
 */
public abstract class Rig {
  static final int GB = 1024;
  static final int TASKS = 1;

  /** So long that a mock node, which reports only when told to, never counts as silent. */
  private static final long HEARTBEAT_MS = 600_000;

  private static final ConditionFactory PATIENCE =
      Awaitility.await()
          .atMost(Duration.ofSeconds(30))
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(5))
          .pollInSameThread()
          .dontCatchUncaughtExceptions();

  @TempDir Path confDir;
  final YarnConfiguration conf = new YarnConfiguration();
  MockRM rm;
  FrugalScheduler scheduler;

  private final List<LoggingEvent> log = new CopyOnWriteArrayList<>();
  private final List<String> expected = new ArrayList<>();
  private final AppenderSkeleton recorder =
      new AppenderSkeleton() {
        @Override
        protected void append(LoggingEvent event) {
          String line = event.getRenderedMessage();
          if (event.getLoggerName().startsWith("frugal.") || line.startsWith("Invalid event")) {
            log.add(event);
          }
        }

        @Override
        public void close() {}

        @Override
        public boolean requiresLayout() {
          return false;
        }
      };

  @BeforeEach
  void chooseFrugal() {
    conf.set(YarnConfiguration.RM_SCHEDULER, FrugalScheduler.class.getName());
    conf.set(
        YarnConfiguration.RM_CONFIGURATION_PROVIDER_CLASS,
        FileSystemBasedConfigurationProvider.class.getName());
    conf.set(YarnConfiguration.FS_BASED_RM_CONF_STORE, confDir.toUri().toString());
    conf.set(
        CommonConfigurationKeysPublic.NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY,
        StaticMapping.class.getName());
    conf.set(LearnedFile.SETTING, "");
    heartbeatEvery(HEARTBEAT_MS);
    LogManager.getRootLogger().addAppender(recorder);
  }

  @AfterEach
  void auditAndStop() {
    try {
      if (scheduler != null) {
        assertBooksAgree();
      }
      List<String> faults =
          log.stream()
              .filter(event -> event.getLevel().isGreaterOrEqual(Level.WARN))
              .map(LoggingEvent::getRenderedMessage)
              .filter(line -> expected.stream().noneMatch(line::contains))
              .collect(Collectors.toList());
      assertEquals(Collections.emptyList(), faults);
    } finally {
      LogManager.getRootLogger().removeAppender(recorder);
      if (rm != null) {
        rm.stop();
      }
      // Hadoop keeps one for each JVM.
      YarnAuthorizationProvider.destroy();
    }
  }

  void heartbeatEvery(long ms) {
    conf.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, ms);
  }

  /** Writes capacity-scheduler.xml from {@code key=value} lines, without the keys' common start. */
  void capacityFile(String... lines) throws IOException {
    Configuration file = new Configuration(false);
    for (String line : lines) {
      String[] setting = line.split("=", 2);
      file.set("yarn.scheduler.capacity." + setting[0], setting[1]);
    }
    try (Writer out = Files.newBufferedWriter(confDir.resolve("capacity-scheduler.xml"))) {
      file.writeXml(out);
    }
  }

  void start() {
    scheduler = null;
    rm = new MockRM(conf, null, false, false);
    rm.start();
    scheduler = (FrugalScheduler) rm.getResourceScheduler();
  }

  /** What the operator reads when the ResourceManager will not start. */
  String refusal() {
    return assertThrows(RuntimeException.class, this::start).getMessage();
  }

  MockNM node(String host, int memoryMb) throws Exception {
    return node(host, Resource.newInstance(memoryMb, 8));
  }

  MockNM node(String host, Resource size) throws Exception {
    // A container's token holds its node's address.
    NetUtils.addStaticResolution(host, "127.0.0.1");
    return rm.registerNode(host + ":1234", size);
  }

  MockRMAppSubmissionData.Builder job() throws Exception {
    return MockRMAppSubmissionData.Builder.createWithMemory(GB, rm)
        .withAppType("YARN")
        .withQueue("default");
  }

  RMApp submit(MockRMAppSubmissionData.Builder job) throws Exception {
    // Left to wait, the submitter would look for a state that the attempt passes at once.
    RMApp app = MockRMAppSubmitter.submit(rm, job.withWaitForAppAcceptedState(false).build());
    await(() -> app.getState().compareTo(RMAppState.ACCEPTED) >= 0);
    return app;
  }

  MockAM run() throws Exception {
    return master(submit(job()));
  }

  /** Launches and registers the master of the current attempt, once it has a container. */
  MockAM master(RMApp app) throws Exception {
    await(() -> app.getCurrentAppAttempt().getAppAttemptState() == RMAppAttemptState.ALLOCATED);
    MockAM master = rm.sendAMLaunched(app.getCurrentAppAttempt().getAppAttemptId());
    master.registerAppAttempt();
    rm.drainEvents();
    return master;
  }

  RMApp app(MockAM master) {
    return rm.getRMContext().getRMApps().get(master.getApplicationAttemptId().getApplicationId());
  }

  Container masterContainer(MockAM master) {
    return app(master).getRMAppAttempt(master.getApplicationAttemptId()).getMasterContainer();
  }

  static ResourceRequest row(String place, int memoryMb, int count) {
    return ResourceRequest.newInstance(
        Priority.newInstance(TASKS), place, Resource.newInstance(memoryMb, 1), count);
  }

  static ResourceRequest anywhere(int memoryMb, int count) {
    return row(ResourceRequest.ANY, memoryMb, count);
  }

  /** One heartbeat of a master, which returns the containers that it is handed. */
  List<Container> ask(MockAM master, ResourceRequest... rows) throws Exception {
    return master.allocate(Arrays.asList(rows), null).getAllocatedContainers();
  }

  void release(MockAM master, Container container) throws Exception {
    master.allocate(null, Collections.singletonList(container.getId()));
  }

  int wanted(MockAM master) {
    FrugalAttempt attempt = scheduler.getApplicationAttempt(master.getApplicationAttemptId());
    return attempt.getOutstandingAsksCount(SchedulerRequestKey.create(anywhere(GB, 0)));
  }

  void launch(MockNM node, Container container) throws Exception {
    report(node, container, ContainerState.RUNNING, ContainerExitStatus.INVALID);
  }

  void exit(MockNM node, Container container, int status) throws Exception {
    report(node, container, ContainerState.COMPLETE, status);
  }

  private void report(MockNM node, Container container, ContainerState state, int exit)
      throws Exception {
    node.containerStatus(ContainerStatus.newInstance(container.getId(), state, "", exit));
    rm.drainEvents();
  }

  void beat(MockNM node) throws Exception {
    node.nodeHeartbeat(true);
    rm.drainEvents();
  }

  long usedMb(MockNM node) {
    return scheduler.getNodeReport(node.getNodeId()).getUsedResource().getMemorySize();
  }

  static List<String> hosts(List<Container> containers) {
    return containers.stream()
        .map(container -> container.getNodeId().getHost())
        .sorted()
        .collect(Collectors.toList());
  }

  void await(Callable<Boolean> condition) throws Exception {
    PATIENCE.until(condition);
    rm.drainEvents();
  }

  void awaitState(RMApp app, RMAppState state) throws Exception {
    await(() -> app.getState() == state);
  }

  void assertBooksAgree() {
    rm.drainEvents();
    assertEquals(Collections.emptyList(), scheduler.audit());
  }

  /** How many of Frugal's log lines hold this text, which from now on is no surprise there. */
  long logged(String text) {
    expected.add(text);
    return log.stream().filter(event -> event.getRenderedMessage().contains(text)).count();
  }

  public static void assertContains(CharSequence text, String... parts) {
    for (String part : parts) {
      assertTrue(text.toString().contains(part), () -> "no \"" + part + "\" in: " + text);
    }
  }
}
