package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The checks behind the demo's last lines can fail. */
class OutputChecksTest {
  private static final Rows INPUT = rows("cab");
  private static final String VALID = "checksum\t%x\n".formatted(INPUT.checksum());

  /** A row for each letter. */
  private static Rows rows(String letters) {
    return Rows.of(letters.replaceAll("[a-z]", "$0".repeat(100)).getBytes(UTF_8));
  }

  @Test
  void onlyTheInputInOrderPassesForSorted() {
    assertTrue(Rows.check(3, INPUT, rows("abc"), VALID).startsWith("3 rows in order"));
    for (String wrong : List.of("acb", "ab", "abb", "abcc", "")) {
      assertThrows(ClusterException.class, () -> Rows.check(3, INPUT, rows(wrong), VALID), wrong);
    }
  }

  @Test
  void teravalidateMustReportTheChecksumAndNoError() {
    for (String wrong : List.of(VALID + "error\tmisorder\n", "checksum\t1\n", "")) {
      assertThrows(ClusterException.class, () -> Rows.check(3, INPUT, rows("abc"), wrong), wrong);
    }
  }

  @Test
  void eachWordMustAppearOnceWithItsCount() {
    Map<String, Long> counts = Map.of("a", 2L, "b", 1L);
    Words.compare(counts, List.of("b\t1", "a\t2"));
    for (String wrong : List.of("a\t2", "a\t3,b\t1", "a\t2,b\t1,b\t1", "a\t2,b\t1,c\t1")) {
      List<String> lines = List.of(wrong.split(",", -1));
      assertThrows(ClusterException.class, () -> Words.compare(counts, lines), wrong);
    }
  }
}
