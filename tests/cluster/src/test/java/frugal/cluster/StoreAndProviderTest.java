package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.Web;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Setup;
import frugal.kit.results.Json;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A cluster whose queues are in a configuration store, under another authorization provider. */
@Tag("long")
class StoreAndProviderTest {
  private static final String ADD_REPORTS =
      """
      <sched-conf><add-queue><queue-name>root.reports</queue-name><params>
        <entry><key>capacity</key><value>%d</value></entry>
        <entry><key>maximum-applications</key><value>10</value></entry>
      </params></add-queue></sched-conf>
      """;
  private static final String SUBMISSION =
      """
      <application-submission-context>
        <application-id>%s</application-id>
        <application-name>%s</application-name>
        <queue>%s</queue>
        <am-container-spec><commands><command>true</command></commands></am-container-spec>
        <resource><memory>256</memory><vCores>1</vCores></resource>
      </application-submission-context>
      """;
  private static final Web XML =
      new Web("http", Web.newClient().build(), it -> it.header("Content-Type", "application/xml"));

  private Setup setup;
  private Cluster cluster;

  static Stream<Arguments> releasesAndStores() {
    return Stream.of(
        Arguments.of(Hadoop.V3_3_6, "leveldb"),
        Arguments.of(Hadoop.V3_4_2, "fs"),
        Arguments.of(Hadoop.V3_5_0, "fs"));
  }

  @ParameterizedTest
  @MethodSource("releasesAndStores")
  void denialsAreEnforcedAndCapacityFindsAnAddedQueue(Hadoop hadoop, String store)
      throws IOException {
    prepare(hadoop, store);
    try (Cluster started = Cluster.start(setup)) {
      cluster = started;
      awaitActive();
      assertRefused("answered 400", () -> change("POST", "/validate", 10));
      assertRefused("answered 400", () -> change("PUT", "", 10));
      assertTrue(change("POST", "/validate", 0).contains("reports"));
      if (hadoop.equals(Hadoop.V3_5_0)) {
        // This release reads its own command's change as an empty one, under Capacity too.
        change("PUT", "", 0);
      } else {
        String main = "org.apache.hadoop.yarn.client.cli.SchedConfCLI";
        cluster.finish(
            cluster.java(
                "schedulerconf",
                List.of(),
                main,
                "-add",
                "root.reports:capacity=0,maximum-applications=10"));
      }
      requireDenials();
      new Probe(cluster).send("look");
      goBackToCapacity();
      requireDenials();
    }
  }

  @Test
  void aQueueInZooKeeperOutlastsAFailoverAndReachesCapacity() throws IOException {
    prepare(Hadoop.V3_4_2, "zk");
    setup.with("recovery").with("failover");
    try (Cluster started = Cluster.start(setup)) {
      cluster = started;
      cluster.await("elect one", () -> cluster.isActive("one") || cluster.isActive("two"));
      cluster.awaitNodes();
      String standby = cluster.active().equals("one") ? "two" : "one";
      cluster.await("start the standby", () -> standsBy(standby));
      change("PUT", "", 0);

      cluster.kill(cluster.resourceManager());
      cluster.await("fail over", () -> cluster.isActive(standby));
      cluster.awaitNodes();
      requireDenials();
      new Probe(cluster).send("look");

      goBackToCapacity();
      requireDenials();
    }
  }

  private void awaitActive() throws IOException {
    cluster.await(
        cluster.resourceManager(), "become active", () -> cluster.isActive(cluster.active()));
  }

  private boolean standsBy(String id) throws IOException {
    return Web.PLAIN.json(cluster.url(id, "/ws/v1/cluster/info")).toString().contains("STANDBY");
  }

  /** It has no node, so its applications stay accepted. */
  private void prepare(Hadoop hadoop, String store) throws IOException {
    setup = Probe.setup("store-" + store, hadoop).with("local-files");
    setup.nodes = List.of();
    if (store.equals("leveldb")) {
      // LevelDB's own library fails these checks.
      setup.resourceManagerOptions.remove("-Xcheck:jni");
    }
    setup.withQueues("default=90", "teams=10");
    setup.capacityScheduler.put(Queues.ROOT + "teams.auto-create-child-queue.enabled", "true");
    setup.capacityScheduler.put(Queues.ROOT + "teams.leaf-queue-template.capacity", "50");
    setup.capacityScheduler.put(
        "yarn.scheduler.capacity.queue-mappings", "u:barred:teams.barred,u:member:teams.member");
    setup.yarnSite.put("yarn.scheduler.configuration.store.class", store);
    setup.yarnSite.put("yarn.authorization-provider", Policies.class.getName());
    setup.yarnSite.put("yarn.acl.enable", "true");
    setup.yarnSite.put("yarn.admin.acl", Probe.USER);
  }

  private void goBackToCapacity() throws IOException {
    setup.yarnSite.put("yarn.resourcemanager.scheduler.class", CapacityScheduler.class.getName());
    cluster.restartResourceManager();
    awaitActive();
    cluster.requireScheduler(CapacityScheduler.class.getName());
  }

  /** By their ACLs, everyone may submit to the queues and administer them. */
  private void requireDenials() throws IOException {
    assertRefused("does not have permission", () -> submit(Policies.BARRED, "reports"));
    assertRefused("does not have permission", () -> submit(Policies.BARRED, "default"));
    submit("member", "default");
    String guarded = submit(Policies.PAYROLL, "reports");
    String open = submit("analyst", "reports");
    assertRefused("answered 403", () -> kill("colleague", guarded));
    assertRefused("answered 403", () -> kill(Policies.BARRED, open));
    kill("colleague", open);
    awaitState(open, "KILLED");
  }

  /** Returns the id of an accepted application, which is named after its user. */
  private String submit(String user, String queue) throws IOException {
    String offer = call(user, "POST", "apps/new-application", "");
    String id = Json.MAPPER.readTree(offer).findValue("application-id").asText();
    call(user, "POST", "apps", SUBMISSION.formatted(id, user, queue));
    awaitState(id, "ACCEPTED");
    return id;
  }

  private void kill(String user, String id) throws IOException {
    call(user, "PUT", "apps/" + id + "/state", "<appstate><state>KILLED</state></appstate>");
  }

  private void awaitState(String id, String state) throws IOException {
    cluster.await(
        cluster.resourceManager(),
        "have " + id + " " + state,
        () -> cluster.ask("apps/" + id + "/state").toString().contains(state));
  }

  /** Adds a queue of this capacity beside those that have all of it. */
  private String change(String method, String path, int capacity) throws IOException {
    return call(Probe.USER, method, "scheduler-conf" + path, ADD_REPORTS.formatted(capacity));
  }

  private String call(String user, String method, String resource, String body) throws IOException {
    String path = "/ws/v1/cluster/%s?user.name=%s".formatted(resource, user);
    return XML.send(method, cluster.url(cluster.active(), path), body);
  }

  private static void assertRefused(String cause, Executable call) {
    var refusal = assertThrows(IOException.class, call);
    assertTrue(refusal.getMessage().contains(cause), refusal::toString);
  }
}
