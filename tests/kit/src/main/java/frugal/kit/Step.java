package frugal.kit;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import frugal.kit.results.Trial;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** What to run on one cluster: a step of a plan, or a command line. Null leaves a choice open. */
@JsonAutoDetect(fieldVisibility = Visibility.ANY)
final class Step {
  @Option(
      names = "--cluster",
      description = "five (the default) or another file in docker/, local, replay or own.")
  String cluster;

  @Option(names = "--setups", split = ",", description = "From setups.yaml, each with any knobs.")
  List<String> setups;

  @Option(names = "--jobs", split = ",", description = "Workloads (default: terasort,wordcount).")
  List<String> jobs;

  @Option(names = "--scale", description = "1 (the default) is 248 MB to sort and 191 MB to count.")
  Double scale;

  @Option(names = "--rounds", description = "Runs to have of each set-up and job (default: 1).")
  Integer rounds;

  @Option(names = "--with", paramLabel = "KEY=VALUE", description = "For local and replay.")
  Map<String, String> with = new TreeMap<>();

  /** This step, with what it leaves open taken from another, or else from the defaults. */
  Step over(Step other) {
    var step = new Step();
    step.cluster = first(cluster, other.cluster, "five");
    step.setups = first(setups, other.setups, List.of("default-stock", "best-stock", "frugal"));
    step.jobs = first(jobs, other.jobs, List.of("terasort", "wordcount"));
    step.scale = first(scale, other.scale, 1.0);
    step.rounds = first(rounds, other.rounds, 1);
    step.with.putAll(other.with);
    step.with.putAll(with);
    if (!Double.isFinite(step.scale) || step.scale < 0.001 || step.rounds < 1) {
      throw new KitException.Usage("The scale is at least 0.001, and the rounds at least 1.");
    }
    if (step.cluster.equals("own")) {
      if (setups != null) {
        throw new KitException.Usage("Your own cluster runs as it is, so it takes no --setups.");
      }
      step.setups = List.of("as-configured");
    }
    return step;
  }

  private static <T> T first(T own, T other, T otherwise) {
    return own != null ? own : requireNonNullElse(other, otherwise);
  }

  List<Trial> trials() {
    return jobs.stream().distinct().map(job -> new Trial(cluster, job, scale, with)).toList();
  }
}
