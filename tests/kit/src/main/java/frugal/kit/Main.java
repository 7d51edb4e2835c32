package frugal.bench;

import frugal.bench.report.Comparison;
import frugal.bench.report.Report;
import frugal.bench.report.SvgTimeline;
import frugal.bench.report.TextTimeline;
import frugal.bench.results.BenchException;
import frugal.bench.results.Results;
import frugal.bench.results.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The benchmark's command line. */
@CommandLine.Command(
    name = "docker/benchmark",
    description = "Times Terasort and wordcount under stock schedulers and Frugal.",
    scope = ScopeType.INHERIT)
public final class Main {
  private final Path docker = Path.of(System.getProperty("frugal.docker", "docker"));

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--results",
      paramLabel = "FOLDER",
      scope = ScopeType.INHERIT,
      description = "Where runs are kept (default: bench-results).")
  Path folder = Path.of("bench-results");

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Main()).setExecutionExceptionHandler(Main::explain).execute(args));
  }

  private static int explain(Exception failure, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    if (!(failure instanceof BenchException || failure instanceof IOException)) {
      throw failure;
    }
    command.getErr().println(failure instanceof BenchException ? failure.getMessage() : failure);
    return 1;
  }

  @CommandLine.Command(description = "Take the runs that the results folder lacks, then report.")
  int run(
      @Option(
              names = "--plan",
              paramLabel = "NAME",
              description =
                  "From docker/setups.yaml, such as quick or full; the other options override it.")
          String plan,
      @Option(
              names = "--cluster",
              paramLabel = "NAME",
              description =
                  "five (the default), equal, thirteen, unsized, or own for HADOOP_CONF_DIR.")
          String cluster,
      @Option(
              names = "--setups",
              split = ",",
              paramLabel = "NAME",
              description = "From docker/setups.yaml, or best-native, or candidates.")
          List<String> setups,
      @Option(
              names = "--jobs",
              split = ",",
              paramLabel = "NAME",
              description =
                  "terasort and wordcount (the default), wordcount-remote, spark or spark-skewed.")
          List<String> jobs,
      @Option(
              names = "--scale",
              paramLabel = "N",
              description = "Input size: 1 (the default) is 248 MB to sort and 191 MB to count.")
          Double scale,
      @Option(
              names = "--rounds",
              paramLabel = "N",
              description = "Runs to have of each set-up and job (default: 1).")
          Integer rounds)
      throws IOException {
    if (OwnCluster.NAME.equals(cluster) && setups != null) {
      throw new BenchException(
          "Your own cluster runs as it is configured, so it takes no --setups.");
    }
    var asked = new Step(cluster, setups, jobs, scale, rounds);
    Catalog catalog = Catalog.read(docker.resolve("setups.yaml"));
    var results = new Results(folder);
    var benchmark = new Benchmark(catalog, results, name -> open(name, results), System.out);
    int failures = 0;
    for (Step step : plan == null ? List.of(asked) : catalog.plan(plan)) {
      failures += benchmark.take(asked.over(step));
    }
    if (!results.runs().isEmpty()) {
      report();
    }
    if (failures > 0) {
      throw new BenchException(
          failures + " of the runs failed. The same command tries them again.");
    }
    return 0;
  }

  private Cluster open(String name, Results results) throws IOException {
    return name.equals(OwnCluster.NAME)
        ? new OwnCluster(results)
        : new ComposeCluster(docker, name, results);
  }

  @CommandLine.Command(description = "Print the table, and write it, the JSON and the pictures.")
  void report() throws IOException {
    System.out.printf(
        "%n%s%nThe table, JSON and pictures are in %s%n",
        Report.write(Results.existing(folder)), folder);
  }

  @CommandLine.Command(description = "Show which containers ran where and when.")
  void timeline(
      @Parameters(
              arity = "1..*",
              paramLabel = "TEXT",
              description = "Every run whose name contains one of these.")
          List<String> parts,
      @Option(names = "--svg", paramLabel = "FILE", description = "Also draw them side by side.")
          Path svg)
      throws IOException {
    List<Run> all = Results.existing(folder).runs();
    List<Run> runs =
        parts.stream()
            .flatMap(part -> all.stream().filter(run -> run.id().contains(part)))
            .distinct()
            .toList();
    if (runs.isEmpty()) {
      throw new BenchException(
          "No run has such a name. There are: " + all.stream().map(Run::id).toList());
    }
    runs.forEach(run -> System.out.println(TextTimeline.draw(run)));
    System.out.println(TextTimeline.KEY);
    if (svg != null) {
      Files.writeString(svg, SvgTimeline.draw(runs, all));
    }
  }

  @CommandLine.Command(
      description = "Set aside the runs of some set-ups, so that they are taken again.")
  void discard(
      @Parameters(
              arity = "1..*",
              paramLabel = "NAME",
              description = "A set-up, a build or a single run.")
          List<String> names)
      throws IOException {
    Results results = Results.existing(folder);
    List<Run> runs =
        results.runs().stream()
            .filter(
                run ->
                    names.stream()
                        .anyMatch(
                            name ->
                                name.equals(run.setup().name())
                                    || name.equals(run.build())
                                    || name.equals(run.id())))
            .toList();
    if (runs.isEmpty()) {
      throw new BenchException("No run has a set-up, build or name among " + names + ".");
    }
    for (Run run : runs) {
      results.discard(run);
      System.out.println("Discarded " + run.id());
    }
    Report.write(results);
  }

  @CommandLine.Command(description = "Compare two results folders.")
  void compare(
      @Parameters(paramLabel = "BEFORE") Path before, @Parameters(paramLabel = "AFTER") Path after)
      throws IOException {
    System.out.print(
        Comparison.table(Results.existing(before).runs(), Results.existing(after).runs()));
  }
}
