package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The job hook on real daemons. {@link SameOutputs} has the longer list of jobs. */
class TuningTest {
  @Test
  void wordcountGetsFewerSplitsAndGivesTheSameCounts() throws IOException {
    try (var comparison = Comparison.start()) {
      var words = new Words(comparison.cluster().hdfs(), "words", 1, 130_000);
      String changes = comparison.runExample("wordcount " + words.input() + " OUT");
      assertTrue(changes.contains("splits became") && changes.contains("UseSerialGC"), changes);
    }
  }
}
