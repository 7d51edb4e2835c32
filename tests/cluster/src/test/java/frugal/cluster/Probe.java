package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.Child;
import frugal.kit.Resources;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Setup;
import frugal.kit.results.Json;
import frugal.yarn.ProbedResourceManager;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.spi.ToolProvider;

/** The test's end of {@link ProbedResourceManager}. */
record Probe(Cluster cluster) {
  /** The test classes, for the ResourceManager and for jobs. */
  static final Path JAR = packTestClasses();

  static final String USER = System.getProperty("user.name");

  record State(List<String> audit, int rebuilds, Set<String> containers) {}

  private static Path packTestClasses() {
    Path target = Resources.PROJECT.resolve("tests/cluster/target");
    Path jar = target.resolve("in-cluster.jar");
    runTool("jar", "-cf", jar.toString(), "-C", target + "/test-classes", "frugal");
    return jar;
  }

  static void runTool(String name, String... arguments) {
    assertEquals(
        0, ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments));
  }

  /** A set-up whose ResourceManager takes commands, and has its JNI calls checked by the JVM. */
  static Setup setup(String name, Hadoop hadoop) {
    var setup = new Setup(name, hadoop);
    setup.resourceManagerMain = ProbedResourceManager.class.getName();
    setup.resourceManagerFiles.add(JAR);
    setup.resourceManagerOptions.add("-Xcheck:jni");
    return setup;
  }

  /** Sends a command, and fails unless Frugal is the scheduler and is sound afterwards. */
  State send(String command) throws IOException {
    Child manager = cluster.resourceManager();
    String tag = UUID.randomUUID() + " ";
    manager.tell(tag + command);
    cluster.await(manager, "answer '" + command + "'", () -> answer(tag).isPresent());
    State state = Json.MAPPER.readValue(answer(tag).orElseThrow(), State.class);

    cluster.requireFrugal();
    assertEquals(List.of(), state.audit(), "the audit");
    assertEquals(List.of(), manager.log().stream().filter(Probe::isJniWarning).toList());
    return state;
  }

  /** Waits until a ResourceManager that has just taken over knows these containers. */
  void awaitRecovered(Set<String> running) throws IOException {
    cluster.await(
        cluster.resourceManager(),
        "recover " + running,
        () -> send("look").containers().containsAll(running));
  }

  /** Waits until every container has ended. */
  State awaitIdle() throws IOException {
    cluster.await(
        cluster.resourceManager(),
        "free all containers",
        () -> send("look").containers().isEmpty());
    return send("look");
  }

  private Optional<String> answer(String tag) throws IOException {
    return cluster.resourceManager().log().stream()
        .filter(line -> line.startsWith(tag) && line.endsWith("}"))
        .map(line -> line.substring(tag.length()))
        .findAny();
  }

  private static boolean isJniWarning(String line) {
    return line.matches(
        ".*((WARNING|FATAL ERROR) in native method|WARNING: JNI|Warning: (Calling other JNI|SIG)).*");
  }
}
