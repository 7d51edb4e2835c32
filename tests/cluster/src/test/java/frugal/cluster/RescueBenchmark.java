package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.Child;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import frugal.kit.local.Words;
import frugal.kit.results.Execution;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * A real job whose deadline only elastic allocation keeps. It is timed, so it runs only when named:
 * see CONTRIBUTING.md.
 */
class RescueBenchmark {
  private static final int RIVAL_MAPS = 50;

  @Test
  void aJobAtRiskPassesALargeOneThatIsDueBeforeIt() throws IOException {
    Duration alone;
    Duration deadline;
    Duration rescued;
    Duration ordered;
    try (Cluster cluster = start("")) {
      alone = pi(cluster, "");
      deadline = alone.multipliedBy(3);
      rescued = behindRival(cluster, deadline);
    }
    try (Cluster cluster = start("elastic")) {
      ordered = behindRival(cluster, deadline);
    }
    System.out.printf(
        "Alone %d ms, deadline %d ms, with elastic %d ms, without %d ms%n",
        alone.toMillis(), deadline.toMillis(), rescued.toMillis(), ordered.toMillis());
    assertTrue(rescued.compareTo(deadline) <= 0, "it was late with elastic");
    assertTrue(ordered.compareTo(deadline) > 0, "it needed no rescue");
  }

  /** Room for two masters and four tasks. */
  private static Cluster start(String disabled) throws IOException {
    var setup = new Setup("rescue", Hadoop.V3_4_2);
    setup.nodes = List.of(new Node("large", "127.0.0.2", 3072, 6));
    setup.withQueues("default=100");
    setup.capacityScheduler.put(Queues.MASTER_SHARE, "0.5");
    setup.yarnSite.put("yarn.scheduler.frugal.disable", disabled);
    return Cluster.start(setup);
  }

  /** The same user's wordcount has as long a deadline, and has filled the node. */
  private static Duration behindRival(Cluster cluster, Duration deadline) throws IOException {
    String tag = "frugal.deadline=" + deadline.toMillis() + "ms";
    var words = Words.write(cluster.hdfs(), "rival", RIVAL_MAPS, 100);
    Child rival =
        cluster.submit(
            "rival",
            cluster.files().examples(),
            "wordcount",
            "-Dmapreduce.job.tags=" + tag,
            words.input(),
            words.output());
    cluster.await(
        rival, "start", () -> rival.log().stream().anyMatch(it -> it.contains(" map 0% ")));
    return pi(cluster, tag);
  }

  private static Duration pi(Cluster cluster, String tag) throws IOException {
    Execution job = cluster.runExample("pi", "-Dmapreduce.job.tags=" + tag, "4", "1000000");
    cluster.requireFrugal();
    return Duration.ofMillis(Math.round(1000 * job.seconds()));
  }
}
