package frugal.cluster;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;

/** {@code make soak}: a stream of small jobs, while daemons are killed at random. */
public final class Soak {
  private static final List<String> QUEUES = List.of("default", "other");
  private static final int MOST_JOBS = 3;
  private static final int LONGEST_GAP_SECONDS = 40;
  private static final int LONGEST_JOB_SECONDS = 900;

  private record Submission(String name, Child client, Words words, long second) {}

  private final Cluster cluster;
  private final Books books;
  private final Outages outages;
  private final Random random;
  private final Stopwatch watch = new Stopwatch();
  private final List<Submission> running = new ArrayList<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private Child shownToBeFrugal;
  private long nextJob;
  private int submitted;
  private int correct;

  private Soak(Cluster cluster, long seed) {
    this.cluster = cluster;
    books = new Books(cluster);
    random = new Random(seed);
    outages = new Outages(cluster, new Random(random.nextLong()), this::say);
  }

  /** Takes the minutes, the seed and, optionally, the Hadoop version. */
  public static void main(String[] arguments) throws IOException {
    try {
      if (arguments.length < 2
          || !(arguments[0] + " " + arguments[1]).matches("\\d{1,6} \\d{1,18}")) {
        throw new ClusterException("MINUTES and SEED must be whole numbers.");
      }
      Hadoop hadoop = arguments.length == 2 ? Hadoop.preferred() : Hadoop.named(arguments[2]);
      try (Cluster cluster = Cluster.start(setup(hadoop))) {
        System.out.printf("Hadoop %s is up. The logs are in %s%n", hadoop, cluster.files().logs());
        new Soak(cluster, Long.parseLong(arguments[1])).run(Long.parseLong(arguments[0]) * 60);
      }
    } catch (CancellationException e) {
      // Ctrl-C. The JVM is already exiting, and does so once the cluster has stopped.
    } catch (ClusterException e) {
      System.err.println("\nThe soak failed: " + e.getMessage());
      System.exit(1);
    }
  }

  private static Setup setup(Hadoop hadoop) throws IOException {
    Setup setup = new Setup("soak", hadoop).with("recovery").with("soak");
    String root = "yarn.scheduler.capacity.root.";
    setup.capacityScheduler.put(root + "queues", String.join(",", QUEUES));
    QUEUES.forEach(queue -> setup.capacityScheduler.put(root + queue + ".capacity", "50"));
    for (Node node : setup.nodes) {
      setup.agentJars.put(node.host(), Resources.PROJECT.resolve("dist/frugal-yarn.jar"));
    }
    return setup;
  }

  private void run(long seconds) throws IOException {
    while (now() < seconds || !running.isEmpty() || !outages.areOver()) {
      cluster.requireDaemons();
      try {
        audit();
        collect();
      } catch (IOException e) {
        // The ResourceManager is away. A job that is never collected runs out of time.
      }
      giveUpOnLateJobs();
      if (now() < seconds) {
        submit();
        outages.strike(now());
      }
      outages.mend(now());
      LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    }
    settle();
    say("Killed: " + outages.counts());
    say("%d of %d jobs were correct.".formatted(correct, submitted));
    if (!problems.isEmpty()) {
      throw new ClusterException(String.join("\n", problems));
    }
    say("Frugal was the scheduler, no audit found a fault, and every account is at zero.");
  }

  private void submit() throws IOException {
    if (now() < nextJob || running.size() == MOST_JOBS) {
      return;
    }
    nextJob = now() + random.nextInt(LONGEST_GAP_SECONDS);
    String name = "job" + ++submitted;
    var words = new Words(cluster.hdfs(), name, 1 + random.nextInt(5), 100 + random.nextInt(2000));
    Child client =
        cluster.submit(
            name,
            cluster.files().path("hadoop/examples.jar"),
            "wordcount",
            "-Dmapreduce.job.queuename=" + QUEUES.get(random.nextInt(QUEUES.size())),
            "-Dmapreduce.job.reduces=" + (1 + random.nextInt(2)),
            "-Dmapreduce.map.memory.mb=" + 256 * (2 + random.nextInt(3)),
            words.input(),
            words.output());
    running.add(new Submission(name, client, words, now()));
  }

  private void collect() throws IOException {
    for (Submission job : List.copyOf(running)) {
      if (job.client().isAlive()) {
        continue;
      }
      try {
        job.client().requireSuccess();
        if (!hasSucceeded(job.client())) {
          continue;
        }
        say("%s took %d s: %s".formatted(job.name(), now() - job.second(), job.words().check()));
        correct++;
      } catch (ClusterException e) {
        complain(job.name() + ": " + e.getMessage());
      }
      running.remove(job);
    }
  }

  /** Without a history server a client's word is not enough. Fails if the job ended otherwise. */
  private boolean hasSucceeded(Child client) throws IOException {
    String id = Job.id(client).orElseThrow().replace("job", "application");
    JsonObject application = cluster.ask("apps/" + id).getAsJsonObject("app");
    String status = application.get("finalStatus").getAsString();
    if (status.matches("FAILED|KILLED")) {
      throw new ClusterException("%s %s: %s".formatted(id, status, application.get("diagnostics")));
    }
    return status.equals("SUCCEEDED");
  }

  private void giveUpOnLateJobs() throws IOException {
    for (Submission job : List.copyOf(running)) {
      if (now() - job.second() > LONGEST_JOB_SECONDS) {
        complain(job.client().failure("did not end in time").getMessage());
        job.client().kill();
        running.remove(job);
      }
    }
  }

  private void audit() throws IOException {
    books.faults().forEach(this::complain);
    if (!cluster.resourceManager().equals(shownToBeFrugal)) {
      cluster.requireFrugal();
      shownToBeFrugal = cluster.resourceManager();
    }
  }

  private void settle() throws IOException {
    cluster.awaitNodes();
    cluster.await(cluster.resourceManager(), "hear from every agent", books::hasFactsOfEveryNode);
    cluster.await(
        cluster.resourceManager(),
        "bring its accounts to zero",
        () -> {
          List<String> balances = books.balances();
          if (!balances.isEmpty()) {
            throw new IOException(String.join(", ", balances));
          }
          return true;
        });
    // Callers share an audit for five seconds, and the last must be of the idle cluster.
    LockSupport.parkNanos(Duration.ofSeconds(6).toNanos());
    audit();
  }

  private void complain(String problem) {
    if (problems.add(problem)) {
      say(problem);
    }
  }

  private void say(String line) {
    long second = now();
    System.out.printf("%3d:%02d  %s%n", second / 60, second % 60, line);
  }

  private long now() {
    return watch.read().toSeconds();
  }
}
