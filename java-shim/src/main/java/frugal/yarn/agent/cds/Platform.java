package frugal.yarn.agent.cds;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.zip.ZipFile;
import org.apache.hadoop.thirdparty.com.google.common.hash.Hasher;
import org.apache.hadoop.thirdparty.com.google.common.hash.Hashing;

/**
 * The JDK and the jars that containers start with, as they are on disk now.
 *
 * <p>A job chooses its own class path, and the archive is built as the NodeManager's user. So only
 * the NodeManager's own JDK is ever run, and only jars on its own class path are read.
 */
final class Platform {
  static final File JAVA_HOME = new File(System.getProperty("java.home"));

  /** In the order in which a JVM searches them. */
  private final Set<File> jars = new LinkedHashSet<>();

  /** What is in the folders on the class path, such as Hadoop's settings. */
  private final Set<String> loose = new TreeSet<>();

  /** From {@link Launch#platform}. It has no jar if that is another JDK, or one before 11. */
  Platform(List<String> entries) throws IOException {
    boolean isOwn =
        new File(entries.get(0)).getCanonicalFile().equals(JAVA_HOME.getCanonicalFile());
    if (!isOwn || System.getProperty("java.specification.version").matches("1\\..*|9|10")) {
      return;
    }
    Set<File> own = new HashSet<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      own.add(new File(entry).getCanonicalFile());
    }
    for (String entry : entries.subList(1, entries.size())) {
      for (File file : filesOf(entry)) {
        if (file.isDirectory()) {
          loose.addAll(namesIn(file));
        } else if (own.contains(file.getCanonicalFile()) && isPlain(file.getPath())) {
          jars.add(file);
        } else if (file.exists()) {
          return;
        }
      }
    }
  }

  /** Whether a path can go into a container's script as it is. */
  static boolean isPlain(String path) {
    return path.matches("[\\w./+@=,-]+");
  }

  private static List<File> filesOf(String entry) {
    File file = new File(entry);
    if (!file.getName().equals("*")) {
      return Collections.singletonList(file);
    }
    return namesIn(file.getParentFile()).stream()
        .filter(name -> name.endsWith(".jar") || name.endsWith(".JAR"))
        .map(name -> new File(file.getParentFile(), name))
        .collect(Collectors.toList());
  }

  private static List<String> namesIn(File folder) {
    String[] names = folder.list();
    return names == null ? Collections.emptyList() : Arrays.asList(names);
  }

  boolean isEmpty() {
    return jars.isEmpty();
  }

  /** Changes whenever an archive of it would no longer serve. */
  String stamp() {
    Hasher stamp = Hashing.sha256().newHasher().putString(loose.toString(), UTF_8);
    List<File> files = new ArrayList<>(jars);
    files.add(new File(JAVA_HOME, "lib/modules"));
    for (File file : files) {
      stamp.putString(file.getPath(), UTF_8).putLong(file.length()).putLong(file.lastModified());
    }
    return stamp.hash().toString();
  }

  /**
   * The jars that can go before everything else on a class path, as an archive's must. One that has
   * a namesake of a loose file stays behind that file.
   *
   * @param names is given the names at the top of those jars
   */
  String front(Set<String> names) throws IOException {
    List<String> front = new ArrayList<>();
    for (File jar : jars) {
      try (ZipFile zip = new ZipFile(jar)) {
        Set<String> own =
            zip.stream().map(it -> it.getName().split("/", 2)[0]).collect(Collectors.toSet());
        if (Collections.disjoint(own, loose)) {
          front.add(jar.getPath());
          names.addAll(own);
        }
      }
    }
    return String.join(File.pathSeparator, front);
  }
}
