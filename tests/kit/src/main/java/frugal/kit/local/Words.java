package frugal.kit.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.kit.client.Hdfs;
import frugal.kit.workload.Wordcount;
import java.io.IOException;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** A small text in HDFS, in as many files as a wordcount of it should have maps. */
public record Words(Hdfs hdfs, String input, String output) {
  private static final int WORDS_PER_LINE = 10;
  private static final int VOCABULARY = 20_000;

  public static Words write(Hdfs hdfs, String name, int files, int linesPerFile)
      throws IOException {
    var words = new Words(hdfs, "/" + name + "-text", "/" + name + "-counts");
    var random = new Random(1);
    for (int file = 0; file < files; file++) {
      String text =
          Stream.generate(() -> line(random)).limit(linesPerFile).collect(Collectors.joining("\n"));
      hdfs.write(new Path(words.input, "part-" + file), text.getBytes(UTF_8));
    }
    return words;
  }

  /** As in a real text, a few words are common and most are rare. */
  private static String line(Random random) {
    return random
        .doubles(WORDS_PER_LINE)
        .mapToObj(share -> Integer.toString((int) Math.pow(VOCABULARY, share), 36))
        .collect(Collectors.joining(" "));
  }

  /** Fails unless the job's output is exactly right, and says what was checked. */
  public String check() throws IOException {
    var wordcount = new Wordcount(1);
    return wordcount.check(hdfs, new Path(output), wordcount.expected(hdfs, new Path(input)));
  }
}
