package frugal.kit.local;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Child;
import frugal.kit.KitException;
import frugal.kit.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code make soak}. */
@CommandLine.Command(name = "soak", description = "Small jobs, while daemons are killed at random.")
public final class Soak implements Callable<Integer> {
  private static final List<String> QUEUES = List.of("default", "other");
  private static final int MOST_JOBS = 3;
  private static final int LONGEST_GAP_SECONDS = 40;
  private static final int LONGEST_JOB_SECONDS = 900;

  private record Submission(String name, Child client, Words words, long second) {}

  @Parameters(index = "0", paramLabel = "MINUTES")
  int minutes;

  @Parameters(index = "1", paramLabel = "SEED")
  long seed;

  @Parameters(index = "2", arity = "0..1", paramLabel = "HADOOP")
  String version;

  private Cluster cluster;
  private Random random;
  private final Stopwatch watch = new Stopwatch();
  private final List<Submission> running = new ArrayList<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private Child shownToBeFrugal;
  private long nextJob;
  private int submitted;
  private int correct;

  @Override
  public Integer call() throws IOException {
    Setup setup = new Setup("soak", Hadoop.named(version)).with("recovery").with("soak");
    try (Cluster started = Cluster.start(setup.withQueues("default=50", "other=50").withAgents())) {
      cluster = started;
      random = new Random(seed);
      say("Hadoop is up. The logs are in " + cluster.files().logs());
      run(minutes * 60L, new Outages(cluster, new Random(random.nextLong()), this::say));
    }
    return 0;
  }

  private void run(long seconds, Outages outages) throws IOException {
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
      throw new KitException(String.join("\n", problems));
    }
    say("Frugal was the scheduler, no audit found a fault, and every account is at zero.");
  }

  private void submit() throws IOException {
    if (now() < nextJob || running.size() == MOST_JOBS) {
      return;
    }
    nextJob = now() + random.nextInt(LONGEST_GAP_SECONDS);
    String name = "job" + ++submitted;
    var words =
        Words.write(cluster.hdfs(), name, 1 + random.nextInt(5), 100 + random.nextInt(2000));
    Child client =
        cluster.submit(
            name,
            cluster.files().examples(),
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
      } catch (KitException e) {
        complain(job.name() + ": " + e.getMessage());
      }
      running.remove(job);
    }
  }

  /** Without a history server a client's word is not enough. Fails if the job ended otherwise. */
  private boolean hasSucceeded(Child client) throws IOException {
    String id = Cluster.application(client).orElseThrow();
    JsonNode application = cluster.ask("apps/" + id).get("app");
    String status = application.get("finalStatus").asText();
    if (status.matches("FAILED|KILLED")) {
      throw new KitException("%s %s: %s".formatted(id, status, application.get("diagnostics")));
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
    new Books(cluster).faults().forEach(this::complain);
    if (!cluster.resourceManager().equals(shownToBeFrugal)) {
      cluster.requireFrugal();
      shownToBeFrugal = cluster.resourceManager();
    }
  }

  private void settle() throws IOException {
    var books = new Books(cluster);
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
