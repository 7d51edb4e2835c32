package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Child;
import frugal.kit.Command;
import frugal.kit.KitException;
import frugal.kit.Resources;
import frugal.kit.Web;
import frugal.kit.local.Cluster;
import frugal.kit.local.Setup;
import frugal.kit.results.Json;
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
    Path jar = Resources.FRUGAL_JAR;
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
    setup.withAgents();
  }

  /** Waits until a node's agent has reported its two threads, and the node offers this memory. */
  static void awaitSmallMachine(Cluster cluster, String host, int offerMb) throws IOException {
    cluster.await(
        cluster.resourceManager(),
        "size " + host,
        () -> {
          Map<String, JsonNode> nodes = nodes(cluster);
          return hardware(nodes, host).toString().contains("\"threads\":2")
              && nodes.get(host).get("memory_mb").asInt() == offerMb;
        });
  }

  /** Waits until {@code frugal nodes} shows the facts of large's agent. */
  static void awaitFacts(Cluster cluster) throws IOException {
    cluster.await(
        cluster.resourceManager(), "get facts", () -> hardware(nodes(cluster), "large").isObject());
  }

  /** Waits for large's facts and class, and checks that nobody else has given any facts. */
  static void check(Cluster cluster) throws IOException {
    awaitFacts(cluster);
    cluster.await(cluster.resourceManager(), "publish a class", () -> hasClassAttribute(cluster));

    Map<String, JsonNode> nodes = nodes(cluster);
    for (JsonNode node : nodes.values()) {
      String path =
          "/frugal/v1/nodes/%s?user.name=%s".formatted(node.get("name").asText(), Probe.USER);
      String url = cluster.url(cluster.active(), path);
      var refusal = assertThrows(IOException.class, () -> Web.PLAIN.send("POST", url, "{}"));
      assertTrue(refusal.getMessage().contains("403: The post is not signed"), refusal::toString);
    }

    nodes = nodes(cluster);
    JsonNode here = frugal(cluster, "probe");
    JsonNode posted = hardware(nodes, "large");
    assertEquals(here.get("memory_mb"), posted.get("memory_mb"));
    assertEquals(here.required("cores").size(), posted.required("cores").size());
    assertTrue(hardware(nodes, "medium").isNull() && hardware(nodes, "small").isNull());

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

  private static JsonNode hardware(Map<String, JsonNode> nodes, String host) throws IOException {
    if (!nodes.containsKey(host)) {
      throw new IOException("frugal nodes does not list " + host);
    }
    return nodes.get(host).get("hardware");
  }

  /** What {@code frugal nodes} says, by host. */
  private static Map<String, JsonNode> nodes(Cluster cluster) throws IOException {
    var byHost = new HashMap<String, JsonNode>();
    for (JsonNode node : frugal(cluster, "nodes").required("nodes")) {
      String name = node.get("name").asText();
      byHost.put(name.substring(0, name.indexOf(':')), node);
    }
    return byHost;
  }

  private static JsonNode frugal(Cluster cluster, String command) throws IOException {
    return Json.MAPPER.readTree(
        output(cluster, Command.of(Resources.PROJECT + "/dist/frugal", command, "--json")));
  }

  /** Runs the frugal command. A failure is an IOException, which a wait takes for "not yet". */
  static String output(Cluster cluster, Command frugal) throws IOException {
    Child child = cluster.start("frugal", frugal);
    try {
      child.requireSuccess();
    } catch (KitException e) {
      throw new IOException(e);
    }
    return String.join("\n", child.log());
  }
}
