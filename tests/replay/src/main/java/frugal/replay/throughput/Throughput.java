package frugal.replay.throughput;

import com.fasterxml.jackson.databind.ObjectMapper;
import frugal.replay.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    description = "Counts the containers a second that a ResourceManager grants, by scheduler.",
    showDefaultValues = true,
    sortOptions = false)
public final class Throughput implements Callable<Integer> {
  /** One scheduler's trials. The figures are containers a second. */
  record Row(
      String name, Contender setup, long median, long least, long most, List<Trial.Result> runs) {
    static Row of(String name, List<Trial.Result> runs) {
      long[] rates = runs.stream().mapToLong(Trial.Result::containersPerSecond).sorted().toArray();
      long median = (rates[(rates.length - 1) / 2] + rates[rates.length / 2]) / 2;
      return new Row(name, Contender.of(name), median, rates[0], rates[rates.length - 1], runs);
    }

    long longestSilenceMs() {
      return runs.stream().mapToLong(Trial.Result::longestSilenceMs).max().orElseThrow();
    }
  }

  record Report(
      String hadoop, String java, int cores, List<String> jvm, Load load, List<Row> schedulers) {}

  private static final List<String> JVM_FLAGS = List.of("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC");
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
    Map<String, List<Trial.Result>> results = new LinkedHashMap<>();
    for (int run = 1; run <= runs; run++) {
      for (String name : names) {
        Trial.Result result = trial(name, out.resolve(name + "-" + run).toString());
        results.computeIfAbsent(name, key -> new ArrayList<>()).add(result);
        spec.commandLine()
            .getErr()
            .printf("run %d of %d, %s: %,d%n", run, runs, name, result.containersPerSecond());
      }
    }
    report(results.entrySet().stream().map(it -> Row.of(it.getKey(), it.getValue())).toList());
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

  private Trial.Result trial(String name, String stem) throws IOException, InterruptedException {
    Path result = Path.of(stem + ".json");
    List<String> flags = new ArrayList<>(JVM_FLAGS);
    if (profile) {
      flags.add("-XX:StartFlightRecording=settings=profile,filename=" + stem + ".jfr");
    }
    List<String> arguments = new ArrayList<>(List.of(name, result.toString()));
    arguments.addAll(load.arguments());
    Jvm.run(flags, Trial.class, arguments, Path.of(stem + ".log"));
    return JSON.readValue(result.toFile(), Trial.Result.class);
  }

  private void report(List<Row> rows) throws IOException {
    Path file = out.resolve("throughput.json");
    int cores = Runtime.getRuntime().availableProcessors();
    String java = Runtime.version().toString();
    Report report = new Report(YarnVersionInfo.getVersion(), java, cores, JVM_FLAGS, load, rows);
    JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), report);

    var text = spec.commandLine().getOut();
    text.printf("%nContainers a second: %,d nodes, %,d applications%n%n", load.nodes, load.apps);
    text.println("| Scheduler        |  Median |   Least |    Most | Longest node silence |");
    text.println("|------------------|--------:|--------:|--------:|---------------------:|");
    for (Row row : rows) {
      text.printf(
          "| %-16s | %,7d | %,7d | %,7d | %,17d ms |%n",
          row.name, row.median, row.least, row.most, row.longestSilenceMs());
    }
    text.printf("%nThe heartbeat interval was %,d ms. Details: %s%n", load.heartbeatMs(), file);
  }
}
