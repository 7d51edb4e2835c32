package frugal.replay.throughput;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import frugal.replay.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs the trials in turn, each in a new JVM, and reports on them. */
@Command(
    name = "throughput",
    description = "Measures a ResourceManager under load, by scheduler.",
    showDefaultValues = true,
    sortOptions = false)
public final class Throughput implements Callable<Integer> {
  /** One scheduler's trials, each with its figures by name. */
  record Row(String name, Contender setup, List<Map<String, Long>> runs) {
    /** The median of a figure, and its range if there are several trials. */
    String summary(String figure) {
      long[] all = runs.stream().mapToLong(run -> run.get(figure)).sorted().toArray();
      long median = (all[(all.length - 1) / 2] + all[all.length / 2]) / 2;
      String format = all.length == 1 ? "%,d" : "%,d (%,d to %,d)";
      return String.format(Locale.ROOT, format, median, all[0], all[all.length - 1]);
    }
  }

  record Report(
      String hadoop, String java, int cores, List<String> jvm, Load load, List<Row> schedulers) {}

  private static final ObjectMapper JSON = new ObjectMapper();

  @Parameters(paramLabel = "SCHEDULER", description = "Short names, or class names.")
  List<String> names = List.copyOf(Contender.named().keySet());

  @Mixin Load load;

  @Option(names = "--runs", paramLabel = "N", description = "Trials of each scheduler.")
  int runs = 3;

  @Option(names = "--out", paramLabel = "DIR", description = "For the JSON report and the logs.")
  Path out = Path.of("target", "throughput");

  @Option(names = "--profile", description = "Keep a flight recording of each trial.")
  boolean profile;

  @Option(names = "--help", usageHelp = true, description = "Show this text.")
  boolean help;

  @Spec CommandSpec spec;

  public static void main(String[] arguments) {
    System.exit(command().execute(arguments));
  }

  static CommandLine command() {
    return new CommandLine(new Throughput())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              command.getErr().println(failure);
              return 1;
            });
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkArguments();
    Files.createDirectories(out);
    List<Row> rows =
        names.stream().map(name -> new Row(name, Contender.of(name), new ArrayList<>())).toList();
    for (int run = 1; run <= runs; run++) {
      for (Row row : rows) {
        Map<String, Long> figures = trial(row.name, out.resolve(row.name + "-" + run).toString());
        row.runs.add(figures);
        spec.commandLine().getErr().printf("run %d of %d, %s: %s%n", run, runs, row.name, figures);
      }
    }
    report(rows);
    return 0;
  }

  private void checkArguments() {
    require(load.nodes >= 2 && load.nodes <= 64_000, "--nodes must be from 2 to 64000");
    require(load.apps >= 2 && load.admitsAll(), "--apps must be from 2 to 0.8 times --nodes");
    require(runs > 0 && load.measureSeconds > 0, "--runs and --measure must be above 0");
    require(load.warmUpSeconds >= 0, "--warm-up must not be negative");
    for (String name : names) {
      String scheduler = Contender.of(name).scheduler();
      require(
          ClassLoader.getSystemResource(scheduler.replace('.', '/') + ".class") != null,
          "No class " + scheduler + " is on the class path");
    }
  }

  private void require(boolean holds, String message) {
    if (!holds) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }

  private Map<String, Long> trial(String name, String stem)
      throws IOException, InterruptedException {
    Path result = Path.of(stem + ".json");
    List<String> flags = new ArrayList<>(load.jvmFlags());
    if (profile) {
      flags.add("-XX:StartFlightRecording=settings=profile,filename=" + stem + ".jfr");
    }
    List<String> arguments = new ArrayList<>(List.of(name, result.toString()));
    arguments.addAll(load.arguments());
    Jvm.run(flags, Trial.class, arguments, Path.of(stem + ".log"));
    return JSON.readValue(result.toFile(), new TypeReference<>() {});
  }

  private void report(List<Row> rows) throws IOException {
    Path file = out.resolve("throughput.json");
    int cores = Runtime.getRuntime().availableProcessors();
    String java = Runtime.version().toString();
    Report report =
        new Report(YarnVersionInfo.getVersion(), java, cores, load.jvmFlags(), load, rows);
    JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), report);

    var text = spec.commandLine().getOut();
    Set<String> figures = rows.get(0).runs.get(0).keySet();
    text.printf("%n%,d nodes, %,d applications%n%n", load.nodes, load.apps);
    text.println("| Scheduler | " + String.join(" | ", figures) + " |");
    text.println("|---|" + "--:|".repeat(figures.size()));
    for (Row row : rows) {
      List<String> cells = figures.stream().map(row::summary).toList();
      text.println("| " + row.name + " | " + String.join(" | ", cells) + " |");
    }
    text.printf("%nThe heartbeat interval was %,d ms. Details: %s%n", load.heartbeatMs(), file);
  }
}
