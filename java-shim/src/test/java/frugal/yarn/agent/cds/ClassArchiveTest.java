package frugal.yarn.agent.cds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.yarn.api.records.LocalResourceType.FILE;
import static org.apache.hadoop.yarn.api.records.LocalResourceVisibility.APPLICATION;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.mockito.Mockito.withSettings;

import frugal.jni.NativeLibrary;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.test.GenericTestUtils;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A real archive of a small jar, and real JVMs started as a NodeManager would start them. */
class ClassArchiveTest {
  private static final String CLASS_PATH = "java.class.path";
  private static final String USUAL = "$PWD:$CONF:{{HOME}}/lib/*<CPS>job.jar/*:$PWD/*";

  @TempDir Path home;
  private final String ownClassPath = System.getProperty(CLASS_PATH);
  private final Map<String, String> environment = new HashMap<>();
  private final Map<String, LocalResource> links = new HashMap<>();
  private ClassArchive archive;
  private Thread thread;

  static final class Task {
    public static void main(String[] arguments) throws IOException {
      System.out.println(Task.class.getResource("/log4j.properties"));
    }

    private Task() {}
  }

  @BeforeEach
  void install() throws IOException {
    Files.createDirectories(home.resolve("conf"));
    Files.createDirectories(home.resolve("lib"));
    String task = Task.class.getName().replace('.', '/') + ".class";
    jar("task.jar", task, IOUtils.resourceToByteArray("/" + task));
    jar("tests.jar", "log4j.properties", new byte[0]);
    Files.createFile(home.resolve("conf/log4j.properties"));
    System.setProperty(CLASS_PATH, home + "/lib/task.jar:" + home + "/lib/tests.jar");
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("HOME", home.toString());
    environment.put("CONF", "${HOME}/conf");
    environment.put("CLASSPATH", USUAL);
    startAgent();
  }

  @AfterEach
  void uninstall() throws InterruptedException {
    stopAgent();
    System.setProperty(CLASS_PATH, ownClassPath);
  }

  @Test
  void itIsBuiltFromAContainerServesTheNextAndFollowsItsJars() throws Exception {
    assertFalse(isShared(run()));
    GenericTestUtils.waitFor(archive::isReady, 10, 60_000);
    String output = run();
    assertTrue(isShared(output), output);
    assertTrue(output.contains("conf/log4j.properties"), "the settings still come before the jars");

    URL file = URL.fromURI(home.toUri());
    links.put("frugal/Own.class", LocalResource.newInstance(file, FILE, APPLICATION, 0, 0));
    assertFalse(command().contains("SharedArchiveFile"), "its own file would be hidden");
    links.clear();
    environment.put("CLASSPATH", "$PWD:job.jar/*:" + USUAL);
    assertFalse(command().contains("SharedArchiveFile"), "it wants its own classes first");
    environment.put("CLASSPATH", USUAL);

    String first = command();
    stopAgent();
    startAgent();
    GenericTestUtils.waitFor(archive::isReady, 10, 60_000);
    assertEquals(first, command());

    Files.setLastModifiedTime(home.resolve("lib/task.jar"), FileTime.fromMillis(1_000_000));
    GenericTestUtils.waitFor(() -> !archive.isReady(), 1, 60_000);
    GenericTestUtils.waitFor(archive::isReady, 10, 60_000);
    assertTrue(isShared(run()));
    assertEquals(1, home.resolve("frugal").toFile().list((in, it) -> it.endsWith(".jsa")).length);
  }

  @Test
  void onlyTheNodeManagersOwnJavaAndJarsAreEverUsed() throws IOException {
    assertFalse(platform().isEmpty());
    environment.put("JAVA_HOME", home.toString());
    assertTrue(platform().isEmpty());

    environment.put("JAVA_HOME", System.getProperty("java.home"));
    jar("../users.jar", "x", new byte[0]);
    environment.put("CLASSPATH", "$HOME/users.jar:" + USUAL);
    assertTrue(platform().isEmpty());
  }

  /** This is all that an agent does for each container. */
  @Test
  @EnabledIfSystemProperty(named = "frugal.containers", matches = "[0-9]+")
  void itDoesNotGrowWithTheContainersThatItServes() throws Exception {
    run();
    GenericTestUtils.waitFor(archive::isReady, 10, 60_000);
    int count = Integer.getInteger("frugal.containers");
    long before = liveBytesAfter(count / 10);
    long gained = liveBytesAfter(count) - before;
    System.out.printf("Over %,d containers the live heap gained %,d bytes%n", count, gained);
    assertTrue(gained < count, "less than a byte for each");
  }

  private long liveBytesAfter(int containers) {
    // An ordinary mock would remember every call.
    Container container = mock(Container.class, withSettings().stubOnly());
    AtomicReference<ContainerLaunchContext> launch = new AtomicReference<>();
    AtomicLong nth = new AtomicLong();
    ApplicationAttemptId attempt = ApplicationAttemptId.fromString("appattempt_1_1_1");
    when(container.getLaunchContext()).thenAnswer(call -> launch.get());
    when(container.getContainerId())
        .thenAnswer(call -> ContainerId.newContainerId(attempt, nth.get()));
    while (nth.incrementAndGet() <= containers) {
      launch.set(launch());
      archive.starting(container);
      archive.ended(container);
    }
    assertTrue(launch.get().getCommands().get(0).contains("SharedArchiveFile"));
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private void startAgent() {
    NativeLibrary.load();
    archive = new ClassArchive(home.resolve("frugal"), 2, () -> 0, () -> 0);
    thread = new Thread(archive);
    thread.start();
    while (thread.getState() != Thread.State.TIMED_WAITING && thread.isAlive()) {
      LockSupport.parkNanos(100_000);
    }
  }

  private void stopAgent() throws InterruptedException {
    thread.interrupt();
    thread.join();
  }

  private void jar(String name, String entry, byte[] content) throws IOException {
    Path file = home.resolve("lib").resolve(name);
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(file))) {
      out.putNextEntry(new JarEntry(entry));
      out.write(content);
    }
  }

  private ContainerLaunchContext launch() {
    String command =
        "$JAVA_HOME/bin/java -Dfrugal.archive=true -verbose:class '" + Task.class.getName() + "'";
    return ContainerLaunchContext.newInstance(
        links, environment, Collections.singletonList(command), null, null, null);
  }

  private Container container() {
    ContainerLaunchContext launch = launch();
    ContainerId id = ContainerId.fromString("container_1_1_1_1");
    Container container = mock(Container.class);
    when(container.getContainerId()).thenReturn(id);
    when(container.getLaunchContext()).thenReturn(launch);
    when(container.getLogDir()).thenReturn(home.toString());
    when(container.cloneAndGetContainerStatus())
        .thenReturn(ContainerStatus.newInstance(id, ContainerState.COMPLETE, "", 0));
    return container;
  }

  private Platform platform() throws IOException {
    return new Platform(Launch.of(container().getLaunchContext()).get().platform());
  }

  private String command() {
    Container container = container();
    archive.starting(container);
    return container.getLaunchContext().getCommands().get(0);
  }

  private String run() throws Exception {
    Container container = container();
    archive.starting(container);
    ContainerLaunchContext launch = container.getLaunchContext();
    String script =
        "CONF=$HOME/conf; export CLASSPATH=\""
            + launch
                .getEnvironment()
                .get("CLASSPATH")
                .replace("{{HOME}}", "$HOME")
                .replace("<CPS>", ":")
            + "\"; "
            + launch.getCommands().get(0).replace("<LOG_DIR>", home.toString());
    ProcessBuilder shell = new ProcessBuilder("sh", "-c", script).directory(home.toFile());
    shell.environment().putAll(environment);
    Process process = shell.redirectErrorStream(true).start();
    String output = IOUtils.toString(process.getInputStream(), UTF_8);
    assertEquals(0, process.waitFor(), output);
    archive.ended(container);
    return output;
  }

  private static boolean isShared(String output) {
    return output.contains(Task.class.getName() + " source: shared objects file");
  }
}
