package frugal.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * Copies lines with their offsets. A map that prefetches first lets its budget fill and waits at a
 * {@link Latch}. The first map also interrupts its fetcher, and the second uses up its heap.
 */
public final class TroubledCopy {
  private static final String LATCH = "troubled.latch";

  private TroubledCopy() {}

  /** Takes Hadoop's options, the latch, the input and the output. */
  public static void main(String[] arguments) throws Exception {
    var options = new GenericOptionsParser(arguments);
    String[] paths = options.getRemainingArgs();
    Job job = Job.getInstance(options.getConfiguration());
    job.getConfiguration().set(LATCH, paths[0]);
    job.setMaxMapAttempts(1);
    job.setJarByClass(TroubledCopy.class);
    job.setMapperClass(TroubledMapper.class);
    job.setNumReduceTasks(0);
    FileInputFormat.addInputPaths(job, paths[1]);
    FileOutputFormat.setOutputPath(job, new Path(paths[2]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }

  public static final class TroubledMapper extends Mapper<LongWritable, Text, LongWritable, Text> {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      Optional<Thread> fetcher =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().equals("frugal-prefetch"))
              .findAny();
      if (fetcher.isEmpty()) {
        return;
      }
      while (!awaitsRoom(fetcher.get())) {
        Thread.sleep(20);
      }
      switch (context.getTaskAttemptID().getTaskID().getId()) {
        case 0 -> fetcher.get().interrupt();
        case 1 -> useUpHeap();
        default -> {}
      }
      var latch = java.nio.file.Path.of(context.getConfiguration().get(LATCH));
      Files.createFile(latch.resolve(System.getenv("CONTAINER_ID")));
      while (Files.exists(latch)) {
        context.progress();
        Thread.sleep(100);
      }
    }

    private static boolean awaitsRoom(Thread fetcher) {
      return fetcher.getState() == Thread.State.WAITING
          && Arrays.toString(fetcher.getStackTrace()).contains("awaitSlot");
    }

    /** A JVM gives up every soft reference before it refuses. */
    private static void useUpHeap() {
      try {
        Arrays.fill(new byte[(int) Runtime.getRuntime().maxMemory()], (byte) 1);
      } catch (OutOfMemoryError refused) {
        return;
      }
      throw new IllegalStateException("The heap held an array of its own size.");
    }
  }
}
