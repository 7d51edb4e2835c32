package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.jni.EngineException;
import frugal.yarn.store.LearnedFile;
import frugal.yarn.store.Learning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.fs.FillingDisk;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is learned outlasts an engine and a ResourceManager, and its file never stops either. */
class LearningTest extends Rig {
  private static final String JOB = json("{'name': 'n', 'maps': 1, 'input_bytes': 1000000}");
  private static final String SLOW_HOST =
      json(
          "{'version': 1, 'jobs': [], 'engine': {'jobs': [], 'hosts': [{'name': 'a', 'disk': [],"
              + "'cpu': [{'ln_rate': -3.0, 'ln_crowd': 0.0, 'user': 18446744073709551615}]}]}}");

  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void keepInTheFolder() {
    file = folder.resolve("learned.json");
    conf.set(LearnedFile.SETTING, file.toString());
  }

  @Test
  void aJobsMeasuresSurviveARebuildAndARestartAndServeOnlyItsUser() throws Exception {
    start();
    assertFalse(isKnownToBeShort("ann"));
    String key = learning().tune("ann", JOB).replaceFirst(".*\"key\":(\"\\w+\").*", "$1");
    String outcome = "{'key': " + key + ", 'succeeded': true, 'input_bytes': 1000000}";
    learning().measure("ann", json(outcome));
    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged("engine failed"));
    assertTrue(isKnownToBeShort("ann"));

    rm.stop();
    start();
    await(() -> isKnownToBeShort("ann"));
    assertFalse(isKnownToBeShort("bob"));
    assertEquals(1, folder.toFile().list().length);
  }

  @Test
  void aNodesSpeedSurvivesARestartAndARebuild() throws Exception {
    write("\ufeff" + SLOW_HOST + "\r\n");
    for (int run = 0; run < 2; run++) {
      start();
      node("a", GB);
      await(this::hasLearnedSpeed);
      EngineFaults.panic(scheduler, null);
      assertTrue(logged("engine failed") > 0 && hasLearnedSpeed());
      rm.stop();
      scheduler = null;
    }
  }

  @Test
  void aFileThatCannotBeUsedIsSetAsideWithAWarning() throws Exception {
    String[] texts = {"", SLOW_HOST.substring(0, 60), SLOW_HOST.replace(": 1,", ": 2,")};
    for (int at = 0; at < texts.length; at++) {
      write(texts[at]);
      start();
      rm.stop();
      scheduler = null;
      assertEquals(at + 1, logged("aside"));
      Path aside = folder.resolve("learned.json.damaged");
      assertEquals(texts[at], new String(Files.readAllBytes(aside), UTF_8));
    }
    assertEquals(1, logged("its format is version 2"));
  }

  @Test
  void aPlaceThatCannotBeWrittenCostsOneWarning() throws Exception {
    write("not a folder");
    conf.set(LearnedFile.SETTING, file + "/learned.json");
    start();
    node("a", 4 * GB);
    run();
    rm.stop();
    scheduler = null;
    assertEquals(1, logged("cannot keep what it learns"));
  }

  @Test
  void savingGoesOnOnceAFullDiskHasRoomAgain() throws Exception {
    conf.set("fs.AbstractFileSystem." + FillingDisk.SCHEME + ".impl", FillingDisk.class.getName());
    conf.set(LearnedFile.SETTING, FillingDisk.SCHEME + "://" + file);
    FillingDisk.FAILURES.set(2);
    heartbeatEvery(5);
    start();
    await(() -> Files.exists(file));
    assertEquals(1, logged("No space left on device"));
    assertContains(new String(Files.readAllBytes(file), UTF_8), "\"engine\"");
    assertEquals(1, folder.toFile().list().length, "no draft is left");
  }

  @Test
  void aFileThatCannotBeReadIsNotReplaced() throws Exception {
    Files.createDirectory(file);
    start();
    rm.stop();
    scheduler = null;
    assertEquals(1, logged("cannot keep what it learns"));
    assertTrue(Files.isDirectory(file));
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private void write(String text) throws IOException {
    Files.write(file, text.getBytes(UTF_8));
  }

  private Learning learning() {
    return scheduler.backend().learning;
  }

  private boolean isKnownToBeShort(String user) throws EngineException {
    return learning().tune(user, JOB).contains("TieredStopAtLevel");
  }

  private boolean hasLearnedSpeed() {
    return scheduler.backend().reports.get("nodes").contains("\"source\":\"tasks\"");
  }
}
