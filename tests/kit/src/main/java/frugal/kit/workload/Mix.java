package frugal.kit.workload;

import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;

/** Jobs of two users on one cluster. */
record Mix(double scale, List<Job> jobs) implements Workload {
  /** A workload whose client starts so many seconds into the run. */
  record Job(int second, String user, String name, Workload workload) {
    Path in(Path folder) {
      return new Path(folder, user + "-" + name);
    }
  }

  /** At once: one user's Terasort and wordcount, and another's small wordcount. */
  static Mix ofMapReduce(double scale) {
    return new Mix(
        scale,
        List.of(
            new Job(0, "alice", "terasort", new Terasort(scale / 2)),
            new Job(0, "alice", "wordcount", new Wordcount(scale / 2)),
            new Job(0, "bob", "wordcount", new Wordcount(scale / 8))));
  }

  /** A Terasort, and behind it a Spark sort and two small wordcounts. */
  static Mix withSparkBehind(double scale) {
    return new Mix(
        scale,
        List.of(
            new Job(0, "alice", "terasort", new Terasort(scale / 2)),
            new Job(5, "bob", "sort", new SparkSort(scale / 4, DeployMode.CLUSTER)),
            new Job(15, "bob", "wordcount", new Wordcount(scale / 8)),
            new Job(25, "alice", "wordcount", new Wordcount(scale / 4))));
  }

  /** A Spark sort, and behind it a wordcount and two small Terasorts. */
  static Mix withSparkAhead(double scale) {
    return new Mix(
        scale,
        List.of(
            new Job(0, "alice", "sort", new SparkSort(scale / 2, DeployMode.CLUSTER)),
            new Job(20, "bob", "wordcount", new Wordcount(scale / 2)),
            new Job(25, "alice", "terasort", new Terasort(scale / 8)),
            new Job(40, "bob", "terasort", new Terasort(scale / 4))));
  }

  @Override
  public void generate(Client client, Path input) throws IOException {
    for (Job job : jobs) {
      job.workload.generate(client, job.in(input));
    }
  }

  /** Fails as soon as any job does. */
  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    var threads = Executors.newCachedThreadPool();
    var runs = new ExecutorCompletionService<Job>(threads);
    try {
      for (Job job : jobs) {
        Client user = Workload.withReducers(client.as(job.user), scale);
        var unused =
            runs.submit(
                () -> {
                  TimeUnit.SECONDS.sleep(job.second);
                  job.workload.run(user, job.in(input), job.in(output));
                  return job;
                });
      }
      for (int left = jobs.size(); left > 0; left--) {
        runs.take().get();
      }
    } catch (ExecutionException e) {
      ExceptionUtils.rethrow(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while the jobs ran.");
    } finally {
      threads.shutdownNow();
    }
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    var all = new StringJoiner("; ");
    for (Job job : jobs) {
      all.add(job.workload.expected(files, job.in(input)));
    }
    return all.toString();
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    var all = new StringJoiner("; ");
    for (Job job : jobs) {
      all.add(job.workload.found(files, job.in(output)));
    }
    return all.toString();
  }
}
