package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hadoop's example jobs, untuned and tuned. It takes too long for every build. */
class SameOutputs {
  private static final String AS_TEXT =
      " -inFormat org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat"
          + " -outFormat org.apache.hadoop.mapreduce.lib.output.TextOutputFormat"
          + " -outKey org.apache.hadoop.io.Text";
  private static final String PAIRS = AS_TEXT + " -outValue org.apache.hadoop.io.Text /pairs OUT";

  private static Comparison comparison;

  @BeforeAll
  static void startClusterAndWriteInput() throws IOException {
    comparison = Comparison.start();
    Hdfs hdfs = comparison.cluster().hdfs();
    var random = new Random(1);
    byte[] pairs = lines(300_000, row -> random.nextInt(9000) + "\t" + random.nextInt());
    hdfs.write("/pairs/all", pairs);
    hdfs.write("/left/a", lines(5000, row -> "%06d\tleft".formatted(2 * row)));
    hdfs.write("/right/a", lines(5000, row -> "%06d\tright".formatted(3 * row)));
    for (int file = 0; file < 12; file++) {
      hdfs.write("/tiny/" + file, lines(3, row -> "word" + random.nextInt(9)));
    }
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(packed)) {
      gzip.write(pairs);
    }
    hdfs.write("/packed/all.gz", packed.toByteArray());
    comparison.cluster().runExample("teragen", "-Dmapreduce.job.maps=1", "50000", "/rows");
  }

  private static byte[] lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count)
        .mapToObj(line)
        .collect(Collectors.joining("\n"))
        .getBytes(UTF_8);
  }

  @AfterAll
  static void stopCluster() {
    if (comparison != null) {
      comparison.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "true, sort -r 2" + PAIRS,
    "false, sort -r 0" + PAIRS,
    "true, terasort -Dmapreduce.job.reduces=2 /rows OUT",
    "false, grep /pairs OUT 12[0-9]4",
    "false, join -r 1" + AS_TEXT + " -joinOp inner /left /right OUT",
    "true, secondarysort /pairs OUT",
    "false, wordcount /packed OUT",
    "false, wordcount /tiny OUT"
  })
  void anExampleWritesTheSame(boolean getsOtherSplits, String command) throws IOException {
    String changes = comparison.runExample(command);
    assertEquals(getsOtherSplits, changes.contains("splits became"), changes);
  }

  @Test
  void aJobThatFillsItsHeapStillSucceeds() throws IOException {
    comparison.run(Probe.JAR, HungryWordCount.class.getName() + " /left OUT");
  }
}
