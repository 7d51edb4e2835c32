package frugal.bench;

import frugal.bench.Step.Pending;
import frugal.bench.results.Run;
import frugal.bench.results.Trial;
import java.io.Closeable;
import java.io.IOException;

/** Somewhere to take runs. */
interface Cluster extends Closeable {
  /** Writes the trial's input, unless it is there. */
  void prepare(Trial trial) throws IOException;

  /** Takes one run, and validates its output. */
  Run measure(Pending run) throws IOException;
}
