package frugal.kit;

import frugal.kit.client.OwnTestbed;
import frugal.kit.compose.ComposeTestbed;
import frugal.kit.local.Demo;
import frugal.kit.local.LocalTestbed;
import frugal.kit.local.Soak;
import frugal.kit.replay.ReplayTestbed;
import frugal.kit.report.Comparison;
import frugal.kit.report.Report;
import frugal.kit.report.SvgTimeline;
import frugal.kit.report.TextTimeline;
import frugal.kit.results.Results;
import frugal.kit.results.Run;
import frugal.kit.results.Standings;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BiPredicate;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The kit's command line. */
@CommandLine.Command(
    name = "bench",
    description = "Runs jobs under stock schedulers and Frugal. See CONTRIBUTING.md.",
    subcommands = {Demo.class, Soak.class})
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT)
  boolean help;

  @Option(names = "--results", scope = ScopeType.INHERIT, description = "Default: bench-results.")
  Path folder = Path.of("bench-results");

  @Spec CommandSpec spec;

  public static void main(String[] arguments) {
    quietenHadoop();
    System.exit(command().execute(arguments));
  }

  /** In place of the cluster's own settings for logs, which may be on the class path. */
  public static void quietenHadoop() {
    System.setProperty("log4j.configuration", "frugal/kit/log4j.properties");
  }

  public static CommandLine command() {
    return new CommandLine(new Main()).setExecutionExceptionHandler(Main::explain);
  }

  private static int explain(Exception failure, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    if (failure instanceof KitException || failure instanceof IOException) {
      command.getErr().println(failure instanceof KitException ? failure.getMessage() : failure);
    } else if (!(failure instanceof CancellationException)) {
      throw failure;
    }
    return failure instanceof KitException.Usage ? 2 : 1;
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }

  private Benchmark benchmark() throws IOException {
    return new Benchmark(Catalog.shipped(), new Results(folder), this::open, out());
  }

  private Testbed open(String cluster) throws IOException {
    Path logs = folder.resolve("logs").resolve(Instant.now().toString().replaceAll(":|\\..*", ""));
    Path records = folder.resolve("records");
    return switch (cluster) {
      case "local" -> new LocalTestbed(records);
      case "replay" -> new ReplayTestbed(Processes.likeThisOne(logs), logs, records);
      case "own" -> new OwnTestbed(Processes.likeThisOne(logs));
      default -> new ComposeTestbed(cluster, Processes.likeThisOne(logs), logs, records);
    };
  }

  @CommandLine.Command(description = "Take the runs that the results folder lacks, then report.")
  void run(
      @Option(
              names = "--plan",
              paramLabel = "NAME",
              description = "From setups.yaml. Other options override it.")
          String plan,
      @Mixin Step asked)
      throws IOException {
    Benchmark benchmark = benchmark();
    int failures = 0;
    for (Step step :
        plan == null
            ? List.of(asked)
            : KitException.find("plan", plan, benchmark.catalog().plans())) {
      failures += benchmark.take(asked.over(step));
    }
    if (!benchmark.results().runs().isEmpty()) {
      report();
    }
    if (failures > 0) {
      throw new KitException(failures + " of the runs failed. The same command tries them again.");
    }
  }

  @CommandLine.Command(description = "Find best stock, and then hand-tuned stock, for each job.")
  void search(
      @Parameters(arity = "0..*", paramLabel = "SEARCH", description = "Only these.")
          List<String> only,
      @Mixin Step asked)
      throws IOException {
    Benchmark benchmark = benchmark();
    Step step = asked.over(asked);
    try (Testbed testbed = open(step.cluster)) {
      for (Trial trial : step.trials()) {
        for (String name : only == null ? benchmark.catalog().searches().keySet() : only) {
          String winner = new Search(benchmark, testbed, trial).run(name);
          out().printf("For %s, %s is %s%n", trial.title(), name, winner);
        }
      }
    }
    report();
  }

  @CommandLine.Command(description = "Print the table, and write it, the JSON and the pictures.")
  void report() throws IOException {
    Results results = Results.existing(folder);
    List<Run> pictured =
        Standings.of(results.runs()).stream().flatMap(it -> Report.pictured(it).stream()).toList();
    out().printf("%n%s%n%s%n", TextTimeline.draw(pictured), Report.write(results));
    out().println("The table, JSON and pictures are in " + folder);
  }

  @CommandLine.Command(description = "Show which containers ran where and when.")
  void timeline(
      @Parameters(arity = "1..*", paramLabel = "TEXT", description = "Part of a run's name.")
          List<String> parts,
      @Option(names = "--svg", paramLabel = "FILE", description = "Also draw them side by side.")
          Path svg)
      throws IOException {
    List<Run> runs = saved(parts, (run, part) -> run.hasTimeline() && run.id().contains(part));
    out().println(TextTimeline.draw(runs));
    if (svg != null) {
      Files.writeString(svg, SvgTimeline.draw(runs, new Results(folder).runs()));
    }
  }

  @CommandLine.Command(description = "Set runs aside, so that they are taken again.")
  void discard(
      @Parameters(arity = "1..*", paramLabel = "NAME", description = "A set-up, build or run.")
          List<String> names)
      throws IOException {
    var results = new Results(folder);
    for (Run run : saved(names, Run::isNamed)) {
      results.discard(run);
      out().println("Discarded " + run.id());
    }
    Report.write(results);
  }

  private List<Run> saved(List<String> names, BiPredicate<Run, String> matches) throws IOException {
    List<Run> all = Results.existing(folder).runs();
    List<Run> runs =
        names.stream()
            .flatMap(name -> all.stream().filter(run -> matches.test(run, name)))
            .distinct()
            .toList();
    if (runs.isEmpty()) {
      throw new KitException("No such run is among " + all.stream().map(Run::id).toList());
    }
    return runs;
  }

  @CommandLine.Command(description = "Compare two results folders.")
  void compare(
      @Parameters(paramLabel = "BEFORE") Path before, @Parameters(paramLabel = "AFTER") Path after)
      throws IOException {
    out()
        .println(Comparison.table(Results.existing(before).runs(), Results.existing(after).runs()));
  }
}
