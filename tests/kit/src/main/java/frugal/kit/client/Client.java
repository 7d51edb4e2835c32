package frugal.bench.client;

import frugal.bench.results.Execution;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.util.Map;

/** All that the benchmark asks of Hadoop. It is served by a process beside the cluster. */
public interface Client {
  /** The setting that names the slowest workers to a job that puts its input there. */
  String SLOWEST = "frugal.bench.slowest";

  /** Whether HDFS can be written, and has heard from this many DataNodes. */
  boolean hasDataNodes(int count) throws IOException;

  /** Whether this many NodeManagers are running. */
  boolean hasNodeManagers(int count) throws IOException;

  /** Writes the trial's input, unless an earlier benchmark left it there. */
  void generate(Trial trial, Map<String, String> settings) throws IOException;

  /** Reads the whole of that input. */
  void readInput(Trial trial) throws IOException;

  /** Runs the job to its end, or kills it at the limit. */
  void run(Trial trial, Map<String, String> settings, long limitMinutes) throws IOException;

  /** Checks the last job's output, and tells how that job went. */
  Execution validate(Trial trial) throws IOException;
}
