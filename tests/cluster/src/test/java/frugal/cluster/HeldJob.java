package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.Child;
import frugal.kit.local.Cluster;
import frugal.kit.local.Containers;
import frugal.kit.local.Words;
import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Role;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@link HeldWordCount} in mid-job: some maps run, and any others and the reducer wait. */
final class HeldJob implements Closeable {
  /** One more than the nodes can hold beside the application master. */
  static final int MAPS = 7;

  static final String BORROWS = "-Dmapreduce.job.tags=frugal.borrow=yes";

  private final Cluster cluster;
  private final int mapCount;
  private final Words words;
  private final Latch latch;
  private final Child client;

  HeldJob(Cluster cluster, String name) throws IOException {
    this(cluster, name, MAPS);
  }

  HeldJob(Cluster cluster, String name, int mapCount, String... options) throws IOException {
    this.cluster = cluster;
    this.mapCount = mapCount;
    words = Words.write(cluster.hdfs(), name, mapCount, 100);
    latch = Latch.closed(cluster, name);
    var arguments = new ArrayList<>(List.of(HeldWordCount.class.getName()));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of(latch.toString(), words.input(), words.output()));
    client = cluster.submit(name, Probe.JAR, arguments.toArray(String[]::new));
    cluster.await(
        client,
        "start its first maps",
        () -> maps().size() >= Math.min(2, mapCount) && Cluster.application(client).isPresent());
  }

  String application() throws IOException {
    return Cluster.application(client).orElseThrow();
  }

  /** The containers of the maps that have reached the latch. */
  Set<String> maps() throws IOException {
    return latch.waiting();
  }

  /** The container of the application master that started the held maps. */
  String master() throws IOException {
    return Containers.masterOf(maps().iterator().next());
  }

  /** The containers of the master and of the held maps. */
  Set<String> containers() throws IOException {
    return Stream.concat(maps().stream(), Stream.of(master())).collect(Collectors.toSet());
  }

  void release() throws IOException {
    latch.open();
  }

  /** Lets the job run to its end, and checks that no container was lost on the way. */
  Execution finishWithNothingRunTwice() throws IOException {
    Set<String> held = containers();
    Execution job = finish();
    assertEquals(1, job.ids(Role.AM).size(), job::toString);
    assertEquals(mapCount, job.ids(Role.MAP).size(), job::toString);
    assertEquals(1, job.ids(Role.REDUCE).size(), job::toString);
    assertTrue(
        job.containers().stream().map(Execution.Container::id).toList().containsAll(held),
        job::toString);
    return job;
  }

  /** Lets the job run to its end, and checks its output. */
  Execution finish() throws IOException {
    release();
    Execution job = cluster.finishJob(client);
    words.check();
    return job;
  }

  /** Opens the latch, so that a failed test does not keep the cluster from the next. */
  @Override
  public void close() throws IOException {
    release();
  }
}
