package frugal.kit.workload;

import java.io.IOException;
import java.util.ArrayList;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** A MapReduce job for one round of PageRank. It reads and writes a {@link Page} on each line. */
public final class PageRankRound extends Configured implements Tool {
  /** Takes the input and the output folder. */
  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new PageRankRound(), arguments));
  }

  @Override
  public int run(String[] arguments) throws Exception {
    try (Job job = Job.getInstance(getConf(), "PageRank")) {
      job.setJarByClass(PageRankRound.class);
      job.setMapperClass(Share.class);
      job.setReducerClass(Gather.class);
      job.setOutputKeyClass(IntWritable.class);
      job.setOutputValueClass(Text.class);
      FileInputFormat.addInputPath(job, new Path(arguments[0]));
      FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
      return job.waitForCompletion(true) ? 0 : 1;
    }
  }

  /** Sends a share of a page's rank along each link, and the links to the page itself. */
  static final class Share extends Mapper<LongWritable, Text, IntWritable, Text> {
    @Override
    protected void map(
        LongWritable offset,
        Text line,
        Mapper<LongWritable, Text, IntWritable, Text>.Context context)
        throws IOException, InterruptedException {
      Page page = Page.parse(line.toString());
      context.write(new IntWritable(page.id()), new Text(page.withRank(0).toString()));
      for (int link : page.links()) {
        context.write(new IntWritable(link), new Text(link + " " + page.share()));
      }
    }
  }

  static final class Gather extends Reducer<IntWritable, Text, IntWritable, Text> {
    @Override
    protected void reduce(
        IntWritable id,
        Iterable<Text> parts,
        Reducer<IntWritable, Text, IntWritable, Text>.Context context)
        throws IOException, InterruptedException {
      long shares = 0;
      var links = new ArrayList<Integer>();
      for (Text text : parts) {
        Page part = Page.parse(text.toString());
        shares += part.rank();
        links.addAll(part.links());
      }
      context.write(null, new Text(new Page(id.get(), Page.rankOf(shares), links).toString()));
    }
  }
}
