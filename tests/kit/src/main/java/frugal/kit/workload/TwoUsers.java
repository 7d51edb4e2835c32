package frugal.kit.workload;

import frugal.kit.Child;
import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.fs.Path;

/** Three jobs at once: one user's Terasort and wordcount, and another's small wordcount. */
record TwoUsers(double scale) implements Workload {
  /** One of Hadoop's example programs, with the workload that has its input and check. */
  private record Job(String user, String program, Workload workload) {
    Path in(Path folder) {
      return new Path(folder, user + "-" + program);
    }
  }

  private List<Job> jobs() {
    return List.of(
        new Job("alice", "terasort", new Terasort(scale / 2)),
        new Job("alice", "wordcount", new Wordcount(scale / 2)),
        new Job("bob", "wordcount", new Wordcount(scale / 8)));
  }

  @Override
  public void generate(Client client, Path input) throws IOException {
    for (Job job : jobs()) {
      job.workload.generate(client, job.in(input));
    }
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    var started = new ArrayList<Child>();
    for (Job job : jobs()) {
      Client user = Workload.withReducers(client.as(job.user), scale);
      started.add(user.example(job.program, job.in(input), job.in(output)));
    }
    for (Child child : started) {
      child.requireSuccess();
    }
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    var all = new StringJoiner("; ");
    for (Job job : jobs()) {
      all.add(job.workload.expected(files, job.in(input)));
    }
    return all.toString();
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    var all = new StringJoiner("; ");
    for (Job job : jobs()) {
      all.add(job.workload.found(files, job.in(output)));
    }
    return all.toString();
  }
}
