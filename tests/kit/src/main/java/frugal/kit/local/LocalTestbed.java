package frugal.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The memory that Frugal adds to real daemons: 13 nodes after a job, with it and without. */
public final class Footprint {
  private static final int NODES = 13;
  private static final String CAPACITY =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler";
  private static final Pattern ADDRESS = Pattern.compile("0x(\\p{XDigit}{16})");
  private static final Pattern MAPPING = Pattern.compile("(?ms)^(\\p{XDigit}+)-.*?^Rss: +(\\d+)");

  /** What is live in the Java heap, and all that is resident outside it. */
  private record Size(long heapKb, long otherKb) {
    long totalKb() {
      return heapKb + otherKb;
    }
  }

  private Footprint() {}

  public static void main(String[] arguments) throws IOException {
    List<Size> stock = measure(false);
    List<Size> frugal = measure(true);
    System.out.println("| KB, with Frugal less without | Live heap | Outside the heap | Total |");
    System.out.println("|---|--:|--:|--:|");
    print("ResourceManager", stock.subList(0, 1), frugal.subList(0, 1));
    print("NodeManager, median", stock.subList(1, NODES + 1), frugal.subList(1, NODES + 1));
  }

  /** The ResourceManager, and then each NodeManager. */
  private static List<Size> measure(boolean withFrugal) throws IOException {
    var setup = new Setup("footprint", Hadoop.preferred());
    setup.nodes =
        IntStream.range(0, NODES)
            .mapToObj(i -> new Node("node" + i, "127.0.0." + (i + 2), 512, 1))
            .toList();
    if (withFrugal) {
      Path jar = Resources.PROJECT.resolve("dist/frugal-yarn.jar");
      setup.nodes.forEach(node -> setup.agentJars.put(node.host(), jar));
    } else {
      setup.yarnSite.put("yarn.resourcemanager.scheduler.class", CAPACITY);
      setup.capacityScheduler.put("yarn.scheduler.capacity.root.queues", "default");
      setup.capacityScheduler.put("yarn.scheduler.capacity.root.default.capacity", "100");
    }
    try (Cluster cluster = Cluster.start(setup)) {
      cluster.requireScheduler(withFrugal ? "frugal.yarn.FrugalScheduler" : CAPACITY);
      var words = new Words(cluster.hdfs(), "footprint", NODES, 100);
      cluster.runExample("wordcount", words.input(), words.output());
      words.check();
      cluster.read("/cluster/scheduler");
      List<Size> sizes = new ArrayList<>(List.of(size(cluster, cluster.resourceManager())));
      for (Node node : setup.nodes) {
        sizes.add(size(cluster, cluster.nodeManager(node.host())));
      }
      return sizes;
    }
  }

  /** After a full collection, and with the C library's free pages given back. */
  private static Size size(Cluster cluster, Child daemon) throws IOException {
    String pid = Long.toString(daemon.handle().pid());
    String commands = "GC.class_histogram\nGC.heap_info\nSystem.trim_native_heap";
    Child jcmd =
        cluster.java("jcmd", List.of(), "--module=jdk.jcmd/sun.tools.jcmd.JCmd", pid, commands);
    cluster.finish(jcmd);
    String report = String.join("\n", jcmd.log());
    long liveBytes = Long.parseLong(report.replaceAll("(?s).*\nTotal +\\d+ +(\\d+).*", "$1"));
    LongSummaryStatistics heap =
        ADDRESS.matcher(report).results().mapToLong(it -> hex(it.group(1))).summaryStatistics();
    long otherKb = 0;
    Matcher mapping = MAPPING.matcher(Files.readString(Path.of("/proc", pid, "smaps")));
    while (mapping.find()) {
      long start = hex(mapping.group(1));
      if (start < heap.getMin() || start >= heap.getMax()) {
        otherKb += Long.parseLong(mapping.group(2));
      }
    }
    return new Size(liveBytes / 1024, otherKb);
  }

  private static long hex(String digits) {
    return Long.parseUnsignedLong(digits, 16);
  }

  private static void print(String daemon, List<Size> stock, List<Size> frugal) {
    System.out.print("| " + daemon + " |");
    for (var part : List.<ToLongFunction<Size>>of(Size::heapKb, Size::otherKb, Size::totalKb)) {
      long before = median(stock, part);
      System.out.printf(" %+,d on %,d |", median(frugal, part) - before, before);
    }
    System.out.println();
  }

  private static long median(List<Size> sizes, ToLongFunction<Size> part) {
    return sizes.stream().mapToLong(part).sorted().toArray()[sizes.size() / 2];
  }
}
