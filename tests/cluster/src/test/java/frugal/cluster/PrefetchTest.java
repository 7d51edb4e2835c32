package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import frugal.kit.Child;
import frugal.kit.Resources;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Setup;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Prefetch on real daemons, whose NodeManagers have nothing of Frugal's. */
@Tag("long")
class PrefetchTest {
  private static final int MB = 1 << 20;
  private static final int MAPS = 3;
  private static final int BLOCKS_EACH = 12;

  @Test
  void noTroubleChangesTheOutput() throws IOException {
    Setup setup = Probe.setup("prefetch", Hadoop.V3_4_2);
    setup.file("hdfs-site").put("dfs.blocksize", "1m");
    setup.file("hdfs-site").put("dfs.replication", "2");
    try (Cluster cluster = Cluster.start(setup)) {
      Child doomed = startDataNode(cluster);
      cluster.hdfs().write(new org.apache.hadoop.fs.Path("/lines/all"), lines());
      Latch latch = Latch.closed(cluster, "latch");
      cluster.finishJob(copy(cluster, latch, "prefetch", "/off"));
      assertEquals(List.of(), logged(cluster, "Frugal prefetch"));

      Child client = copy(cluster, latch, "", "/on");
      cluster.await(client, "fill every map's budget", () -> latch.waiting().size() == MAPS);
      cluster.kill(doomed);
      latch.open();
      cluster.finish(client);
      // The NameNode still sends this test's own reads to it.
      startDataNode(cluster);
      cluster.finishJob(client);

      assertArrayEquals(output(cluster, "/off"), output(cluster, "/on"));
      assertEquals(1, logged(cluster, "stops prefetching").size(), "the interrupted map");
      assertFalse(logged(cluster, "Failed to connect").isEmpty(), "no map missed the DataNode");
      List<String> tallies = logged(cluster, "Frugal prefetch");
      assertEquals(MAPS, tallies.size());
      List<String> wasteful = tallies.stream().filter(it -> !it.endsWith("in-vain=0")).toList();
      assertEquals(1, wasteful.size(), "only the map that needed its heap: " + tallies);
      new Probe(cluster).awaitIdle();
    }
  }

  private static Child startDataNode(Cluster cluster) throws IOException {
    Child dataNode =
        cluster.daemon(
            cluster.java(
                "second-datanode",
                List.of(),
                "org.apache.hadoop.hdfs.server.datanode.DataNode",
                "-Ddfs.datanode.data.dir=" + cluster.files().path("data/second")));
    cluster.await(
        dataNode,
        "report its blocks",
        () ->
            dataNode.log().stream().anyMatch(it -> it.contains("Successfully sent block report")));
    return dataNode;
  }

  private static byte[] output(Cluster cluster, String folder) throws IOException {
    var all = new ByteArrayOutputStream();
    for (var part : cluster.hdfs().parts(new org.apache.hadoop.fs.Path(folder))) {
      all.writeBytes(cluster.hdfs().read(part));
    }
    return all.toByteArray();
  }

  /** Most are short, and some are longer than a block. */
  private static byte[] lines() {
    var random = new Random(1);
    var text = new StringBuilder();
    while (text.length() < MAPS * BLOCKS_EACH * MB) {
      int repeats = random.nextInt(4000) == 0 ? MB / 4 : random.nextInt(200);
      text.append(Integer.toHexString(random.nextInt()).repeat(repeats)).append('\n');
    }
    return text.substring(0, MAPS * BLOCKS_EACH * MB).getBytes(UTF_8);
  }

  private static Child copy(Cluster cluster, Latch latch, String disabled, String output)
      throws IOException {
    return cluster.java(
        "copy",
        List.of(cluster.classPathWith(Resources.FRUGAL_JAR)),
        "org.apache.hadoop.util.RunJar",
        Probe.JAR.toString(),
        TroubledCopy.class.getName(),
        "-Dmapreduce.framework.name=frugal",
        "-Dmapreduce.frugal.disable=" + disabled,
        "-Dmapreduce.frugal.prefetch.mb=3",
        "-Dmapreduce.input.fileinputformat.split.minsize=" + BLOCKS_EACH * MB,
        latch.toString(),
        "/lines",
        output);
  }

  /** The lines with some text in every container's log. */
  private static List<String> logged(Cluster cluster, String text) throws IOException {
    var lines = new ArrayList<String>();
    try (Stream<Path> tree = Files.walk(cluster.files().logs())) {
      for (Path log : tree.filter(path -> path.endsWith("syslog")).toList()) {
        Child.lines(log).stream().filter(line -> line.contains(text)).forEach(lines::add);
      }
    }
    return lines;
  }
}
