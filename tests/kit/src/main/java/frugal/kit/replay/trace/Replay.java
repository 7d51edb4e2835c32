package frugal.replay.trace;

import frugal.replay.Jvm;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.codec.digest.DigestUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Replays workloads under each scheduler in turn, and compares them. */
@Command(
    name = "replay",
    description = "Replays workloads through a real ResourceManager, under several schedulers.",
    showDefaultValues = true,
    sortOptions = false)
public final class Replay implements Callable<Integer> {
  /** The optimising compiler would take a core from the first minutes. */
  private static final List<String> JVM_FLAGS =
      List.of("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-XX:TieredStopAtLevel=1");

  @Parameters(
      arity = "1..*",
      paramLabel = "WORKLOAD",
      description = "From frugal simulate --export.")
  List<Path> files = List.of();

  @Option(
      names = "--schedulers",
      split = ",",
      paramLabel = "NAME",
      description = "The first is compared with the others.")
  List<String> names = List.of("frugal", "capacity", "capacity-tuned", "fair-tuned", "fifo");

  @Option(names = "--speedup", paramLabel = "N", description = "Cluster seconds in one second.")
  int speedup = 50;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "For results and logs. A trial that is there is not run again.")
  Path out = Path.of("target", "replay");

  @Option(names = "--one-jvm", description = "Run all trials in one JVM, to search many settings.")
  boolean oneJvm;

  @Option(names = "--help", usageHelp = true, description = "Show this text.")
  boolean help;

  @Spec CommandSpec spec;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Replay())
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  command.getErr().println(failure);
                  return 1;
                })
            .execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (speedup < 1 || names.stream().anyMatch(name -> Scheduler.of(name) == null)) {
      throw new ParameterException(
          spec.commandLine(),
          "The speed-up is at least 1, and a scheduler is frugal-no-METHOD or one of "
              + Scheduler.named().keySet()
              + ", perhaps followed by :delay=N, :batch=N, :slots=N and :floor=SPEED");
    }
    Files.createDirectories(out);
    runMissingTrials();
    PrintWriter text = spec.commandLine().getOut();
    Map<String, List<Figures>> all = new LinkedHashMap<>();
    for (Path file : files) {
      Workload workload = Workload.read(file);
      Map<String, Trial.Result> results = new LinkedHashMap<>();
      for (String name : names) {
        results.put(name, Workload.JSON.readValue(result(file, name).toFile(), Trial.Result.class));
      }
      text.printf("%n%s%n%n%s", file.getFileName(), Figures.HEADING);
      results.forEach(
          (name, result) -> {
            Figures figures = Figures.of(workload, result, results.get(names.get(0)));
            all.computeIfAbsent(name, key -> new ArrayList<>()).add(figures);
            text.print(figures.row(name));
          });
      text.flush();
    }
    if (files.size() > 1) {
      text.printf("%nGeometric mean%n%n%s", Figures.HEADING);
      all.forEach((name, each) -> text.print(Figures.geometricMean(each).row(name)));
    }
    text.printf(
        "%nTimes are in cluster seconds. The worst cases are the most by which one user's mean,%n");
    text.printf("and one job's time, was longer under %s, as a factor.%n", names.get(0));
    return 0;
  }

  private void runMissingTrials() throws IOException, InterruptedException {
    Map<Path, List<String>> argumentsByLog = new LinkedHashMap<>();
    for (Path file : files) {
      for (String name : names) {
        Path result = result(file, name);
        if (!Files.exists(result)) {
          Path log = oneJvm ? out.resolve("trials.log") : Path.of(result + ".log");
          argumentsByLog
              .computeIfAbsent(log, key -> new ArrayList<>(List.of(String.valueOf(speedup))))
              .addAll(List.of(file.toString(), name, result.toString()));
        }
      }
    }
    for (Map.Entry<Path, List<String>> jvm : argumentsByLog.entrySet()) {
      spec.commandLine().getErr().println("Writing " + jvm.getKey());
      Jvm.run(JVM_FLAGS, Trial.class, jvm.getValue(), jvm.getKey());
    }
  }

  private Path result(Path file, String name) throws IOException {
    String workload = DigestUtils.sha256Hex(Files.readAllBytes(file)).substring(0, 8);
    return out.resolve("%s-%s-x%d.json".formatted(workload, name, speedup));
  }
}
