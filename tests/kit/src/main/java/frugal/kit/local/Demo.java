package frugal.cluster;

import frugal.cluster.Job.Role;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;

/** {@code make demo}: Terasort and wordcount on real Hadoop daemons, scheduled by Frugal. */
public final class Demo {
  private static final int ROWS = 200_000;
  private static final String TWO_REDUCERS = "-Dmapreduce.job.reduces=2";

  private final Cluster cluster;

  private Demo(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Takes the Hadoop version as an optional argument. */
  public static void main(String[] arguments) throws IOException {
    try {
      run(arguments.length == 0 ? Hadoop.preferred() : Hadoop.named(arguments[0]));
    } catch (CancellationException e) {
      // Ctrl-C. The JVM is already exiting, and does so once the cluster has stopped.
    } catch (ClusterException e) {
      System.err.println("\nThe demo failed: " + e.getMessage());
      System.exit(1);
    }
  }

  private static void run(Hadoop hadoop) throws IOException {
    if (!hadoop.isFetched()) {
      System.out.printf("Fetching Hadoop %s's jars (once, about 100 MB)%n", hadoop);
      hadoop.fetch();
    }
    System.out.printf(
        "Starting Hadoop %s: HDFS, a ResourceManager and three NodeManagers%n", hadoop);
    Path logs;
    try (Cluster cluster = Cluster.start(new Setup("demo", hadoop))) {
      logs = cluster.files().logs();
      cluster.requireFrugal();
      System.out.printf(
          "The scheduler is frugal.yarn.FrugalScheduler, with libfrugal.so loaded%n%n");
      new Demo(cluster).runJobs();
    }
    System.out.println(
        "Everything has stopped. The logs are in " + Resources.PROJECT.relativize(logs));
  }

  private void runJobs() throws IOException {
    printRow(
        "job",
        "time",
        Node.ALL.stream()
            .map(node -> "%s (%d MB)".formatted(node.host(), node.memoryMb()))
            .toList());
    runJob("teragen", "-Dmapreduce.job.maps=4", Integer.toString(ROWS), "/unsorted");
    runJob("terasort", TWO_REDUCERS, "/unsorted", "/sorted");
    runJob("teravalidate", "/sorted", "/validation");
    var words = new Words(cluster.hdfs(), "demo", 4, 25_000);
    runJob("wordcount", TWO_REDUCERS, words.input(), words.output());

    System.out.println();
    System.out.println("Terasort validated: " + checkTerasort());
    System.out.println("Wordcount checked: " + words.check());
  }

  private String checkTerasort() throws IOException {
    Hdfs hdfs = cluster.hdfs();
    return Rows.check(
        ROWS,
        Rows.of(hdfs.readOutput("/unsorted")),
        Rows.of(hdfs.readOutput("/sorted")),
        new String(hdfs.readOutput("/validation"), StandardCharsets.UTF_8));
  }

  private void runJob(String... arguments) throws IOException {
    Job job = cluster.runExample(arguments);
    printRow(
        arguments[0],
        "%.1f s".formatted(job.time().toMillis() / 1000.0),
        Node.ALL.stream().map(node -> describe(job, node)).toList());
  }

  /** What ran on a node, such as "AM, 2 maps". */
  private static String describe(Job job, Node node) {
    var parts = new ArrayList<String>();
    for (Role role : Role.values()) {
      long count = job.runs(role).stream().filter(run -> run.host().equals(node.host())).count();
      if (count > 0) {
        parts.add(count + " " + role.noun + (count == 1 ? "" : "s"));
      }
    }
    return parts.isEmpty() ? "-" : String.join(", ", parts);
  }

  private static void printRow(String job, String time, List<String> nodes) {
    String cells = nodes.stream().map("%-26s"::formatted).collect(Collectors.joining());
    System.out.println("%-12s %7s   %s".formatted(job, time, cells).stripTrailing());
  }
}
