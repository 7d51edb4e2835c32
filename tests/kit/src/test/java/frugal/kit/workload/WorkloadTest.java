package frugal.kit.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.KitException;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkloadTest {
  private static final String A = "a".repeat(100);
  private static final String B = "b".repeat(100);
  private static final String C = "c".repeat(100);

  @TempDir Path root;

  private final Hdfs files = new Hdfs(new RawLocalFileSystem());

  @BeforeEach
  void configure() throws IOException {
    files.system().initialize(root.toUri(), new Configuration());
  }

  @Test
  void sortedOutputMustHoldTheSameRowsInOrderAcrossFiles() throws IOException {
    String input = new Terasort(1).expected(files, folder(C + A + B));
    assertEquals(input, output("terasort", A + B, "", C));
    assertNotEquals(input, output("terasort", A + B));
    assertNotEquals(input, output("terasort", A + B + B));
    assertThrows(KitException.class, () -> output("terasort", A + C, B));
    assertThrows(KitException.class, () -> output("terasort", A + B + "c"));
  }

  @Test
  void everyWordMustBeCountedOnceAndRightly() throws IOException {
    String input = new Wordcount(1).expected(files, folder("to be \tor\n", "to\n"));
    assertEquals(input, output("wordcount", "to\t2\n", "be\t1\nor\t1\n"));
    assertNotEquals(input, output("wordcount", "to\t1\n", "be\t2\nor\t1\n"));
    assertThrows(KitException.class, () -> output("wordcount", "to\t2\n", "be\t1\nor\t1\nto\t2\n"));
  }

  @Test
  void onlyTheInputInOrderPassesForSorted() throws IOException {
    var terasort = new Terasort(1);
    String input = terasort.expected(files, folder(C + A + B));
    assertTrue(terasort.check(files, folder(A + B + C), input).startsWith("3 rows"));
    for (String wrong : List.of(A + C + B, A + B, A + B + B, A + B + C + C, "")) {
      assertThrows(KitException.class, () -> terasort.check(files, folder(wrong), input), wrong);
    }
  }

  @Test
  void teravalidateMustReportTheChecksumAndNoError() {
    String rows = "3 rows with checksum 1f";
    Terasort.requireAgreement(rows, "checksum\t1f\n");
    for (String wrong : List.of("checksum\t1f\nerror\tmisorder\n", "checksum\t1\n", "")) {
      assertThrows(KitException.class, () -> Terasort.requireAgreement(rows, wrong), wrong);
    }
  }

  @Test
  void eachWordMustAppearOnceWithItsCount() throws IOException {
    var wordcount = new Wordcount(1);
    String input = wordcount.expected(files, folder("a b a"));
    wordcount.check(files, folder("b\t1\na\t2"), input);
    for (String wrong : List.of("a\t2", "a\t3,b\t1", "a\t2,b\t1,b\t1", "a\t2,b\t1,c\t1")) {
      var output = folder(wrong.replace(',', '\n'));
      assertThrows(KitException.class, () -> wordcount.check(files, output, input), wrong);
    }
  }

  @Test
  void anOrderedWordcountMustListTheRarestWordFirst() throws IOException {
    String input = new TezWordcount(1).expected(files, folder("a b a"));
    assertEquals(input, output("tez-wordcount", "b\t1\na\t2\n"));
    assertThrows(KitException.class, () -> output("tez-wordcount", "a\t2\nb\t1\n"));
  }

  @Test
  void aJoinMustHoldEachCommonKeyOnce() throws IOException {
    var tables = foldersOf(Map.of("left", "0a\n0b\n0c\n", "right", "0d\n0c\n0b\n"));
    String input = new TezJoin(1).expected(files, tables);
    assertEquals(input, output("tez-join", "0c\n", "0b\n"));
    for (String wrong : List.of("0b", "0b\n0d", "0b\n0c\n0c")) {
      assertNotEquals(input, output("tez-join", wrong), wrong);
    }
  }

  @Test
  void aChainMustEndWithTheRanksOfItsFifthRound() throws IOException {
    // Both pages link to the second, so the first has 15% from the first round on.
    var chain = new Chain(1);
    String input = chain.expected(files, folder("0 1000000 1\n1 1000000 1\n"));
    chain.check(files, foldersOf(Map.of("round-5", "1 1850000 1\n0 150000 1\n")), input);
    for (String wrong : List.of("1 1850000 1", "0 1000000 1\n1 1000000 1")) {
      var output = foldersOf(Map.of("round-5", wrong));
      assertThrows(KitException.class, () -> chain.check(files, output, input), wrong);
    }
  }

  @Test
  void queriesMustGiveTheReferenceAnswersInOrder() throws IOException {
    var tables = foldersOf(Map.of("answers", "A|1.50\nB|2.25\n"));
    String input = new Tpch(1, DeployMode.CLIENT).expected(files, tables);
    assertEquals(input, output("spark-tpch-cluster", "A|1.50\nB|2.25\n"));
    for (String wrong : List.of("A|1.50", "B|2.25\nA|1.50", "A|1.50\nB|2.26")) {
      assertNotEquals(input, output("spark-tpch-cluster", wrong), wrong);
    }
  }

  @Test
  void eachUsersJobMustBeRight() throws IOException {
    var jobs = Mix.ofMapReduce(1);
    String input = jobs.expected(files, ofTwoUsers(B + A, "a a", "b"));
    jobs.check(files, ofTwoUsers(A + B, "a\t2", "b\t1"), input);
    var swapped = ofTwoUsers(A + B, "b\t1", "a\t2");
    assertThrows(KitException.class, () -> jobs.check(files, swapped, input));
  }

  private org.apache.hadoop.fs.Path ofTwoUsers(String rows, String alices, String bobs)
      throws IOException {
    return foldersOf(
        Map.of("alice-terasort", rows, "alice-wordcount", alices, "bob-wordcount", bobs));
  }

  /** A folder of folders with these names, each of one part. */
  private org.apache.hadoop.fs.Path foldersOf(Map<String, String> parts) throws IOException {
    var parent = folder();
    for (var part : parts.entrySet()) {
      files.write(
          new org.apache.hadoop.fs.Path(parent, part.getKey() + "/part-0"),
          part.getValue().getBytes(UTF_8));
    }
    return parent;
  }

  private String output(String job, String... parts) throws IOException {
    return Workload.all().get(job).apply(1).found(files, folder(parts));
  }

  private org.apache.hadoop.fs.Path folder(String... parts) throws IOException {
    Path folder = Files.createTempDirectory(root, "");
    for (int i = 0; i < parts.length; i++) {
      Files.writeString(folder.resolve("part-" + i), parts[i]);
    }
    return new org.apache.hadoop.fs.Path(folder.toUri());
  }
}
