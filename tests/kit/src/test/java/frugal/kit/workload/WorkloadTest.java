package frugal.bench.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import frugal.bench.results.BenchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkloadTest {
  private static final String A = "a".repeat(100);
  private static final String B = "b".repeat(100);
  private static final String C = "c".repeat(100);

  @TempDir Path root;

  private final FileSystem files = new RawLocalFileSystem();

  @BeforeEach
  void configure() throws IOException {
    files.initialize(root.toUri(), new Configuration());
  }

  @Test
  void sortedOutputMustHoldTheSameRowsInOrderAcrossFiles() throws IOException {
    String input = new Terasort().fingerprintOfInput(files, folder(C + A + B));
    assertEquals(input, output("terasort", A + B, "", C));
    assertNotEquals(input, output("terasort", A + B));
    assertNotEquals(input, output("terasort", A + B + B));
    assertThrows(BenchException.class, () -> output("terasort", A + C, B));
    assertThrows(BenchException.class, () -> output("terasort", A + B + "c"));
  }

  @Test
  void everyWordMustBeCountedOnceAndRightly() throws IOException {
    String input = new Wordcount().fingerprintOfInput(files, folder("to be \tor\n", "to\n"));
    assertEquals(input, output("wordcount", "to\t2\n", "be\t1\nor\t1\n"));
    assertNotEquals(input, output("wordcount", "to\t1\n", "be\t2\nor\t1\n"));
    assertThrows(
        BenchException.class, () -> output("wordcount", "to\t2\n", "be\t1\nor\t1\nto\t2\n"));
  }

  private String output(String job, String... parts) throws IOException {
    return Workload.named(job).fingerprintOfOutput(files, folder(parts));
  }

  private org.apache.hadoop.fs.Path folder(String... parts) throws IOException {
    Path folder = Files.createTempDirectory(root, "");
    for (int i = 0; i < parts.length; i++) {
      Files.writeString(folder.resolve("part-" + i), parts[i]);
    }
    return new org.apache.hadoop.fs.Path(folder.toUri());
  }
}
