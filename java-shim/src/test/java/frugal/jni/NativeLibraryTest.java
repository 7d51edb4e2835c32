package frugal.jni;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.yarn.FrugalScheduler;
import frugal.yarn.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A process loads the library once, so each case has a process of its own. */
class NativeLibraryTest {
  @TempDir Path libraryPath;
  @TempDir Path scratch;
  @TempDir Path classes;

  /** Runs in the child. */
  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("load")) {
      NativeLibrary.load();
      System.out.println("loaded " + Native.version());
    } else {
      new FrugalScheduler().init(new Configuration(false));
    }
  }

  private static Path builtClasses() throws Exception {
    return Paths.get(Native.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static Path builtLibrary() throws Exception {
    return builtClasses()
        .resolve("native/linux-" + System.getProperty("os.arch") + "/libfrugal.so");
  }

  private String outputOf(String action, Path frugal) throws Exception {
    String classPath =
        System.getProperty("java.class.path").replace(builtClasses().toString(), frugal.toString());
    Process child =
        new ProcessBuilder(
                Paths.get(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xcheck:jni",
                "-XX:TieredStopAtLevel=1",
                "-Djava.library.path=" + libraryPath,
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                classPath,
                NativeLibraryTest.class.getName(),
                action)
            .redirectErrorStream(true)
            .start();
    String output = IOUtils.toString(child.getInputStream(), UTF_8);
    assertEquals(action.equals("load"), child.waitFor() == 0, output);
    return output;
  }

  private Path withoutLibrary() throws Exception {
    FileUtils.copyDirectoryToDirectory(builtClasses().resolve("frugal").toFile(), classes.toFile());
    return classes;
  }

  @Test
  void thePackedLibraryLoadsAndLeavesNoFile() throws Exception {
    Rig.assertContains(outputOf("load", builtClasses()), "loaded " + Wire.VERSION);
    assertEquals(0, scratch.toFile().list().length);
  }

  @Test
  void theLibraryPathIsEnough() throws Exception {
    Files.copy(builtLibrary(), libraryPath.resolve("libfrugal.so"));
    Rig.assertContains(outputOf("load", withoutLibrary()), "loaded " + Wire.VERSION);
  }

  @Test
  void aMissingLibraryStopsTheStartAndSaysWhereToPutIt() throws Exception {
    Rig.assertContains(
        outputOf("start", withoutLibrary()), "cannot load libfrugal.so", "lib/native");
  }

  @Test
  void aLibraryOfAnotherVersionStopsTheStart() throws Exception {
    FileUtils.copyDirectory(builtClasses().toFile(), classes.toFile());
    Path checker = classes.resolve("frugal/jni/NativeLibrary.class");
    String other = Wire.VERSION.replaceAll("\\d", "9");
    String bytes = new String(Files.readAllBytes(checker), ISO_8859_1);
    Files.write(checker, bytes.replace(Wire.VERSION, other).getBytes(ISO_8859_1));
    Files.copy(builtLibrary(), libraryPath.resolve("libfrugal.so"));

    // The path is named, so its library was preferred to the packed one.
    Rig.assertContains(
        outputOf("start", classes), other, Wire.VERSION, libraryPath.toString(), "from one build");
  }
}
