package frugal.yarn.agent.cds;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.thirdparty.com.google.common.hash.Hashing;

/** The archive on disk, with the lists of classes and the platform that it is made from. */
final class ArchiveFolder {
  /** A list is a container's own file, so only lines that name a class or a lambda are taken. */
  private static final Pattern LINE =
      Pattern.compile("[\\w/$]+|@lambda-(proxy|form-invoker) [\\w /$;()\\[\\]<>.]+");

  private static final int LONGEST_LIST_BYTES = 8 << 20;

  private final Path folder;

  ArchiveFolder(Path folder) throws IOException {
    if (!Platform.isPlain(folder.toString())) {
      throw new IOException(folder + " cannot be named in a container's command");
    }
    this.folder = Files.createDirectories(folder);
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  /** The one that was last wanted, or none. */
  List<String> platform() throws IOException {
    Path file = folder.resolve("platform");
    return Files.exists(file) ? Files.readAllLines(file, UTF_8) : Collections.emptyList();
  }

  void setPlatform(List<String> platform) throws IOException {
    Files.write(folder.resolve("platform"), platform, UTF_8);
  }

  boolean hasList(String role) {
    return Files.exists(folder.resolve(role + ".classes"));
  }

  /** Takes over the list that a container has written, if it is there. */
  boolean takeList(String role, Path written) throws IOException {
    if (!Files.isRegularFile(written, NOFOLLOW_LINKS) || Files.size(written) > LONGEST_LIST_BYTES) {
      return false;
    }
    List<String> lines =
        Files.readAllLines(written, ISO_8859_1).stream()
            .map(line -> line.replaceFirst(" id: \\d+$", ""))
            .filter(line -> LINE.matcher(line).matches())
            .collect(Collectors.toList());
    Files.write(folder.resolve(role + ".classes"), lines, ISO_8859_1);
    Files.delete(written);
    return true;
  }

  Set<String> classes() throws IOException {
    Set<String> classes = new LinkedHashSet<>();
    for (Path list : find("*.classes")) {
      classes.addAll(Files.readAllLines(list, ISO_8859_1));
    }
    return classes;
  }

  /** Where the archive of these classes on this platform is, once it is built. */
  Path archiveOf(String stamp, Set<String> classes) {
    String hash = Hashing.sha256().hashString(stamp + classes, UTF_8).toString();
    return folder.resolve(hash.substring(0, 16) + ".jsa");
  }

  /** Builds it at the lowest priority. It has its name only once all of it is on the disk. */
  void build(Path archive, Set<String> classes, String jars)
      throws IOException, InterruptedException {
    Path list = Files.write(folder.resolve("build.list"), classes, ISO_8859_1);
    Path draft = folder.resolve("build.draft");
    File log = folder.resolve("build.log").toFile();
    Files.deleteIfExists(draft);
    Process process =
        new ProcessBuilder(
                "nice",
                "-n19",
                new File(Platform.JAVA_HOME, "bin/java").getPath(),
                "-Xshare:dump",
                "-Xmx256m",
                "-XX:SharedClassListFile=" + list,
                "-XX:SharedArchiveFile=" + draft,
                "-cp",
                jars)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log)
            .start();
    try {
      if (process.waitFor() != 0) {
        throw new IOException("The JVM could not build it; see " + log);
      }
    } finally {
      process.destroyForcibly();
    }
    try (FileChannel written = FileChannel.open(draft)) {
      written.force(true);
    }
    Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("r--r--r--"));
    Files.move(draft, archive, StandardCopyOption.ATOMIC_MOVE);
  }

  /** A JVM keeps the archive that it has opened, and starts without one that is gone. */
  void deleteAllBut(Path archive) throws IOException {
    for (Path other : find("*.jsa")) {
      if (!other.equals(archive)) {
        Files.delete(other);
      }
    }
  }

  private List<Path> find(String glob) throws IOException {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
      files.forEach(found::add);
    }
    Collections.sort(found);
    return found;
  }
}
