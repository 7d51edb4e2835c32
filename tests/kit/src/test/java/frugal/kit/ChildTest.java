package frugal.kit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ChildTest {
  @TempDir Path folder;

  private Child shell(String script) throws IOException {
    return new Child("script", folder.resolve("log"), List.of("bash", "-c", script), Map.of());
  }

  @Test
  void killingAChildKillsWhatItStartedInAnotherSession() throws Exception {
    // This is how a NodeManager starts a container.
    Child child = shell("setsid bash -c 'sleep 600 & echo $!; wait' & wait");
    while (child.log().isEmpty()) {
      Thread.sleep(20);
    }
    ProcessHandle grandchild = ProcessHandle.of(Long.parseLong(child.log().get(0))).orElseThrow();

    child.kill();

    // A dead process has no command, even while nobody has reaped it.
    while (grandchild.info().command().isPresent()) {
      Thread.sleep(20);
    }
    assertFalse(child.isAlive());
  }

  @Test
  void aFailureShowsThePathAndEndOfTheLog() throws IOException {
    Child child = shell("echo 'no room'; printf '\\tat a.Frame\\n%.0s' {1..99}; exit 3");

    assertEquals(
        "script ended with status 3. The end of " + folder.resolve("log") + ":\n  no room",
        assertThrows(KitException.class, child::requireSuccess).getMessage());
  }
}
