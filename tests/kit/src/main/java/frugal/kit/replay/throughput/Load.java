package frugal.replay.throughput;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import picocli.CommandLine.Option;

/** What every trial of one benchmark is given. */
final class Load {
  static final int CONTAINER_MB = 1024;
  static final int CONTAINERS_PER_NODE = 8;
  static final int NODES_PER_RACK = 40;
  static final int USERS = 10;

  @JsonProperty
  @Option(names = "--of", paramLabel = "WHAT", description = "${COMPLETION-CANDIDATES}.")
  Question question = Question.RATE;

  @JsonProperty
  @Option(names = "--nodes", paramLabel = "N", description = "NodeManagers.")
  int nodes = 1000;

  @JsonProperty
  @Option(names = "--apps", paramLabel = "N", description = "Applications.")
  int apps = 100;

  @JsonProperty
  @Option(names = "--warm-up", paramLabel = "SECONDS", description = "Load before the count.")
  int warmUpSeconds = 25;

  @JsonProperty
  @Option(names = "--measure", paramLabel = "SECONDS", description = "Length of the count.")
  int measureSeconds = 5;

  /** Hadoop's one second, and longer above 1,000 nodes, as operators of large clusters set it. */
  @JsonProperty
  int heartbeatMs() {
    return Math.max(1000, nodes);
  }

  /** What each application asks for or holds: together, twice what the cluster can run. */
  int demand() {
    return Math.max(1, 2 * nodes * CONTAINERS_PER_NODE / apps);
  }

  /** An ask that always fits: together, one container for each node. */
  int fittingAsk() {
    return nodes / apps;
  }

  /** Whether the shipped share for masters, a tenth, lets every application start. */
  boolean admitsAll() {
    return apps * 10L <= (long) nodes * CONTAINERS_PER_NODE;
  }

  /** Hadoop remembers each node that each application has run on, so the heap grows with them. */
  List<String> jvmFlags() {
    int heapGb = 1 + Math.max(1, nodes / 1000);
    return List.of(
        "-Xms" + heapGb + "g", "-Xmx" + heapGb + "g", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC");
  }

  List<String> arguments() {
    return List.of(
        "--of=" + question,
        "--nodes=" + nodes,
        "--apps=" + apps,
        "--warm-up=" + warmUpSeconds,
        "--measure=" + measureSeconds);
  }
}
