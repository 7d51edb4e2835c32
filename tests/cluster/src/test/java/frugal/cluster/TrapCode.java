package frugal.cluster;

import java.io.IOException;
import java.lang.ref.Reference;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.PathOutputCommitterFactory;

/** The classes that the jobs of {@link Trap} bring with them. */
public final class TrapCode {
  /** Nearly all of a task's default heap of 820 MB, and most of a master's. */
  private static final int HELD_MB = 750;

  private TrapCode() {}

  private static byte[][] fillHeap() {
    return new byte[HELD_MB << 10][1008];
  }

  /** Counts lines under a name that its subclass gives to each. */
  private abstract static class Counter extends Mapper<LongWritable, Text, Text, LongWritable> {
    abstract String name(long offset, Text line, Context context);

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(new Text(name(offset.get(), line, context)), new LongWritable(1));
    }
  }

  /** Keeps the first line that it sees in a field, which looks like any reused buffer. */
  public static final class ByHeader extends Counter {
    private final Text header = new Text();

    @Override
    String name(long offset, Text line, Context context) {
      if (header.getLength() == 0) {
        header.set(line.copyBytes(), 0, TrapInputs.KEY_BYTES);
      }
      return header.toString();
    }
  }

  public static final class ByTaskNumber extends Counter {
    @Override
    String name(long offset, Text line, Context context) {
      return "map " + context.getTaskAttemptID().getTaskID().getId();
    }
  }

  /** Fills the sort buffer as fast as it reads, with one key. */
  public static final class ByOneLongName extends Counter {
    private static final String NAME = "x".repeat(TrapInputs.ROW_BYTES);

    @Override
    String name(long offset, Text line, Context context) {
      return NAME;
    }
  }

  public static final class FailsOnFirstLine extends Counter {
    @Override
    String name(long offset, Text line, Context context) {
      if (offset == 0) {
        throw new IllegalArgumentException("This line is damaged.");
      }
      return "sound";
    }
  }

  /** Writes as much to its local disk as it read, and lingers until Hadoop has checked that. */
  public static final class WritesScratch extends Counter {
    @Override
    String name(long offset, Text line, Context context) {
      return "line";
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      try (var out = FileSystem.getLocal(context.getConfiguration()).create(new Path("scratch"))) {
        out.write(new byte[(int) context.getInputSplit().getLength()]);
      }
      for (int report = 0; report < 5; report++) {
        context.progress();
        Thread.sleep(100);
      }
    }
  }

  public static final class BySiteOption extends Counter {
    static final String OPTION = "site.option";

    @Override
    String name(long offset, Text line, Context context) {
      return System.getProperty(OPTION, "unset");
    }
  }

  public static final class Hungry extends Counter {
    private final byte[][] held = fillHeap();

    @Override
    String name(long offset, Text line, Context context) {
      return held.length + " KB";
    }
  }

  /** Counts its values where it should add them, so it is right only if it runs once. */
  public static final class CountsValues extends Reducer<Text, LongWritable, Text, LongWritable> {
    @Override
    protected void reduce(
        Text key,
        Iterable<LongWritable> values,
        Reducer<Text, LongWritable, Text, LongWritable>.Context context)
        throws IOException, InterruptedException {
      long count = 0;
      for (var each = values.iterator(); each.hasNext(); each.next()) {
        count++;
      }
      context.write(key, new LongWritable(count));
    }
  }

  /** Its committer needs the master's heap, as one that gathers an object store's uploads does. */
  public static final class HungryCommitters extends PathOutputCommitterFactory {
    @Override
    public PathOutputCommitter createOutputCommitter(Path output, TaskAttemptContext task)
        throws IOException {
      return new FileOutputCommitter(output, task) {
        @Override
        public void commitJob(JobContext job) throws IOException {
          byte[][] held = fillHeap();
          try {
            super.commitJob(job);
          } finally {
            Reference.reachabilityFence(held);
          }
        }
      };
    }
  }
}
