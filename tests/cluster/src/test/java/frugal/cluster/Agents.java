package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A mixed cluster: large has the agent, medium has it without its library, and small has none. */
final class Agents {
  private Agents() {}

  static void install(Setup setup) throws IOException {
    Path jar = Resources.PROJECT.resolve("dist/frugal-yarn.jar");
    Path bare = Resources.PROJECT.resolve("tests/cluster/target/without-library.jar");
    Files.copy(jar, bare, StandardCopyOption.REPLACE_EXISTING);
    try (FileSystem inside = FileSystems.newFileSystem(bare)) {
      Files.delete(inside.getPath("native/linux-" + System.getProperty("os.arch"), "libfrugal.so"));
    }
    setup.agentJars.putAll(Map.of("large", jar, "medium", bare));
  }

  /** Gives every node the agent, on a machine of two threads and this much memory. */
  static void installOnSmallMachines(Setup setup, int memoryMb) throws IOException {
    Path root = Resources.PROJECT.resolve("tests/cluster/target/machine-" + setup.name);
    Path proc = Files.createDirectories(root.resolve("proc"));
    Files.writeString(proc.resolve("cpuinfo"), "processor\t: 0\n\nprocessor\t: 1\n\n");
    Files.writeString(proc.resolve("meminfo"), "MemTotal: %d kB\n".formatted(memoryMb * 1024));
    setup.yarnSite.put("yarn.nodemanager.frugal.root", root.toString());
    // Until this has passed, Hadoop does not hold a request against the nodes' sizes.
    setup.yarnSite.put("yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", "0");
    Path jar = Resources.PROJECT.resolve("dist/frugal-yarn.jar");
    setup.nodes.forEach(node -> setup.agentJars.put(node.host(), jar));
  }

  /** Waits until a node's agent has reported its two threads, and the node offers this memory. */
  static void awaitSmallMachine(Cluster cluster, String host, int offerMb) throws IOException {
    cluster.await(
        cluster.resourceManager(),
        "size " + host,
        () -> {
          Map<String, JsonObject> nodes = nodes(cluster);
          return hardware(nodes, host).toString().contains("\"threads\":2")
              && nodes.get(host).get("memory_mb").getAsInt() == offerMb;
        });
  }

  /** Waits until {@code frugal nodes} shows the facts of large's agent. */
  static void awaitFacts(Cluster cluster) throws IOException {
    cluster.await(
        cluster.resourceManager(),
        "get facts",
        () -> hardware(nodes(cluster), "large").isJsonObject());
  }

  /** Waits for large's facts and class, and checks that nobody else has given any facts. */
  static void check(Cluster cluster) throws IOException {
    awaitFacts(cluster);
    cluster.await(cluster.resourceManager(), "publish a class", () -> hasClassAttribute(cluster));

    Map<String, JsonObject> nodes = nodes(cluster);
    for (JsonObject node : nodes.values()) {
      String path =
          "/frugal/v1/nodes/%s?user.name=%s".formatted(node.get("name").getAsString(), Hdfs.USER);
      String url = cluster.url(cluster.active(), path);
      var refusal =
          assertThrows(IOException.class, () -> Web.PLAIN.send("POST", url, "{}".getBytes(UTF_8)));
      assertTrue(refusal.getMessage().contains("403: The post is not signed"), refusal::toString);
    }

    nodes = nodes(cluster);
    JsonObject here = frugal(cluster, "probe");
    JsonObject posted = hardware(nodes, "large").getAsJsonObject();
    assertEquals(here.get("memory_mb"), posted.get("memory_mb"));
    assertEquals(here.getAsJsonArray("cores").size(), posted.getAsJsonArray("cores").size());
    assertTrue(hardware(nodes, "medium").isJsonNull() && hardware(nodes, "small").isJsonNull());

    Child bare = cluster.nodeManager("medium");
    cluster.await(bare, "miss its library", () -> !warnings(bare).isEmpty());
    assertEquals(1, warnings(bare).size());
    assertTrue(warnings(bare).get(0).contains("cannot load libfrugal.so"));
  }

  private static boolean hasClassAttribute(Cluster cluster) throws IOException {
    return cluster.ask("nodes").toString().contains("\"prefix\":\"frugal\"");
  }

  private static List<String> warnings(Child nodeManager) throws IOException {
    return nodeManager.log().stream().filter(line -> line.contains("Frugal's agent")).toList();
  }

  private static JsonElement hardware(Map<String, JsonObject> nodes, String host)
      throws IOException {
    if (!nodes.containsKey(host)) {
      throw new IOException("frugal nodes does not list " + host);
    }
    return nodes.get(host).get("hardware");
  }

  /** What {@code frugal nodes} says, by host. */
  private static Map<String, JsonObject> nodes(Cluster cluster) throws IOException {
    var byHost = new HashMap<String, JsonObject>();
    for (JsonElement node : frugal(cluster, "nodes").getAsJsonArray("nodes")) {
      String name = node.getAsJsonObject().get("name").getAsString();
      byHost.put(name.substring(0, name.indexOf(':')), node.getAsJsonObject());
    }
    return byHost;
  }

  private static JsonObject frugal(Cluster cluster, String command) throws IOException {
    var builder =
        new ProcessBuilder(Resources.PROJECT.resolve("dist/frugal").toString(), command, "--json");
    builder.environment().putAll(cluster.environment());
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(output);
    }
    return JsonParser.parseString(output).getAsJsonObject();
  }
}
