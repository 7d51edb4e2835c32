package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cluster with Kerberos and HTTPS on. */
class KerberosTest {
  private static Realm realm;
  private static Cluster cluster;

  @BeforeAll
  static void startCluster(@TempDir Path folder) throws Exception {
    Setup setup = Probe.setup("kerberos", Hadoop.V3_4_2).with("local-files");
    setup.nodes = Node.ALL.subList(0, 1);
    Agents.install(setup);
    realm = new Realm(folder);
    realm.secure(setup);
    cluster = Cluster.start(setup);
  }

  @AfterAll
  static void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
    if (realm != null) {
      realm.close();
    }
  }

  /** It has no reducer, because a secure shuffle needs Hadoop's native library. */
  @Test
  void aJobRuns() throws IOException {
    Path rows = cluster.files().path("data/rows");
    Path examples = cluster.files().examples();
    cluster.finish(
        cluster.submit(
            "teragen", examples, "teragen", "-Dmapreduce.job.maps=1", "1000", rows.toString()));

    assertEquals(100_000, Files.size(rows.resolve("part-m-00000")));
    assertEquals(0, new Probe(cluster).awaitIdle().rebuilds());
  }

  @Test
  void theAgentPostsItsFactsAndTheCommandShowsThem() throws IOException {
    Agents.awaitFacts(cluster);
  }

  @Test
  void everyReportDemandsTheLogin() throws IOException {
    for (String path : List.of("/frugal/v1/nodes", "/ws/v1/cluster/scheduler")) {
      assertTrue(cluster.read(path).startsWith("{"), path);
      String url = cluster.url(cluster.active(), path + "?user.name=" + Probe.USER);
      for (String method : List.of("GET", "POST")) {
        var refusal =
            assertThrows(IOException.class, () -> realm.anonymous().send(method, url, ""));
        assertTrue(refusal.getMessage().contains("answered 401"), refusal::toString);
      }
    }
  }
}
