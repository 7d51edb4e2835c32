package frugal.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContainerLogTest {
  @Test
  void keepsTwoFilesOfWholeLinesAndOutlastsAFolderThatIsMissing(@TempDir Path folder)
      throws IOException {
    ContainerLog log = new ContainerLog(10);
    log.writeTo(folder.resolve("absent/ran").toString());
    log.add("lost");
    log.writeTo(folder.resolve("ran").toString());
    asList("one", "two", "six", "ten", "last").forEach(log::add);
    log.close();

    assertEquals(asList("six", "ten"), Files.readAllLines(folder.resolve("ran.1")));
    assertEquals(singletonList("last"), Files.readAllLines(folder.resolve("ran")));
  }
}
