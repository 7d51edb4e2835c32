package frugal.kit;

import frugal.kit.results.Run;
import frugal.kit.workload.Workload;
import java.io.Closeable;
import java.io.IOException;

/** A kind of cluster, as the benchmark sees it. */
public interface Testbed extends Closeable {
  /** Refuses a run that could not be taken, before any is. */
  default void check(Pending run) {
    Workload.of(run.trial());
  }

  /** Takes one run, with its input written first if need be, and validates its output. */
  Run measure(Pending run) throws IOException;

  @Override
  default void close() throws IOException {}
}
