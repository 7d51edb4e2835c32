package frugal.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.GenericOptionsParser;

/**
 * A wordcount that a test can hold in mid-job. Each map leaves its container's id in a local
 * folder, the latch, and then waits for as long as that folder exists.
 */
public final class HeldWordCount {
  static final String LATCH = "held.latch";

  private HeldWordCount() {}

  /** Takes Hadoop's generic options, the latch, the input and the output. */
  public static void main(String[] line) throws Exception {
    Job job = Job.getInstance();
    String[] arguments = new GenericOptionsParser(job.getConfiguration(), line).getRemainingArgs();
    job.getConfiguration().set(LATCH, arguments[0]);
    job.setMaxMapAttempts(1);
    job.setJarByClass(HeldWordCount.class);
    job.setMapperClass(HeldMapper.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPaths(job, arguments[1]);
    FileOutputFormat.setOutputPath(job, new org.apache.hadoop.fs.Path(arguments[2]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }

  static void hold(TaskAttemptContext context) throws IOException, InterruptedException {
    Path latch = Path.of(context.getConfiguration().get(LATCH));
    try {
      Files.createFile(latch.resolve(System.getenv("CONTAINER_ID")));
    } catch (NoSuchFileException e) {
      return; // The latch is already open.
    }
    while (Files.exists(latch)) {
      context.progress();
      Thread.sleep(100);
    }
  }

  public static final class HeldMapper extends TokenCounterMapper {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      hold(context);
    }
  }
}
