package frugal.cluster;

import java.io.IOException;
import java.lang.ref.Reference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.GenericOptionsParser;

/** A wordcount whose maps, with their sort buffer, hold 750 MB of the default heap of 820. */
public final class HungryWordCount {
  private static final int HELD_MB = 650;

  private HungryWordCount() {}

  /** Takes Hadoop's options, the input and the output. */
  public static void main(String[] arguments) throws Exception {
    var conf = new Configuration();
    String[] paths = new GenericOptionsParser(conf, arguments).getRemainingArgs();
    Job job = Job.getInstance(conf);
    job.setJarByClass(HungryWordCount.class);
    job.setMapperClass(HungryMapper.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPaths(job, paths[0]);
    FileOutputFormat.setOutputPath(job, new Path(paths[1]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }

  public static final class HungryMapper extends TokenCounterMapper {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      byte[][] held = new byte[HELD_MB << 10][1008];
      try {
        super.run(context);
      } finally {
        Reference.reachabilityFence(held);
      }
    }
  }
}
