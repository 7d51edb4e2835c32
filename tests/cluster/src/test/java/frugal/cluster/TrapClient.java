package frugal.cluster;

import java.util.ArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/** Runs the job of every {@link Trap}, side by side and from one JVM. */
public final class TrapClient {
  /** Printed with a trap's name, before the lines that the hook logs for it. */
  static final String SUBMITTING = "Submitting the trap ";

  private TrapClient() {}

  /** Takes Hadoop's options and the folder for the outputs, where a job's failure shows. */
  public static void main(String[] arguments) throws Exception {
    var options = new GenericOptionsParser(arguments);
    for (TrapInputs input : TrapInputs.values()) {
      input.writeIfAbsent(FileSystem.get(options.getConfiguration()));
    }
    // Without a history server, only a client that is watching gets a job's counters.
    ExecutorService watchers = Executors.newCachedThreadPool();
    try {
      var ends = new ArrayList<Future<Boolean>>();
      for (Trap trap : Trap.values()) {
        Job job = trap.job(options.getConfiguration());
        FileOutputFormat.setOutputPath(job, new Path(options.getRemainingArgs()[0], trap.name()));
        System.out.println(SUBMITTING + trap);
        job.submit();
        ends.add(watchers.submit(() -> job.waitForCompletion(/* verbose= */ true)));
      }
      for (Future<Boolean> end : ends) {
        end.get();
      }
    } finally {
      watchers.shutdownNow();
    }
  }
}
