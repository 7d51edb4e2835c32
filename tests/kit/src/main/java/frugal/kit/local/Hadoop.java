package frugal.kit.local;

import frugal.kit.Child;
import frugal.kit.Command;
import frugal.kit.KitException;
import frugal.kit.Resources;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Hadoop release that Frugal supports, as jars from Maven. */
public record Hadoop(String version, String examples, int newestJava) {
  // Up to 3.4.2 Hadoop calls Subject.getSubject, which throws from Java 23 on.
  public static final Hadoop V3_3_6 = new Hadoop("3.3.6", "3.3.6", 22);
  public static final Hadoop V3_4_2 = new Hadoop("3.4.2", "3.4.2", 22);

  /** This release published no examples jar. */
  public static final Hadoop V3_5_0 = new Hadoop("3.5.0", "3.4.2", Integer.MAX_VALUE);

  /** Null stands for the release that Frugal is built against, unless this Java is too new. */
  static Hadoop named(String version) {
    if (version == null) {
      return V3_4_2.runsOnThisJava() ? V3_4_2 : V3_5_0;
    }
    var all =
        Stream.of(V3_3_6, V3_4_2, V3_5_0).collect(Collectors.toMap(Hadoop::version, it -> it));
    return KitException.find("Hadoop release", version, all);
  }

  private boolean runsOnThisJava() {
    return Runtime.version().feature() <= newestJava;
  }

  /** Makes this release ready to run. Only the first call needs the network. */
  void fetch() throws IOException {
    if (!runsOnThisJava()) {
      throw new KitException(
          "Hadoop %s does not run on this Java. Set JAVA_HOME to a JDK from 17 to %d, or use %s."
              .formatted(version, newestJava, named(null).version));
    }
    if (Files.exists(folder().resolve("class-path")) && jars().stream().allMatch(Files::exists)) {
      return;
    }
    System.out.printf("Fetching Hadoop %s's jars (once, about 100 MB)%n", version);
    Command maven =
        Command.of(
                "mvn",
                "--batch-mode",
                "--file=" + Resources.PROJECT + "/tests/cluster/hadoop/pom.xml")
            .with(
                "-Drelease=" + version, "-Dexamples=" + examples, "-Dinto=" + folder(), "validate");
    Path log = Files.createDirectories(folder()).resolve("fetch.log");
    new Child("Fetching Hadoop " + version, log, maven.words(), Map.of()).requireSuccess();
  }

  List<Path> jars() throws IOException {
    String classPath = Files.readString(folder().resolve("class-path"));
    return Stream.of(classPath.split(File.pathSeparator)).map(Path::of).toList();
  }

  /** It has HDFS's web pages, the examples and the distributed shell. */
  Path folder() {
    return Resources.PROJECT.resolve("target/hadoop").resolve(version);
  }
}
