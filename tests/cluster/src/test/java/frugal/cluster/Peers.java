package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Child;
import frugal.kit.Resources;
import frugal.kit.local.Cluster;
import frugal.kit.local.Containers;
import frugal.kit.local.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** A barrier program in YARN's distributed shell, whose containers have 512 MB each. */
final class Peers {
  private static final int STEPS = 3;

  private final Cluster cluster;
  private final Path meeting;
  private final int count;
  final Child client;

  /** A job that is {@code held} has a peer too few at its barriers, until {@link #release}. */
  Peers(Cluster cluster, String name, int count, boolean held, String... options)
      throws IOException {
    this.cluster = cluster;
    this.count = count;
    meeting = cluster.files().path("data/" + name);
    for (int step = 1; step <= STEPS; step++) {
      Files.createDirectories(meeting.resolve(String.valueOf(step)));
    }
    Path jar = cluster.files().path("hadoop/fetched/hadoop-yarn-applications-distributedshell.jar");
    Path script =
        Files.writeString(meeting.resolve("barrier.sh"), Resources.text("local/barrier.sh"));
    // With -shell_script, the master's threads race to rename the file, and one can fail.
    String line =
        "org.apache.hadoop.yarn.applications.distributedshell.Client -jar %s -appname %s"
            + " -master_memory 512 -container_memory 512 -num_containers %d -shell_command sh"
            + " -shell_args %s -shell_env MEETING=%s -shell_env PEERS=%d";
    var arguments =
        new ArrayList<>(
            List.of(
                line.formatted(jar, name, count, script, meeting, held ? count + 1 : count)
                    .split(" ")));
    arguments.addAll(List.of(options));
    client = cluster.submit(name, jar, arguments.toArray(String[]::new));
  }

  /** The shell's master takes no JVM options, and needs the cluster's to resolve its hosts. */
  static Cluster startCluster(Setup setup) throws IOException {
    setup.yarnSite.put("yarn.nodemanager.admin-env.JAVA_TOOL_OPTIONS", "${cluster.java-options}");
    return Cluster.start(setup);
  }

  /** The containers that have reached the first barrier. */
  private List<String> peers() throws IOException {
    try (Stream<Path> files = Files.list(meeting.resolve("1"))) {
      return files
          .map(it -> it.getFileName().toString())
          .filter(it -> it.startsWith("container"))
          .toList();
    }
  }

  int arrived() throws IOException {
    return peers().size();
  }

  /** Those containers and their master's. */
  Set<String> containers() throws IOException {
    var all = new HashSet<>(peers());
    all.add(Containers.masterOf(peers().get(0)));
    return all;
  }

  String application() throws IOException {
    return ContainerId.fromString(peers().get(0))
        .getApplicationAttemptId()
        .getApplicationId()
        .toString();
  }

  /** What the ResourceManager says of it. */
  JsonNode report() throws IOException {
    return cluster.ask("apps/" + application()).required("app");
  }

  void awaitAllArrived() throws IOException {
    cluster.await(client, "start all its peers", () -> arrived() == count);
  }

  void release() throws IOException {
    for (int step = 1; step <= STEPS; step++) {
      Files.createFile(meeting.resolve(step + "/released"));
    }
  }

  /** Waits for its success. The distributed shell fails if it loses a container. */
  void finish() throws IOException {
    cluster.finish(client);
    assertEquals(count, arrived());
  }
}
