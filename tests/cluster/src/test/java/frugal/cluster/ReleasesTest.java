package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Resources;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Setup;
import frugal.kit.local.Words;
import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Role;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * The one jar in dist/ runs a real job on each Hadoop release, installed a different way on each.
 */
class ReleasesTest {
  private static final Path LIBRARY = Resources.PROJECT.resolve("dist/libfrugal.so");

  @Test
  void runsOnHadoop336WithTheQueuesAndMonitorThatCapacityLeft() throws IOException {
    Setup setup = Probe.setup("release", Hadoop.V3_3_6);
    setup.withQueues("default=20", "reports=80");
    setup.yarnSite.put("yarn.resourcemanager.scheduler.monitor.enable", "true");
    countsWords(setup, "reports");
  }

  @Test
  void runsOnHadoop342WithTheLibraryOnItsPath() throws IOException {
    Setup setup = Probe.setup("release", Hadoop.V3_4_2);
    setup.resourceManagerFiles.add(LIBRARY);
    countsWords(setup, "default");
  }

  @Test
  void runsOnHadoop350WithOnlyTheJarAndOneSetting() throws IOException {
    countsWords(Probe.setup("release", Hadoop.V3_5_0), "default");
  }

  private static void countsWords(Setup setup, String queue) throws IOException {
    Agents.install(setup);
    setup.file("core-site").put("hadoop.prometheus.endpoint.enabled", "true");
    try (Cluster cluster = Cluster.start(setup)) {
      Path installed = cluster.files().path("frugal").toRealPath().resolve("libfrugal.so");
      String loaded = cluster.requireFrugal();
      assertEquals(
          setup.resourceManagerFiles.contains(LIBRARY),
          loaded.equals(installed.toString()),
          loaded);
      Agents.check(cluster);
      showsDashboards(cluster, queue, setup.capacityScheduler.isEmpty() ? 100 : 80);

      var words = Words.write(cluster.hdfs(), "words", 2, 1_000);
      Execution job =
          cluster.runExample(
              "wordcount", "-Dmapreduce.job.queuename=" + queue, words.input(), words.output());

      words.check();
      assertEquals(1, job.ids(Role.AM).size(), job::toString);
      assertEquals(2, job.ids(Role.MAP).size(), job::toString);
      assertEquals(1, job.ids(Role.REDUCE).size(), job::toString);
      assertTrue(cluster.read("/cluster/scheduler").contains("title=\"reducer of application_"));
      assertTrue(cluster.read("/prom").contains("frugal_metrics_grants"));
      // A rebuild would mean that a fault, such as a method that this release lacks, was survived.
      assertEquals(0, new Probe(cluster).awaitIdle().rebuilds());
    }
  }

  private static void showsDashboards(Cluster cluster, String queue, int percent)
      throws IOException {
    assertEquals("capacityScheduler", Queues.root(cluster).get("type").asText());
    JsonNode report = Queues.named(cluster, queue);
    assertEquals(percent, report.get("capacity").asDouble(), 0.01);
    // A tenth of the cluster, rounded up.
    assertEquals(512, report.required("AMResourceLimit").get("memory").asInt());

    String gauge = "queue_metrics_am_resource_limit_mb\\{queue=\"root.%s\".*} 512".formatted(queue);
    cluster.await(
        cluster.resourceManager(),
        "publish its queues' metrics",
        () -> cluster.read("/prom").lines().anyMatch(line -> line.matches(gauge)));
    String bean =
        cluster.read(
            "/jmx?qry=Hadoop:service=ResourceManager,name=QueueMetrics,q0=root,q1=" + queue);
    assertTrue(bean.contains("\"UsedCapacity\""), bean);
  }
}
