package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import frugal.client.EndpointPaths;
import frugal.jni.Json;
import frugal.yarn.agent.NodeManagerStatus;
import frugal.yarn.agent.NodePacer;
import frugal.yarn.metrics.QueueReport;
import frugal.yarn.scheduler.Reports;
import frugal.yarn.store.LearnedFile;
import frugal.yarn.web.CallLimit;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.thirdparty.com.google.common.base.Splitter;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeStatusEvent;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code frugal status}, {@code frugal why}, the Scheduler page and Frugal's own metrics. */
class ReportsTest extends QueueRig {
  private static final String QUEUE = "<i>q&\"\u202e.a:b\\%41";
  private static final String NAME = "<script>alert(1)</script>\u001b[2J\u009b\u202e";

  private final String web = "127.0.0.1:" + NetUtils.getFreeSocketPort();

  @BeforeEach
  void serveTheWeb() {
    conf.setBoolean("mockrm.webapp.enabled", true);
    conf.setBoolean("hadoop.prometheus.endpoint.enabled", true);
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, web);
  }

  private String get(String path) throws IOException {
    return IOUtils.toString(URI.create("http://" + web + path), UTF_8);
  }

  private Command frugal(String... words) throws Exception {
    return new Command(confDir, (String.join(" ", words) + " --rm " + web).split(" "));
  }

  /** A job of amy's that has filled a node, and wants more. */
  private RMApp waitingJob(String queue) throws Exception {
    node("one", 2 * GB);
    ApplicationSubmissionContext job = submission(queue);
    job.setApplicationName(NAME);
    job.setApplicationTags(Collections.singleton("<u>tag"));
    RMApp app = submitAs("amy", job);
    MockAM master = master(app);
    assertEquals(1, ask(master, anywhere(GB, 3)).size());
    return app;
  }

  @Test
  void aWaitIsExplainedEverywhereAndNamesStayText() throws Exception {
    fairFile("<allocations><queue name='&lt;i>q&amp;\"&#x202e;' type='parent'/></allocations>");
    start();
    String id = waitingJob(QUEUE).getApplicationId().toString();

    Command status = frugal("status");
    assertEquals(0, status.status, status.output);
    assertContains(status.output, id, "<i>q&\"\\u{202e}.a:b", "\\u{1b}[2J\\u{9b}", "no-room");
    assertContains(status.output, "found no fault");
    assertContains(frugal("why", id).output, "has room", "as containers end", "cannot be foreseen");

    String json = frugal("status", "--json").output;
    assertEquals(
        NAME, tree(json).getAsJsonArray("jobs").get(0).getAsJsonObject().get("name").getAsString());
    assertNothingHidden(status.output + json + frugal("why", id).output);

    String page = get("/cluster/scheduler?find=%22%3E%3Cb%3E") + get("/cluster/scheduler");
    assertContains(page, "&lt;script&gt;alert(1)", "\\u{202e}", "root.&lt;i&gt;q&amp;", "has room");
    for (String raw : new String[] {"<script>alert", "<i>q", "<u>", "\"><b>"}) {
      assertFalse(page.contains(raw), raw);
    }
    assertNothingHidden(page);

    await(() -> get("/jmx?qry=Hadoop:name=FrugalMetrics,*").contains("\"Grants\" : 2"));
    String beans = get("/jmx?qry=Hadoop:*");
    assertContains(beans, "name=QueueMetrics,q0=root,q1=<i>q&%22%E2%80%AE,q2=a%3Ab%5C%2541");
    // The parent's account of the partition has its child's two containers.
    String parent = "queue=\"root.<i>q&%22%E2%80%AE\"";
    String account = "partition_queue_metrics_allocated_containers\\{.*" + parent + ".*} 2\n";
    await(() -> Pattern.compile(account).matcher(get("/prom")).find());
    String prom = get("/prom");
    for (String line : Splitter.on('\n').omitEmptyStrings().split(prom)) {
      assertTrue(line.matches("#.*|\\w+\\{(\\w+=\"[^\"\\\\]*\",?)*} \\S+"), line);
    }
    assertFalse(StringUtils.containsAny(beans + prom, "alert", "<u>"));
    assertNothingHidden(beans + prom);
  }

  @Test
  void everyFieldOfTheLibrarysReportsArrives() throws Exception {
    capacityFile("root.queues=default", "root.default.max-parallel-apps=9");
    start();
    waitingJob("default");
    Reports reports = scheduler.backend().reports;
    Set<String> served = fields(tree(get(EndpointPaths.STATUS)));
    assertTrue(served.remove("/faults") && served.contains("/jobs/reason/for_ms"));
    assertEquals(fields(tree(reports.get("status"))), served);

    // These two are translated into Hadoop's terms, so Java has classes for them.
    assertReadWhole(reports.get("queues"), QueueReport.class);
    assertReadWhole(reports.get("audit"), Class.forName("frugal.yarn.scheduler.Audit$Report"));
  }

  private static void assertReadWhole(String json, Class<?> type) {
    assertEquals(fields(tree(json)), fields(Json.GSON.toJsonTree(Json.GSON.fromJson(json, type))));
  }

  private static JsonObject tree(String json) {
    return Json.GSON.fromJson(json, JsonObject.class);
  }

  /** The path of each field that has a value. */
  private static Set<String> fields(JsonElement json) {
    Set<String> fields = new TreeSet<>();
    if (json.isJsonArray()) {
      json.getAsJsonArray().forEach(item -> fields.addAll(fields(item)));
    } else if (json.isJsonObject()) {
      for (Map.Entry<String, JsonElement> field : json.getAsJsonObject().entrySet()) {
        if (!field.getValue().isJsonNull()) {
          fields.add("/" + field.getKey());
          fields(field.getValue()).forEach(below -> fields.add("/" + field.getKey() + below));
        }
      }
    }
    return fields;
  }

  @Test
  void aRefusedTagOrQueueIsQuotedAsText() throws Exception {
    fairFile("<allocations/>");
    start();
    ApplicationSubmissionContext job = submission("default");
    job.setApplicationTags(Collections.singleton("frugal.gang=<u>\""));
    assertContains(refusalOf(job), "\"frugal.gang=<u>\\\"\"");
    job = submission("default");
    job.setApplicationTags(Collections.singleton("frugal.gang=\u001b[2J"));
    assertContains(refusalOf(job), "ASCII");

    String refusal = refusalOf(submission("a\u001b[2J"));
    assertContains(refusal, "a\\u{1b}[2J", "no control character");
    assertNothingHidden(refusal);
  }

  private String refusalOf(ApplicationSubmissionContext job) {
    return assertThrows(YarnException.class, () -> submitAs("amy", job)).getMessage();
  }

  private static void assertNothingHidden(String text) {
    assertFalse(StringUtils.containsAny(text, '\u001b', '\u009b', '\u202e'), text);
  }

  @Test
  void anAgentCapsItsNodeForAJobWithSlackAndItsEnergyIsShown(@TempDir Path machine)
      throws Exception {
    Path policy =
        Files.createDirectories(machine.resolve("sys/devices/system/cpu/cpufreq/policy0"));
    Files.write(policy.resolve("scaling_min_freq"), "200000".getBytes(UTF_8));
    Path ceiling = Files.write(policy.resolve("scaling_max_freq"), "2000000".getBytes(UTF_8));
    conf.set("yarn.scheduler.frugal.default-slack", "30%");
    start();
    NodeId node = node("127.0.0.1", 2 * GB).getNodeId();
    RMApp app = submitAs("amy", submission("default"));
    master(app);

    Configuration own = new Configuration(conf);
    own.set(NodeManagerStatus.ROOT, machine.toString());
    own.set(YarnConfiguration.NM_LOCAL_DIRS, machine.toString());
    own.set(NodePacer.PROFILE, "odroid-hc2");
    own.setBoolean(NodePacer.PACE, true);
    own.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 20);
    String id = app.getApplicationId().toString();
    NodePacer pacer =
        new NodePacer(
            own,
            node,
            rm.getRMContext().getNMTokenSecretManager()::getCurrentKey,
            () -> Collections.singletonMap(id, Collections.singletonList(70)));
    Thread agent = new Thread(pacer);
    agent.start();
    try {
      await(() -> frugal("energy").output.contains("1400 MHz"));
      assertEquals("1400000", Files.readAllLines(ceiling).get(0));
      assertContains(frugal("energy").output, "J modelled");
      assertContains(get("/cluster/scheduler"), "3.9 W modelled, held to 1400 MHz");
      await(() -> get("/prom").matches("(?s).*frugal_metrics_modelled_joules\\S* [1-9].*"));
    } finally {
      agent.interrupt();
      agent.join();
    }
    assertEquals("2000000", Files.readAllLines(ceiling).get(0));
  }

  @Test
  void anEndedJobOutlastsARebuildAndARestartForThoseWhoMayViewIt() throws Exception {
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, true);
    conf.set(YarnConfiguration.YARN_ADMIN_ACL, "ben");
    conf.set(LearnedFile.SETTING, confDir.resolve("learned.json").toString());
    start();
    RMApp app = waitingJob("default");
    kill(app);
    String why = EndpointPaths.JOBS + "/" + app.getApplicationId() + "?user.name=";
    JsonElement ended = tree(get(why + "amy")).get("ended");
    assertEquals(NAME, ended.getAsJsonObject().get("name").getAsString());

    rm.stop();
    Path file = confDir.resolve("learned.json.history");
    assertEquals("rw-r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    start();
    await(() -> scheduler.backend().reports.get("history").contains("amy"));
    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged("engine failed"));
    assertEquals(ended, tree(get(why + "amy")).get("ended"));
    assertEquals(ended, tree(get(why + "ben")).get("ended"));
    assertContains(assertThrows(IOException.class, () -> get(why + "dev")).getMessage(), "403");
    assertContains(get("/cluster/scheduler?user.name=amy"), "ended without success");
    assertFalse(get("/cluster/scheduler?user.name=dev").contains("ended without success"));
  }

  @Test
  void unhealthyAndLostNodesComeFirstWithTheirReportsAndAlertsCanSeeThem() throws Exception {
    start();
    NodeId sick = node("sick", GB).getNodeId();
    NodeHealthStatus health = NodeHealthStatus.newInstance(false, "<b>1/1 dirs are bad\u001b", 1);
    NodeStatus status =
        NodeStatus.newInstance(sick, 0, Collections.emptyList(), null, health, null, null, null);
    ((RMNodeImpl) rm.getRMContext().getRMNodes().get(sick))
        .handle(new RMNodeStatusEvent(sick, status));
    rm.sendNodeLost(node("vanished", GB));
    rm.drainEvents();
    waitingJob("default");

    String nodes = frugal("nodes").output;
    assertTrue(
        nodes.matches("(?s)NODE.*\nsick:[^\n]*unhealthy\nvanished:[^\n]*lost\none:.*"), nodes);
    assertContains(nodes, "\"<b>1/1 dirs are bad\\u{1b}\"");
    String page = get("/cluster/scheduler");
    assertTrue(page.matches("(?s).*<td>sick:.*&lt;b&gt;1/1 dirs.*<td>vanished:.*<td>one:.*"), page);

    String[] series = {
      "frugal_cluster_nodes.*state=\"lost\"",
      "frugal_cluster_nodes.*state=\"unhealthy\"",
      "frugal_cluster_nodes.*state=\"open\"",
      "frugal_waits_applications.*reason=\"no-room\""
    };
    for (String one : series) {
      await(() -> Pattern.compile(one + ".*} 1.0\n").matcher(get("/prom")).find());
    }
    assertAlertsHaveTheirSeries(get("/prom"));
  }

  private static void assertAlertsHaveTheirSeries(String prom) throws IOException {
    String rules =
        new String(Files.readAllBytes(Paths.get("../hadoop-conf/prometheus-alerts.yml")), UTF_8);
    Matcher selector = Pattern.compile("(frugal_\\w+)(?:\\{(\\w+)=~?\"(.*?)\")?").matcher(rules);
    int found = 0;
    for (; selector.find(); found++) {
      for (String value : Splitter.on('|').split(Objects.toString(selector.group(3), ""))) {
        String label = value.isEmpty() ? "" : selector.group(2) + "=\"" + value + "\"";
        String series = selector.group(1) + "\\{.*" + label;
        assertTrue(Pattern.compile(series).matcher(prom).find(), series);
      }
    }
    assertEquals(StringUtils.countMatches(rules, "- alert:"), found);
  }

  @Test
  void whoHoldsTheRoomIsNamedOnlyToThoseWhoMayListTheirJobs() throws Exception {
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, true);
    conf.set(YarnConfiguration.YARN_ADMIN_ACL, "nobody");
    capacityFile(
        "root.queues=default", "root.acl_administer_queue=ben", "maximum-am-resource-percent=1");
    start();
    String holder = waitingJob("default").getApplicationId().toString();
    ApplicationSubmissionContext job = submission("default");
    job.getAMContainerSpec()
        .setApplicationACLs(Collections.singletonMap(ApplicationAccessType.VIEW_APP, "*"));
    String id = submitAs("dev", job).getApplicationId().toString();
    await(() -> frugal("why", id).output.contains("held by"));
    assertContains(frugal("why", id).output, holder + " (amy, root.default, 2048 MB)");

    rm.getConfig().setBoolean(YarnConfiguration.FILTER_ENTITY_LIST_BY_USER, true);
    String told = get(EndpointPaths.JOBS + "/" + id + "?user.name=dev");
    assertContains(told, "\"holders\":{\"count\":1,\"used_mb\":2048,\"largest\":[]}");
  }

  @Test
  void aJobThatHasEndedOrNeverWasIsSaidToBeSo() throws Exception {
    start();
    RMApp app = waitingJob("default");
    kill(app);
    String id = app.getApplicationId().toString().replace("application", "job");
    assertContains(frugal("why", id).output, "its state is KILLED", "ended without success");
    assertContains(frugal("why", "application_1_1").output, "no such application");
    assertEquals(2, frugal("why", "1").status);
  }

  @Test
  void aStrangerSeesNoMoreThanOnHadoopsOwnPages() throws Exception {
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, true);
    conf.set(YarnConfiguration.YARN_ADMIN_ACL, "nobody");
    capacityFile("root.queues=default", "root.acl_administer_queue=ben");
    start();
    String id = waitingJob("default").getApplicationId().toString();
    for (String user : new String[] {"amy", "ben", "dev"}) {
      String seen = get(EndpointPaths.STATUS + "?user.name=" + user);
      assertTrue(seen.contains(id));
      assertEquals(!user.equals("dev"), seen.contains("no-room"), user);
    }
    String why = EndpointPaths.JOBS + "/" + id + "?user.name=";
    assertContains(get(why + "amy"), "no-room");
    assertContains(assertThrows(IOException.class, () -> get(why + "dev")).getMessage(), "403");

    rm.getConfig().setBoolean(YarnConfiguration.FILTER_ENTITY_LIST_BY_USER, true);
    assertFalse(get(EndpointPaths.STATUS + "?user.name=dev").contains(id));
    assertFalse(get("/cluster/scheduler?user.name=dev").contains(id));
  }

  @Test
  void thePageListsSomeOfManyNodesAndFindsTheRest() throws Exception {
    start();
    for (int nth = 0; nth < 57; nth++) {
      node("pi" + (100 + nth), GB);
    }
    String page = get("/cluster/scheduler");
    assertEquals(50, StringUtils.countMatches(page, "<td>pi"));
    assertContains(page, "7 more");
    assertEquals(1, StringUtils.countMatches(get("/cluster/scheduler?find=PI156"), "<td>pi"));
  }

  @Test
  void anAddressThatCallsTooOftenIsRefusedUntilTheNextSecond() {
    CallLimit limit = new CallLimit();
    assertEquals(
        CallLimit.MOST_A_SECOND,
        IntStream.range(0, 999).filter(ms -> limit.admits("a", ms)).count());
    assertTrue(limit.admits("b", 999) && limit.admits("a", 1000));
  }
}
