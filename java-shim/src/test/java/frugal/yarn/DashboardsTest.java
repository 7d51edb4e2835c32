package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.metrics2.impl.MetricsCollectorImpl;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;

/** The REST report and the metrics, against the Capacity Scheduler's for the same state. */
class DashboardsTest extends Rig {
  private static final String ODD_USER = "<b>\"e\\ve\" & é";

  /** What dashboards read from a leaf. Any other field that Frugal gives must agree as well. */
  private static final String[] NEEDED = {
    "type",
    "queueName",
    "state",
    "capacity",
    "usedCapacity",
    "maxCapacity",
    "absoluteCapacity",
    "absoluteMaxCapacity",
    "absoluteUsedCapacity",
    "resourcesUsed.vCores",
    "numApplications",
    "numActiveApplications",
    "numPendingApplications",
    "numContainers",
    "maxApplications",
    "AMResourceLimit.memory",
    "usedAMResource.memory",
    "userAMResourceLimit.memory",
    "capacities.queueCapacitiesByPartition[].absoluteUsedCapacity",
    "users.user[alice].resourcesUsed.memory",
    "users.user[alice].userResourceLimit.memory",
  };

  private static final String GAUGES =
      "(Absolute)?UsedCapacity|AMResourceLimit.*|UsedAMResource.*|Guaranteed.*|Max.*Capacity.*"
          + "|(Allocated|Pending)(MB|VCores|Containers)|AvailableMB|Apps(Running|Pending|Submitted)";

  /** The differences that docs/migrating.md lists, and what tells nothing of a queue. */
  private static final String INTENDED =
      String.join(
          "|",
          // Capacity works these out only as it serves a user, and Carol waits.
          ".*(carol.*(amLimit|userResourceLimit)|default]\\.userAMResourceLimit).*",
          // Alice is beyond the queue's guarantee, where Capacity shows her use and one container.
          ".*alice]\\.userResourceLimit.*",
          ".*\\.user\\[.*\\.pending\\..*",
          ".*\\.resourceInformation\\[.*Allocation");

  private String web;

  @ParameterizedTest
  @ValueSource(strings = {"Default", "Dominant"})
  void agreeWithCapacity(String calculator) throws Exception {
    String[] queues = {
      "resource-calculator=org.apache.hadoop.yarn.util.resource."
          + calculator
          + "ResourceCalculator",
      "maximum-am-resource-percent=0.5",
      "root.queues=team,default",
      "root.default.capacity=20",
      "root.default.maximum-capacity=30",
      "root.default.user-limit-factor=2",
      "root.team.capacity=80",
      "root.team.maximum-capacity=80",
      "root.team.queues=day,night",
      "root.team.day.capacity=25",
      "root.team.day.maximum-capacity=50",
      "root.team.night.capacity=75",
      "root.team.night.maximum-capacity=75",
      "root.team.night.state=STOPPED"
    };
    // From a file, Capacity would let the one in Hadoop's tests jar override these.
    for (String setting : queues) {
      conf.set("yarn.scheduler.capacity." + setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    serveTheWeb();
    YarnConfiguration stock = new YarnConfiguration(conf);
    stock.set(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName());
    rm = new MockRM(stock, null, false, false);
    rm.start();
    runJobs();
    Map<String, JsonPrimitive> capacity = figures();
    rm.stop();

    serveTheWeb();
    start();
    runJobs();
    await(() -> figures().get("root.team.day UsedCapacity").getAsFloat() >= 0.5);
    Map<String, JsonPrimitive> frugal = figures();

    for (String field : NEEDED) {
      String name = ".scheduler.schedulerInfo.queues.queue[default]." + field;
      assertTrue(frugal.containsKey(name), name);
    }
    List<String> differences = new ArrayList<>();
    frugal.forEach(
        (name, value) -> {
          if (!name.matches(INTENDED) && !agree(value, capacity.get(name))) {
            differences.add(name + " is " + value + ", not " + capacity.get(name) + "\n");
          }
        });
    assertEquals(Collections.emptyList(), differences);
  }

  @Test
  void aUsersNameStaysTextInJsonAndXml() throws Exception {
    serveTheWeb();
    start();
    submit(job().withUser(ODD_USER));

    String user = ".scheduler.schedulerInfo.queues.queue[default].users.user[" + ODD_USER + "]";
    Map<String, JsonPrimitive> figures = figures();
    assertEquals(new JsonPrimitive(ODD_USER), figures.get(user + ".username"), figures::toString);
    try (InputStream answer = open("application/xml")) {
      Document xml = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(answer);
      assertEquals(
          ODD_USER, XPathFactory.newInstance().newXPath().evaluate("//user/username", xml));
    }
  }

  private void serveTheWeb() {
    web = "127.0.0.1:" + NetUtils.getFreeSocketPort();
    conf.setBoolean("mockrm.webapp.enabled", true);
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, web);
  }

  /** One job fills its queue and asks for more, one waits behind it, and one has all it wants. */
  private void runJobs() throws Exception {
    MockNM node = node("one", Resource.newInstance(20 * GB, 40));
    run(node, submit(job().withUser("alice")), 8, 5);
    submit(job().withUser("carol").withResource(Resource.newInstance(3 * GB, 1)));
    run(node, submit(job().withUser("bob").withQueue("day")), 1, 1);
    beat(node);
  }

  private void run(MockNM node, RMApp app, int asked, int granted) throws Exception {
    await(
        () -> {
          beat(node);
          return app.getCurrentAppAttempt().getAppAttemptState() == RMAppAttemptState.ALLOCATED;
        });
    MockAM master = master(app);
    List<Object> tasks = new ArrayList<>(ask(master, anywhere(GB, asked)));
    await(
        () -> {
          beat(node);
          tasks.addAll(ask(master));
          return tasks.size() == granted;
        });
  }

  private InputStream open(String type) throws IOException {
    URLConnection connection =
        URI.create("http://" + web + "/ws/v1/cluster/scheduler").toURL().openConnection();
    connection.setRequestProperty("Accept", type);
    assertContains(connection.getContentType(), type);
    return connection.getInputStream();
  }

  /** Each value of the REST report by its path, and each gauge by its queue and name. */
  private Map<String, JsonPrimitive> figures() throws IOException {
    Map<String, JsonPrimitive> figures = new TreeMap<>();
    try (InputStream answer = open("application/json")) {
      flatten("", JsonParser.parseString(IOUtils.toString(answer, UTF_8)), figures);
    }
    for (String queue :
        "root root.default root.team root.team.day root.team.night".split(" ", -1)) {
      MetricsCollectorImpl collector = new MetricsCollectorImpl();
      Optional.ofNullable(QueueMetrics.getQueueMetrics().get(queue))
          .ifPresent(metrics -> metrics.getMetrics(collector, true));
      collector.getRecords().stream()
          .flatMap(record -> StreamSupport.stream(record.metrics().spliterator(), false))
          .filter(gauge -> gauge.name().matches(GAUGES))
          .forEach(
              gauge -> figures.put(queue + " " + gauge.name(), new JsonPrimitive(gauge.value())));
    }
    return figures;
  }

  private static void flatten(String path, JsonElement json, Map<String, JsonPrimitive> into) {
    if (json.isJsonPrimitive()) {
      into.put(path, json.getAsJsonPrimitive());
    } else if (json.isJsonObject()) {
      json.getAsJsonObject()
          .entrySet()
          .forEach(field -> flatten(path + "." + field.getKey(), field.getValue(), into));
    } else if (json.isJsonArray()) {
      json.getAsJsonArray().forEach(item -> flatten(path + "[" + nameOf(item) + "]", item, into));
    }
  }

  private static String nameOf(JsonElement item) {
    if (!item.isJsonObject()) {
      return item.toString();
    }
    return Stream.of("queueName", "username", "partitionName", "name")
        .map(item.getAsJsonObject()::get)
        .filter(Objects::nonNull)
        .map(JsonElement::getAsString)
        .findFirst()
        .orElse("");
  }

  private static boolean agree(JsonPrimitive ours, JsonPrimitive theirs) {
    return (theirs != null && ours.isNumber())
        ? Math.abs(ours.getAsDouble() - theirs.getAsDouble()) < 1e-3
        : ours.equals(theirs);
  }
}
