package frugal.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A cluster with agents and both of YARN's memory checks, which runs jobs untuned and tuned. */
record Comparison(Cluster cluster) implements Closeable {
  private static final Path FRUGAL = Resources.PROJECT.resolve("dist/frugal-yarn.jar");

  static Comparison start() throws IOException {
    Setup setup = Probe.setup("tuning", Hadoop.V3_4_2);
    setup.nodes =
        List.of(new Node("large", "127.0.0.2", 3072, 2), new Node("small", "127.0.0.3", 1024, 1));
    setup.nodes.forEach(node -> setup.agentJars.put(node.host(), FRUGAL));
    setup.file("hdfs-site").put("dfs.blocksize", "1m");
    setup.yarnSite.put("yarn.nodemanager.vmem-check-enabled", "true");
    // While this is on, a NodeManager skips both checks.
    setup.yarnSite.put("yarn.nodemanager.resource.memory.enforced", "false");
    // At the shipped 2.1, no untuned JVM 17 would pass.
    setup.yarnSite.put("yarn.nodemanager.vmem-pmem-ratio", "4");

    // Hadoop's own sizes, and none of the flags that keep the other tests quick.
    String options =
        "-Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file=${cluster.dir}/conf/hosts";
    Map<String, String> site = setup.file("mapred-site");
    site.put("yarn.app.mapreduce.am.resource.mb", "1536");
    site.put("yarn.app.mapreduce.am.command-opts", "-Xmx1024m " + options);
    site.put("mapreduce.task.io.sort.mb", "100");
    for (String task : List.of("map", "reduce")) {
      site.put("mapreduce." + task + ".memory.mb", "1024");
      site.put("mapreduce." + task + ".java.opts", options);
    }
    var comparison = new Comparison(Cluster.start(setup));
    Agents.awaitFacts(comparison.cluster);
    return comparison;
  }

  /**
   * Fails unless both runs write the same files with the same records.
   *
   * @param command the program's name and its arguments, with OUT for the output folder
   * @return what the hook said that it changed
   */
  String run(Path jar, String command) throws IOException {
    String name = command.split(" ", 2)[0];
    String out = "/out-" + Integer.toHexString(command.hashCode());
    Child plain = finish(jar, command, "yarn", out);
    Child tuned = finish(jar, command, "frugal", out + "-tuned");
    Map<String, List<String>> expected = files(out);
    assertFalse(expected.values().stream().allMatch(List::isEmpty), name + " wrote nothing");
    assertTrue(expected.equals(files(out + "-tuned")), name + " wrote something else when tuned");
    assertEquals("", changes(plain));
    assertFalse(changes(tuned).isEmpty(), name + " was not tuned");
    new Probe(cluster).awaitIdle();
    return changes(tuned);
  }

  String runExample(String command) throws IOException {
    return run(cluster.files().path("hadoop/examples.jar"), command);
  }

  /** One attempt for each task, so that a killed container fails the job. */
  private Child finish(Path jar, String command, String framework, String out) throws IOException {
    var arguments = new ArrayList<>(List.of(command.replace("OUT", out).split(" ")));
    arguments.addAll(
        1,
        List.of(
            "-Dmapreduce.framework.name=" + framework,
            "-Dmapreduce.map.maxattempts=1",
            "-Dmapreduce.reduce.maxattempts=1"));
    arguments.add(0, jar.toString());
    Child client =
        cluster.java(
            framework,
            List.of(cluster.classPathWith(FRUGAL)),
            "org.apache.hadoop.util.RunJar",
            arguments.toArray(String[]::new));
    cluster.finishJob(client);
    return client;
  }

  private static String changes(Child client) throws IOException {
    return String.join("\n", client.log().stream().filter(it -> it.contains("Frugal: ")).toList());
  }

  /** Records with one key may come in any order, even between two untuned runs. */
  private Map<String, List<String>> files(String folder) throws IOException {
    var files = new TreeMap<String, List<String>>();
    for (String file : cluster.hdfs().list(folder)) {
      String name = file.substring(folder.length());
      String text =
          name.startsWith("/part-") ? new String(cluster.hdfs().read(file), ISO_8859_1) : "";
      files.put(name, text.lines().sorted().toList());
    }
    return files;
  }

  @Override
  public void close() {
    cluster.close();
  }
}
