package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.cluster.Job.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The one jar in dist/ runs a real job on each Hadoop release, installed a different way on each.
 */
class ReleasesTest {
  private static final Map<String, String> TWO_QUEUES =
      Map.of(
          "yarn.scheduler.capacity.root.queues", "default,reports",
          "yarn.scheduler.capacity.root.default.capacity", "20",
          "yarn.scheduler.capacity.root.reports.capacity", "80");

  @Test
  void runsOnHadoop336WithTheQueuesAndMonitorThatCapacityLeft() throws IOException {
    Setup setup = Probe.setup("release", Hadoop.V3_3_6);
    setup.capacityScheduler.putAll(TWO_QUEUES);
    setup.yarnSite.put("yarn.resourcemanager.scheduler.monitor.enable", "true");
    countsWords(setup, "reports");
  }

  @Test
  void runsOnHadoop342WithTheLibraryOnItsPath() throws IOException {
    Setup setup = Probe.setup("release", Hadoop.V3_4_2);
    setup.libraryOnPath = true;
    countsWords(setup, "default");
  }

  @Test
  void runsOnHadoop350WithOnlyTheJarAndOneSetting() throws IOException {
    countsWords(Probe.setup("release", Hadoop.V3_5_0), "default");
  }

  private static void countsWords(Setup setup, String queue) throws IOException {
    Agents.install(setup);
    try (Cluster cluster = Cluster.start(setup)) {
      Path installed = cluster.files().path("frugal").toRealPath().resolve("libfrugal.so");
      String loaded = cluster.requireFrugal();
      assertEquals(setup.libraryOnPath, loaded.equals(installed.toString()), loaded);
      Agents.check(cluster);

      var words = new Words(cluster.hdfs(), "words", 2, 1_000);
      Job job =
          cluster.runExample(
              "wordcount", "-Dmapreduce.job.queuename=" + queue, words.input(), words.output());

      words.check();
      assertEquals(1, job.runs(Role.MASTER).size(), job::toString);
      assertEquals(2, job.runs(Role.MAP).size(), job::toString);
      assertEquals(1, job.runs(Role.REDUCE).size(), job::toString);
      // A rebuild would mean that a fault, such as a method that this release lacks, was survived.
      assertEquals(0, new Probe(cluster).awaitIdle().rebuilds());
    }
  }
}
