package frugal.kit.workload;

import frugal.kit.KitException;
import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.util.Map;
import java.util.function.DoubleFunction;
import org.apache.hadoop.fs.Path;

/** Some jobs, of any users and frameworks, with their input and a check of their output. */
public interface Workload {
  /** Each by its name, for a scale. */
  static Map<String, DoubleFunction<Workload>> all() {
    return Map.ofEntries(
        Map.entry("terasort", Terasort::new),
        Map.entry("wordcount", Wordcount::new),
        Map.entry("wordcount-remote", RemoteWordcount::new),
        Map.entry("streaming", StreamingWordcount::new),
        Map.entry("chain", Chain::new),
        Map.entry("two-users", Mix::ofMapReduce),
        Map.entry("mix-a", Mix::withSparkBehind),
        Map.entry("mix-b", Mix::withSparkAhead),
        Map.entry("tez-wordcount", TezWordcount::new),
        Map.entry("tez-join", TezJoin::new),
        Map.entry("spark-tpch-client", scale -> new Tpch(scale, DeployMode.CLIENT)),
        Map.entry("spark-tpch-cluster", scale -> new Tpch(scale, DeployMode.CLUSTER)),
        Map.entry("spark-sort-client", scale -> new SparkSort(scale, DeployMode.CLIENT)),
        Map.entry("spark-sort-cluster", scale -> new SparkSort(scale, DeployMode.CLUSTER)),
        Map.entry("pyspark-client", scale -> new PySparkWordcount(scale, DeployMode.CLIENT)),
        Map.entry("pyspark-cluster", scale -> new PySparkWordcount(scale, DeployMode.CLUSTER)),
        Map.entry("spark", scale -> new Spark(scale, false)),
        Map.entry("spark-skewed", scale -> new Spark(scale, true)));
  }

  static Workload of(Trial trial) {
    return KitException.find("job", trial.job(), all()).apply(trial.scale());
  }

  /** Writes the input. This is not timed, and is done once. */
  void generate(Client client, Path input) throws IOException;

  /** Runs the jobs, and returns when all have ended. */
  void run(Client client, Path input, Path output) throws IOException;

  /** The fingerprint of a right output, worked out from the input without the framework. */
  String expected(Hdfs files, Path input) throws IOException;

  /** The fingerprint of an output. */
  String found(Hdfs files, Path output) throws IOException;

  /** Fails unless an output has the expected fingerprint, and returns that. */
  default String check(Hdfs files, Path output, String expected) throws IOException {
    String found = found(files, output);
    if (!found.equals(expected)) {
      throw new KitException("The output is wrong: it has %s, not %s.".formatted(found, expected));
    }
    return found;
  }

  /** The number of tasks that write an input: one for each GB. */
  static long generators(long bytes) {
    return 1 + bytes / 1_000_000_000;
  }

  /** Four reducers up to scale 1. Beyond it, they grow in number and in size alike. */
  static Client withReducers(Client client, double scale) {
    return client.withDefault(
        "mapreduce.job.reduces", Math.max(4, Math.round(4 * Math.sqrt(scale))));
  }
}
