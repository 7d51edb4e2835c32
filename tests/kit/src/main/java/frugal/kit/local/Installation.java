package frugal.kit.local;

import frugal.kit.Command;
import frugal.kit.KitException;
import frugal.kit.Processes;
import frugal.kit.Resources;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** One cluster's scratch folder: Hadoop and Frugal installed, their settings, data and logs. */
public final class Installation implements Closeable {
  private static final List<String> SITES =
      List.of("core-site", "hdfs-site", "mapred-site", "yarn-site");
  private static final Pattern PORT = Pattern.compile("\\$\\{cluster\\.port\\.([^}]+)}");

  /** Maven Central has Hadoop's jars and not its archive, so they are laid out here as that is. */
  private static final String JARS = "hadoop/share/hadoop/common";

  private static final String YARN_JARS = "hadoop/share/hadoop/yarn/lib";

  private final Setup setup;
  private final Path folder;
  private final Map<String, Integer> ports = new HashMap<>();

  /** The name by which Hadoop knows the folder, since it could not use a path with a space. */
  private final Path link;

  /** Makes the empty folder. */
  Installation(Setup setup) throws IOException {
    this.setup = setup;
    String temporary = System.getProperty("java.io.tmpdir");
    if (!temporary.matches("/[\\w./-]*")) {
      throw new KitException(
          "Hadoop cannot run from '%s'. Set java.io.tmpdir to a full path of letters and digits."
              .formatted(temporary));
    }
    Path clusters = Files.createDirectories(Resources.PROJECT.resolve("target/cluster"));
    folder = Files.createTempDirectory(clusters, setup.name + "-");
    link = Files.createSymbolicLink(Path.of(temporary, "frugal-" + folder.getFileName()), folder);
  }

  void install() throws IOException {
    for (String name :
        List.of(
            "conf",
            "data/tmp",
            "frugal",
            JARS,
            YARN_JARS,
            "hadoop/etc",
            "hadoop/lib/native",
            "logs")) {
      Files.createDirectories(path(name));
    }
    Files.createSymbolicLink(path("hadoop/etc/hadoop"), path("conf"));
    Files.createSymbolicLink(path("hadoop/jdk"), Path.of(System.getProperty("java.home")));
    Files.createSymbolicLink(path("hadoop/fetched"), setup.hadoop.folder());
    for (Path jar : setup.hadoop.jars()) {
      Files.createSymbolicLink(path(JARS).resolve(jar.getFileName()), jar);
    }
    for (Path file : setup.resourceManagerFiles) {
      if (!Files.exists(file)) {
        throw new KitException(file + " is missing. Run `make dist` first.");
      }
      Files.copy(file, path("frugal").resolve(file.getFileName()));
    }
    // The only names that the JVMs can resolve, so that neither DNS nor /etc/hosts matters.
    var hosts =
        new ArrayList<>(setup.nodes.stream().map(it -> it.address() + " " + it.host()).toList());
    hosts.add(
        "127.0.0.1 localhost " + Files.readString(Path.of("/proc/sys/kernel/hostname")).strip());
    Files.write(path("conf/hosts"), hosts);
    Files.writeString(path("conf/log4j.properties"), Resources.text("local/log4j.properties"));
    writeSettings();
  }

  /** Writes the set-up as it is now. Each port that its settings name is chosen once. */
  public void writeSettings() throws IOException {
    var files = new HashMap<String, Map<String, String>>();
    for (String site : SITES) {
      files.put(site, Setup.packed(site));
    }
    setup.files.forEach(
        (name, own) -> files.computeIfAbsent(name, it -> new TreeMap<>()).putAll(own));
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
      var conf = new Configuration(false);
      if (file.getKey().equals("yarn-site")
          && setup.resourceManagerFiles.contains(Resources.FRUGAL_JAR)) {
        conf.addResource(Resources.PROJECT.resolve("hadoop-conf/yarn-site.xml").toUri().toURL());
      }
      file.getValue().forEach(conf::set);
      Path path = path("conf/" + file.getKey() + ".xml");
      Files.deleteIfExists(path);
      if (conf.size() > 0) {
        try (OutputStream out = Files.newOutputStream(path)) {
          conf.writeXml(out);
        }
      }
    }
  }

  /** What a client in this JVM needs. */
  Configuration settings() throws IOException {
    var conf = new Configuration();
    for (String site : SITES) {
      conf.addResource(path("conf/" + site + ".xml").toUri().toURL());
    }
    return conf;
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
    throw new KitException("Found no free port on loopback between 20000 and 32767.");
  }

  private static boolean isFree(int port) throws IOException {
    try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (BindException e) {
      return false;
    }
  }

  /** What every JVM gets, containers included. */
  public List<String> javaOptions() {
    return new Command(setup.javaOptions)
        .with(Processes.QUICK)
        .with("-XX:-UsePerfData", "--add-opens=java.base/java.lang=ALL-UNNAMED")
        .with("-Djava.net.preferIPv4Stack=true", "-Djdk.net.hosts.file=" + path("conf/hosts"))
        .with("-Duser.home=" + path("data/home"))
        .words();
  }

  Command java() {
    return Command.of(path("hadoop/jdk/bin/java").toString(), "-Xmx256m")
        .with("-Djava.io.tmpdir=" + path("data/tmp"))
        .with(javaOptions());
  }

  Map<String, String> environment() {
    var environment = new HashMap<>(setup.environment);
    environment.put("JAVA_HOME", path("hadoop/jdk").toString());
    environment.put("HADOOP_HOME", path("hadoop").toString());
    environment.put("HADOOP_CONF_DIR", path("conf").toString());
    Stream<String> entries =
        Stream.of("conf", "hadoop/fetched/pages", JARS + "/*", YARN_JARS + "/*");
    String hadoop =
        entries.map(it -> path(it).toString()).collect(Collectors.joining(File.pathSeparator));
    environment.merge("CLASSPATH", hadoop, (more, own) -> own + File.pathSeparator + more);
    return environment;
  }

  int port(String name) {
    return ports.get(name);
  }

  public Path examples() {
    return path("hadoop/fetched/hadoop-mapreduce-examples.jar");
  }

  /** A path to give to Hadoop. It is valid until this is closed. */
  public Path path(String relative) {
    return link.resolve(relative);
  }

  /** The folder of logs, under the name that stays valid. */
  public Path logs() {
    return folder.resolve("logs");
  }

  /** Deletes all but the settings and the logs. */
  @Override
  public void close() throws IOException {
    Files.delete(link);
    Command.of("rm", "-rf")
        .with(Stream.of("data", "frugal", "hadoop").map(it -> folder + "/" + it).toList())
        .output();
  }
}
