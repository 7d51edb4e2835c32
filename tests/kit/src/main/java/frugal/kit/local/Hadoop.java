package frugal.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The Hadoop releases that Frugal supports, as jars from Maven. */
enum Hadoop {
  // Up to 3.4.2 Hadoop calls Subject.getSubject, which throws from Java 23 on.
  V3_3_6("3.3.6", "3.3.6", 22),
  V3_4_2("3.4.2", "3.4.2", 22),
  // This release published no examples jar.
  V3_5_0("3.5.0", "3.4.2", Integer.MAX_VALUE);

  private final String version;
  private final String examplesVersion;
  private final int newestJava;

  Hadoop(String version, String examplesVersion, int newestJava) {
    this.version = version;
    this.examplesVersion = examplesVersion;
    this.newestJava = newestJava;
  }

  static Hadoop named(String version) {
    return Arrays.stream(values())
        .filter(release -> release.version.equals(version))
        .findAny()
        .orElseThrow(
            () ->
                new ClusterException(
                    "Hadoop '%s' is not one of %s.".formatted(version, List.of(values()))));
  }

  /** The release that Frugal is built against, unless this Java is too new for it. */
  static Hadoop preferred() {
    return V3_4_2.runsOnThisJava() ? V3_4_2 : V3_5_0;
  }

  private boolean runsOnThisJava() {
    return Runtime.version().feature() <= newestJava;
  }

  boolean isFetched() throws IOException {
    return Files.exists(classPathFile())
        && Files.exists(distributedShell())
        && jars().stream().allMatch(Files::exists);
  }

  /** Makes this release ready to run. Only the first call needs the network. */
  void fetch() throws IOException {
    if (!runsOnThisJava()) {
      throw new ClusterException(
          "Hadoop %s does not run on Java %d. Set JAVA_HOME to a JDK from 17 to %d, or use Hadoop %s."
              .formatted(version, Runtime.version().feature(), newestJava, preferred()));
    }
    if (isFetched()) {
      return;
    }
    List<String> command =
        List.of(
            "mvn",
            "--batch-mode",
            "--file=" + Resources.PROJECT.resolve("tests/cluster/hadoop/pom.xml"),
            "-Drelease=" + version,
            "-Dexamples=" + examplesVersion,
            "-Dinto=" + folder(),
            "validate");
    Path log = Files.createDirectories(folder()).resolve("fetch.log");
    new Child("Fetching Hadoop " + version, log, command, Map.of()).requireSuccess();
  }

  List<Path> jars() throws IOException {
    return Arrays.stream(Files.readString(classPathFile()).split(File.pathSeparator))
        .map(Path::of)
        .toList();
  }

  /** The class path entry that holds HDFS's web pages. */
  Path pages() {
    return folder().resolve("pages");
  }

  Path examples() {
    return folder().resolve("hadoop-mapreduce-examples.jar");
  }

  Path distributedShell() {
    return folder().resolve("hadoop-yarn-applications-distributedshell.jar");
  }

  private Path classPathFile() {
    return folder().resolve("class-path");
  }

  private Path folder() {
    return Resources.PROJECT.resolve("target/hadoop").resolve(version);
  }

  @Override
  public String toString() {
    return version;
  }
}
