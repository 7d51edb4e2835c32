package frugal.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/**
 * A map-only job that, like an export to a database, must not run a map twice. Each attempt creates
 * a file of its own in a local folder. All but the first maps then wait at a {@link Latch}.
 */
public final class SideEffects {
  static final int QUICK_MAPS = 3;

  private static final String EFFECTS = "effects.folder";

  private SideEffects() {}

  /** Takes the folder, the latch and the input. */
  public static void main(String[] arguments) throws Exception {
    Job job = Job.getInstance();
    job.getConfiguration().set(EFFECTS, arguments[0]);
    job.getConfiguration().set(HeldWordCount.LATCH, arguments[1]);
    job.setJarByClass(SideEffects.class);
    job.setMapperClass(EffectMapper.class);
    job.setNumReduceTasks(0);
    job.setOutputFormatClass(NullOutputFormat.class);
    FileInputFormat.addInputPaths(job, arguments[2]);
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }

  public static final class EffectMapper extends Mapper<Object, Object, Object, Object> {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      int map = context.getTaskAttemptID().getTaskID().getId();
      Files.createTempFile(Path.of(context.getConfiguration().get(EFFECTS)), map + "-", "");
      if (map >= QUICK_MAPS) {
        HeldWordCount.hold(context);
      }
    }
  }
}
