package frugal.kit.client;

import frugal.kit.Child;
import frugal.kit.Command;
import frugal.kit.Processes;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Submits jobs as a user would, each from a process of its own, which is started at once.
 *
 * @param examples the jar of Hadoop's examples
 * @param own the job's own settings
 * @param imposed those of the set-up and the run, which override them
 */
public record Client(
    Processes processes,
    String examples,
    Hdfs files,
    Map<String, String> own,
    Map<String, String> imposed,
    Map<String, String> environment) {

  /** The setting that names the slowest workers to a job that puts its input there. */
  public static final String SLOWEST = "frugal.bench.slowest";

  public static String jarOf(Class<?> type) {
    return new File(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()))
        .getPath();
  }

  public Client with(String key, Object value) {
    return new Client(
        processes, examples, files, plus(own, Map.of(key, value.toString())), imposed, environment);
  }

  /** The same, unless the job has that setting already. */
  public Client withDefault(String key, Object value) {
    return own.containsKey(key) ? this : with(key, value);
  }

  public Client env(String name, String value) {
    return new Client(
        processes, examples, files, own, imposed, plus(environment, Map.of(name, value)));
  }

  /** Another user, on a cluster without Kerberos. */
  public Client as(String user) {
    return env("HADOOP_USER_NAME", user);
  }

  public Map<String, String> settings() {
    return plus(own, imposed);
  }

  /** One of Hadoop's example programs. */
  public Child example(String program, Object... arguments) throws IOException {
    var command = java().with("org.apache.hadoop.util.RunJar", examples, program);
    return start(program, command.with(options("-D", "")), arguments);
  }

  /** Any Hadoop {@code Tool}. The class path, which may be empty, goes before Hadoop's. */
  public Child tool(String classPath, String main, Object... arguments) throws IOException {
    String name = main.substring(main.lastIndexOf('.') + 1);
    String hadoop = processes.environment().get("CLASSPATH");
    return env("CLASSPATH", classPath.isEmpty() ? hadoop : classPath + File.pathSeparator + hadoop)
        .start(name, java().with(main).with(options("-D", "")), arguments);
  }

  /** {@code spark-submit}. Every machine must have Spark's jars at the same place as this one. */
  public Child spark(Object... arguments) throws IOException {
    String home = System.getenv().getOrDefault("SPARK_HOME", "/opt/spark");
    Client local = withDefault("spark.yarn.jars", "local:" + home + "/jars/*");
    var submit = Command.of(home + "/bin/spark-submit", "--master", "yarn");
    return start("spark", submit.with(local.options("--conf=", "spark.")), arguments);
  }

  private List<String> options(String flag, String prefix) {
    return settings().entrySet().stream()
        .filter(it -> it.getKey().startsWith(prefix))
        .map(it -> flag + it)
        .toList();
  }

  private Command java() {
    return processes
        .java()
        .with(Processes.QUICK)
        .with("--add-opens=java.base/java.lang=ALL-UNNAMED");
  }

  private Child start(String name, Command program, Object... arguments) throws IOException {
    List<String> words =
        Stream.of(environment.entrySet(), program.words(), List.of(arguments))
            .flatMap(Collection::stream)
            .map(Object::toString)
            .toList();
    return processes.start(name, Command.of("env").with(words));
  }

  private static Map<String, String> plus(Map<String, String> settings, Map<String, String> more) {
    var all = new TreeMap<>(settings);
    all.putAll(more);
    return all;
  }
}
