package frugal.kit.local;

import frugal.kit.Child;
import frugal.kit.Pending;
import frugal.kit.Resources;
import frugal.kit.Testbed;
import frugal.kit.results.Execution;
import frugal.kit.results.Records;
import frugal.kit.results.Run;
import frugal.kit.results.Series;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * New local daemons for each run. Its nodes share this machine's cores, so it shows little of
 * placement, but it can weigh each daemon.
 */
public record LocalTestbed(Path records) implements Testbed {
  private static final Pattern ADDRESS = Pattern.compile("0x(\\p{XDigit}{16})");
  private static final Pattern MAPPING = Pattern.compile("(?ms)^(\\p{XDigit}+)-.*?^Rss: +(\\d+)");

  @Override
  public Run measure(Pending run) throws IOException {
    var setup = new Setup("bench", Hadoop.named(run.trial().with().get("hadoop")));
    int count = run.trial().number("nodes", 3);
    int memoryMb = run.trial().number("node-mb", 1024);
    setup.nodes =
        IntStream.range(0, count)
            .mapToObj(i -> new Node("node" + i, "127.0.0." + (i + 2), memoryMb, memoryMb / 512))
            .toList();
    setup.withQueues("default=100").yarnSite.putAll(run.setup().yarnSite(count));
    setup.environment.put("CLASSPATH", Resources.FRUGAL_JAR.toString());
    setup.environment.put("SPARK_LOCAL_IP", "127.0.0.1");
    // Jobs of any user may come without a home.
    setup.file("hdfs-site").put("dfs.permissions.enabled", "false");
    try (Cluster cluster =
        Cluster.start(run.setup().nodes().agent() ? setup.withAgents() : setup)) {
      cluster.requireScheduler(run.setup().scheduler());
      cluster.jobs().prepare(run.trial(), Map.of("mapreduce.framework.name", "local"));
      Map<String, String> settings = sparkSettings(cluster);
      settings.putAll(run.setup().job());
      cluster.jobs().run(run.trial(), settings, Duration.ofHours(1));
      Execution timed = cluster.jobs().validate(run.trial());
      cluster.jobs().save(Records.emptied(records, run.id()));
      cluster.read("/cluster/scheduler");
      Map<String, Double> figures = timed.figures();
      weigh(cluster, List.of(cluster.resourceManager()), "RM", figures);
      weigh(
          cluster,
          setup.nodes.stream().map(it -> cluster.nodeManager(it.host())).toList(),
          "NM",
          figures);
      return run.taken(figures, List.of(), timed, null);
    }
  }

  /** Spark's JVMs need the options of all the others, to resolve the nodes' names. */
  private static Map<String, String> sparkSettings(Cluster cluster) throws IOException {
    Map<String, String> settings = Setup.packed("spark");
    String options = String.join(" ", cluster.files().javaOptions());
    for (String part : List.of("driver.default", "executor.default", "yarn.am.extra")) {
      settings.put("spark." + part + "JavaOptions", options);
    }
    return settings;
  }

  /** The medians of what is live in the heap, and of all that is resident outside it. */
  private static void weigh(
      Cluster cluster, List<Child> daemons, String kind, Map<String, Double> figures)
      throws IOException {
    var heaps = new double[daemons.size()];
    var others = new double[daemons.size()];
    for (int i = 0; i < daemons.size(); i++) {
      String pid = Long.toString(daemons.get(i).handle().pid());
      // A full collection, and then the C library gives back its free pages.
      String commands = "GC.class_histogram\nGC.heap_info\nSystem.trim_native_heap";
      Child jcmd =
          cluster.java("jcmd", List.of(), "--module=jdk.jcmd/sun.tools.jcmd.JCmd", pid, commands);
      cluster.finish(jcmd);
      String report = String.join("\n", jcmd.log());
      heaps[i] = Long.parseLong(report.replaceAll("(?s).*\nTotal +\\d+ +(\\d+).*", "$1")) / 1024.0;
      LongSummaryStatistics heap =
          ADDRESS.matcher(report).results().mapToLong(LocalTestbed::address).summaryStatistics();
      others[i] =
          MAPPING
              .matcher(Files.readString(Path.of("/proc", pid, "smaps")))
              .results()
              .filter(it -> address(it) < heap.getMin() || address(it) >= heap.getMax())
              .mapToLong(it -> Long.parseLong(it.group(2)))
              .sum();
    }
    figures.put(kind + " live heap KB", Series.Spread.of(heaps).median());
    figures.put(kind + " outside it KB", Series.Spread.of(others).median());
  }

  private static long address(MatchResult match) {
    return Long.parseUnsignedLong(match.group(1), 16);
  }
}
