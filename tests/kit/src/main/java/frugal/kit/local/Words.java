package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A text in HDFS for wordcount, and the counts that a correct run must give. */
final class Words {
  private static final int WORDS_PER_LINE = 10;
  private static final int VOCABULARY = 20_000;

  private final Hdfs hdfs;
  private final String name;
  private final Map<String, Long> counts = new TreeMap<>();

  /** Writes the text, in as many files as the job should have maps. */
  Words(Hdfs hdfs, String name, int files, int linesPerFile) throws IOException {
    this.hdfs = hdfs;
    this.name = name;
    var random = new Random(1);
    for (int file = 0; file < files; file++) {
      String text =
          Stream.generate(() -> line(random)).limit(linesPerFile).collect(Collectors.joining("\n"));
      hdfs.write(input() + "/" + file, text.getBytes(UTF_8));
    }
  }

  private String line(Random random) {
    // As in a real text, a few words are common and most are rare.
    var words =
        random
            .doubles(WORDS_PER_LINE)
            .mapToObj(share -> Integer.toString((int) Math.pow(VOCABULARY, share), 36))
            .toList();
    words.forEach(word -> counts.merge(word, 1L, Long::sum));
    return String.join(" ", words);
  }

  String input() {
    return "/" + name + "-text";
  }

  String output() {
    return "/" + name + "-counts";
  }

  /** Fails unless the job's output is exactly right, and says what was checked. */
  String check() throws IOException {
    compare(counts, new String(hdfs.readOutput(output()), UTF_8).lines().toList());
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    return "%,d words, %,d distinct; every count matches".formatted(total, counts.size());
  }

  static void compare(Map<String, Long> counts, List<String> output) {
    Set<String> missing = new TreeSet<>();
    counts.forEach((word, count) -> missing.add(word + "\t" + count));
    for (String line : output) {
      if (!missing.remove(line)) {
        throw new ClusterException("Wordcount wrote a wrong or repeated line: " + line);
      }
    }
    if (!missing.isEmpty()) {
      throw new ClusterException("Wordcount left out a line: " + missing.iterator().next());
    }
  }
}
