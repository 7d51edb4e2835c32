package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.conf.QueueAdminConfigurationMutationACLPolicy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Queues in one of the Capacity Scheduler's configuration stores, changed through the REST API. */
class ConfigurationStoreTest extends QueueRig {
  private static final String ROOT = "yarn.scheduler.capacity.root.";
  private static final String FIRST_QUEUES =
      global(
          ROOT + "queues=default,etl",
          ROOT + "acl_submit_applications= ",
          ROOT + "acl_administer_queue=admin",
          ROOT + "default.capacity=1w",
          ROOT + "etl.capacity=1w",
          ROOT + "etl.acl_submit_applications=loader",
          ROOT + "etl.acl_administer_queue=lead");
  private static final String ADD_REPORTS =
      queue("add", "root.reports", "capacity=2w", "acl_submit_applications=analyst");

  @BeforeEach
  void serveTheApi() {
    conf.setBoolean("mockrm.webapp.enabled", true);
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, true);
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, true);
    conf.set(YarnConfiguration.YARN_ADMIN_ACL, "admin");
    conf.set(YarnConfiguration.SCHEDULER_CONFIGURATION_FS_PATH, confDir.toUri() + "fs");
  }

  private void startWith(String store) {
    conf.set(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, store);
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, "127.0.0.1:0");
    start();
  }

  @Test
  void onlyAcceptedChangesOutlastARestartAndReachCapacity() throws Exception {
    startWith("fs");
    call("admin", "PUT", "", FIRST_QUEUES, 200);
    call("admin", "PUT", "", queue("update", "root.etl", "capacity=plenty"), 400);
    call("admin", "PUT", "", ADD_REPORTS, 200);
    assertEquals("root.reports", submitAs("analyst", "reports").getQueue());
    rm.stop();

    capacityFile("root.queues=stale,file", "root.stale.capacity=1");
    startWith("fs");
    assertNull(scheduler.getQueue("stale"));
    assertThrows(YarnException.class, () -> submitAs("loader", "reports"));
    assertEquals("root.reports", submitAs("analyst", "reports").getQueue());
    rm.stop();

    scheduler = null;
    conf.set(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName());
    conf.setBoolean("mockrm.webapp.enabled", false);
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, false);
    rm = new MockRM(conf, null, false, false);
    rm.start();
    assertEquals(2, rm.getResourceScheduler().getQueueInfo("reports", false, false).getWeight());
    assertEquals(1, rm.getResourceScheduler().getQueueInfo("etl", false, false).getWeight());
    assertThrows(YarnException.class, () -> submitAs("loader", "reports"));
  }

  @Test
  void aChangeIsValidatedAndARefusedOneLeavesNoTrace() throws Exception {
    startWith("memory");
    call("admin", "PUT", "", FIRST_QUEUES, 200);
    RMApp app = submitAs("loader", "etl");
    String stored = call("admin", "GET", "", null, 200);
    String version = call("admin", "GET", "/version", null, 200);
    assertContains(stored, "default,etl");

    Map<String, String> causes = new HashMap<>();
    causes.put(queue("update", "root.etl", "capacity=plenty"), "the configuration store");
    causes.put("<remove-queue>root.etl</remove-queue>", app.getApplicationId().toString());
    causes.put(queue("add", "root.etl", "capacity=1w"), "existing queue");
    causes.put(global(ROOT + "etl.state=${a}", "a=${b}", "b=${a}"), "substitution");
    for (Map.Entry<String, String> refused : causes.entrySet()) {
      assertContains(call("admin", "POST", "/validate", refused.getKey(), 400), refused.getValue());
      assertContains(call("admin", "PUT", "", refused.getKey(), 400), refused.getValue());
    }
    assertContains(call("admin", "POST", "/validate", ADD_REPORTS, 200), "default,etl,reports");

    assertNull(scheduler.getQueue("reports"));
    assertEquals(stored, call("admin", "GET", "", null, 200));
    assertEquals(version, call("admin", "GET", "/version", null, 200));

    call("admin", "PUT", "", global("yarn.scheduler.maximum-allocation-mb=16384"), 200);
    assertEquals(16 * GB, scheduler.getMaximumResourceCapability("etl").getMemorySize());

    // The file that a format goes back to has no such queue.
    call("admin", "GET", "/format", null, 400);
    assertNotNull(scheduler.getQueue("etl"));
    kill(app);
    call("admin", "GET", "/format", null, 200);
    assertNull(scheduler.getQueue("etl"));
  }

  @Test
  void onlyAdministratorsReadAndOnlyAQueuesOwnChangeIt() throws Exception {
    conf.set(
        YarnConfiguration.RM_SCHEDULER_MUTATION_ACL_POLICY_CLASS,
        QueueAdminConfigurationMutationACLPolicy.class.getName());
    conf.set(YarnConfiguration.YARN_ADMIN_ACL, "admin,lead");
    startWith("memory");
    call("admin", "PUT", "", FIRST_QUEUES, 200);

    call("loader", "GET", "", null, 403);
    call("loader", "POST", "/validate", ADD_REPORTS, 403);
    call("loader", "PUT", "", ADD_REPORTS, 403);
    assertContains(call("lead", "PUT", "", ADD_REPORTS, 400), "not admin of all");
    call("lead", "PUT", "", queue("update", "root.etl", "capacity=3w"), 200);
    assertEquals(3, scheduler.getQueueInfo("etl", false, false).getWeight());
    assertNull(scheduler.getQueue("reports"));
  }

  @Test
  void fairsQueuesOpenNoStoreAndCannotBeChanged() throws Exception {
    fairFile("<allocations><queue name='etl'/></allocations>");
    conf.set("yarn.scheduler.frugal.queues-from", "fair");
    startWith("fs");
    assertEquals(1, logged(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS));
    call("admin", "PUT", "", ADD_REPORTS, 400);
    call("admin", "POST", "/validate", ADD_REPORTS, 400);
    assertFalse(Files.exists(confDir.resolve("fs")));
  }

  private static String queue(String verb, String path, String... settings) {
    return String.format(
        "<%1$s-queue><queue-name>%2$s</queue-name><params>%3$s</params></%1$s-queue>",
        verb, path, entries(settings));
  }

  private static String global(String... settings) {
    return "<global-updates>" + entries(settings) + "</global-updates>";
  }

  private static String entries(String... settings) {
    return Arrays.stream(settings)
        .map(it -> "<entry><key>" + it.replaceFirst("=", "</key><value>") + "</value></entry>")
        .collect(Collectors.joining());
  }

  /** Returns the answer, which must have this status. */
  private String call(String user, String method, String path, String change, int status)
      throws IOException {
    String url =
        String.format(
            "http://%s/ws/v1/cluster/scheduler-conf%s?user.name=%s",
            conf.get(YarnConfiguration.RM_WEBAPP_ADDRESS), path, user);
    HttpURLConnection call = (HttpURLConnection) new URL(url).openConnection();
    call.setRequestMethod(method);
    call.setRequestProperty("Accept", "application/xml");
    if (change != null) {
      call.setRequestProperty("Content-Type", "application/xml");
      call.setDoOutput(true);
      call.getOutputStream().write(("<sched-conf>" + change + "</sched-conf>").getBytes(UTF_8));
    }
    int answered = call.getResponseCode();
    try (InputStream body = answered == 200 ? call.getInputStream() : call.getErrorStream()) {
      String text = IOUtils.toString(body, UTF_8);
      assertEquals(status, answered, text);
      return text;
    }
  }
}
