package frugal.bench.client;

import frugal.bench.results.BenchException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A job, its input, and a check of its output: a right one has the input's fingerprint. */
interface Workload {
  /** The most input that one generating task writes. */
  long BYTES_PER_GENERATOR = 1_000_000_000;

  static Workload named(String job) {
    return switch (job) {
      case "terasort" -> new Terasort();
      case "wordcount" -> new Wordcount();
      case "wordcount-remote" -> new RemoteWordcount();
      case "spark" -> new Spark(false);
      case "spark-skewed" -> new Spark(true);
      default -> throw new BenchException("There is no job '%s'.".formatted(job));
    };
  }

  /** Writes the input, and returns whether that succeeded. */
  boolean generate(Configuration conf, double scale, Path input) throws Exception;

  /** Runs the job, and returns whether it succeeded. */
  boolean run(Configuration conf, Path input, Path output) throws Exception;

  String fingerprintOfInput(FileSystem files, Path input) throws IOException;

  String fingerprintOfOutput(FileSystem files, Path output) throws IOException;

  static int generators(long bytes) {
    return Math.toIntExact(1 + bytes / BYTES_PER_GENERATOR);
  }

  /** A folder's data files, in the order of their partitions. */
  static List<Path> parts(FileSystem files, Path folder) throws IOException {
    return Arrays.stream(files.globStatus(new Path(folder, "part-*")))
        .map(FileStatus::getPath)
        .sorted()
        .toList();
  }
}
