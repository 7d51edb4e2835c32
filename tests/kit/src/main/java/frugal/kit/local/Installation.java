package frugal.cluster;

import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One cluster's scratch folder: Hadoop and Frugal installed, their settings, data and logs. */
final class Installation implements Closeable {
  private static final List<String> SITES =
      List.of("core-site", "hdfs-site", "mapred-site", "yarn-site");
  private static final Pattern PORT = Pattern.compile("\\$\\{cluster\\.port\\.([^}]+)}");

  private final Setup setup;
  private final Path folder;
  private final Map<String, Integer> ports = new HashMap<>();

  /**
   * The name by which Hadoop knows the folder. It puts paths into shell commands unquoted, so it
   * could not use a checkout whose path has a space in it.
   */
  private final Path link;

  /** Makes the empty folder. */
  Installation(Setup setup) throws IOException {
    this.setup = setup;
    String temporary = System.getProperty("java.io.tmpdir");
    if (!temporary.matches("/[\\w./-]*")) {
      throw new ClusterException(
          "Hadoop cannot run from '%s'. Set java.io.tmpdir to a full path of letters and digits."
              .formatted(temporary));
    }
    Path clusters = Files.createDirectories(Resources.PROJECT.resolve("target/cluster"));
    folder = Files.createTempDirectory(clusters, setup.name + "-");
    link = Files.createSymbolicLink(Path.of(temporary, "frugal-" + folder.getFileName()), folder);
  }

  void install() throws IOException {
    for (String name : List.of("conf", "data/tmp", "frugal", "hadoop/lib", "logs")) {
      Files.createDirectories(path(name));
    }
    Files.createSymbolicLink(path("hadoop/jdk"), Path.of(System.getProperty("java.home")));
    Files.createSymbolicLink(path("hadoop/pages"), setup.hadoop.pages());
    Files.createSymbolicLink(path("hadoop/examples.jar"), setup.hadoop.examples());
    Files.createSymbolicLink(path("hadoop/shell.jar"), setup.hadoop.distributedShell());
    for (Path jar : setup.hadoop.jars()) {
      Files.createSymbolicLink(path("hadoop/lib").resolve(jar.getFileName()), jar);
    }
    installFrugal();
    writeHosts();
    writeSettings();
    Files.writeString(path("conf/log4j.properties"), Resources.text("log4j.properties"));
  }

  private void installFrugal() throws IOException {
    var files = new ArrayList<>(setup.resourceManagerJars);
    files.add(Resources.PROJECT.resolve("dist/frugal-yarn.jar"));
    if (setup.libraryOnPath) {
      files.add(Resources.PROJECT.resolve("dist/libfrugal.so"));
    }
    for (Path file : files) {
      if (!Files.exists(file)) {
        throw new ClusterException(file + " is missing. Run `make dist` first.");
      }
      Files.copy(file, path("frugal").resolve(file.getFileName()));
    }
    Files.copy(Resources.PROJECT.resolve("hadoop-conf/yarn-site.xml"), path("conf/frugal.xml"));
  }

  /** The only names that the JVMs can resolve, so that neither DNS nor /etc/hosts matters. */
  private void writeHosts() throws IOException {
    String machine = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    var lines = new ArrayList<String>();
    setup.nodes.forEach(node -> lines.add(node.address() + " " + node.host()));
    lines.add("127.0.0.1 localhost " + machine);
    Files.write(path("conf/hosts"), lines);
  }

  /** Writes the set-up as it is now. Each port that its settings name is chosen once. */
  void writeSettings() throws IOException {
    var files = new HashMap<String, Map<String, String>>();
    setup.files.forEach((name, settings) -> files.put(name, new TreeMap<>(settings)));
    for (String site : SITES) {
      SiteFile.standard(site)
          .forEach(files.computeIfAbsent(site, it -> new TreeMap<>())::putIfAbsent);
    }
    for (Matcher named = PORT.matcher(files.toString()); named.find(); ) {
      if (!ports.containsKey(named.group(1))) {
        ports.put(named.group(1), freePort());
      }
    }
    Map<String, String> core = files.get("core-site");
    core.put("cluster.dir", link.toString());
    core.put("cluster.java-options", String.join(" ", javaOptions()));
    ports.forEach((name, port) -> core.put("cluster.port." + name, port.toString()));

    for (var file : files.entrySet()) {
      Path path = path("conf/" + file.getKey() + ".xml");
      if (file.getKey().equals("yarn-site")) {
        SiteFile.write(path, file.getValue(), path("conf/frugal.xml"));
      } else if (file.getValue().isEmpty()) {
        Files.deleteIfExists(path);
      } else {
        SiteFile.write(path, file.getValue());
      }
    }
  }

  /**
   * Picks from below the range that the kernel hands out. A port from that range could go to
   * another socket before its daemon binds it, or while the ResourceManager restarts.
   */
  private int freePort() throws IOException {
    for (int port : ThreadLocalRandom.current().ints(100, 20_000, 32_768).toArray()) {
      if (!ports.containsValue(port) && isFree(port)) {
        return port;
      }
    }
    throw new ClusterException("Found no free port on loopback between 20000 and 32767.");
  }

  private static boolean isFree(int port) throws IOException {
    try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (BindException e) {
      return false;
    }
  }

  /** What every JVM gets, containers included. They are short-lived, and share few cores. */
  List<String> javaOptions() {
    var options = new ArrayList<>(setup.javaOptions);
    Collections.addAll(
        options,
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-Djava.net.preferIPv4Stack=true",
        "-Djdk.net.hosts.file=" + path("conf/hosts"),
        "-Duser.home=" + path("data/home"));
    return options;
  }

  int port(String name) {
    return ports.get(name);
  }

  /** A path to give to Hadoop. It is valid until this is closed. */
  Path path(String relative) {
    return link.resolve(relative);
  }

  /** The folder of logs, under the name that stays valid. */
  Path logs() {
    return folder.resolve("logs");
  }

  /** Deletes all but the settings and the logs. */
  @Override
  public void close() throws IOException {
    Files.delete(link);
    for (String name : List.of("data", "frugal", "hadoop")) {
      if (Files.exists(folder.resolve(name))) {
        try (Stream<Path> tree = Files.walk(folder.resolve(name))) {
          for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(file);
          }
        }
      }
    }
  }
}
