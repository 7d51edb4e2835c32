package frugal.cluster;

import static frugal.cluster.TrapInputs.FOUR_SPLITS;
import static frugal.cluster.TrapInputs.ONE_LONG_SPLIT;
import static frugal.cluster.TrapInputs.TINY;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;

/** Jobs that a careless tuning would fail, or give another output. */
enum Trap {
  /** This and the next come first, since a split is cut only while no task runs. */
  HEADER(ONE_LONG_SPLIT, TrapCode.ByHeader.class, Comparison.ON_SERVERS),
  /** Is cut in the middle of its lines, and must count each once. */
  OPTED_IN(
      ONE_LONG_SPLIT,
      TrapCode.ByOneLongName.class,
      Comparison.ON_SERVERS,
      "mapreduce.frugal.split-independent=true"),
  TASK_NUMBERS(FOUR_SPLITS, TrapCode.ByTaskNumber.class, Comparison.ON_ONE_CORE),
  COMBINER(
      ONE_LONG_SPLIT,
      TrapCode.ByOneLongName.class,
      "mapreduce.job.combine.class=" + TrapCode.CountsValues.class.getName()),
  TOLERATED_FAILURE(
      FOUR_SPLITS,
      TrapCode.FailsOnFirstLine.class,
      Comparison.ON_ONE_CORE,
      "mapreduce.frugal.split-independent=true",
      "mapreduce.map.failures.maxpercent=25"),
  /** The limit holds what a map writes for one split, and not for two. */
  WRITE_LIMIT(
      FOUR_SPLITS,
      TrapCode.WritesScratch.class,
      Comparison.ON_ONE_CORE,
      "mapreduce.frugal.split-independent=true",
      "mapreduce.task.local-fs.write-limit.bytes=2000000",
      "mapreduce.task.progress-report.interval=50"),
  TOOL_OPTIONS(
      TINY,
      TrapCode.Hungry.class,
      "mapreduce.job.reduces=0",
      "mapreduce.map.env=JAVA_TOOL_OPTIONS=-Xmx256m"),
  COMMITTER_FACTORY(
      TINY,
      TrapCode.BySiteOption.class,
      Comparison.ON_SERVERS,
      "mapreduce.job.reduces=0",
      "mapreduce.outputcommitter.factory.scheme.hdfs=" + TrapCode.HungryCommitters.class.getName()),
  /** The master leaves 256 MB of its node, which the map does not run on. */
  LABELS(
      TINY,
      TrapCode.Hungry.class,
      "mapreduce.job.reduces=0",
      "yarn.app.mapreduce.am.resource.mb=7936",
      Comparison.ON_ONE_CORE,
      "mapreduce.map.node-label-expression=server"),
  /** Small enough to run in its master, which lacks the option. */
  TASK_OPTIONS(TINY, TrapCode.BySiteOption.class, Comparison.ON_SERVERS, "mapreduce.job.reduces=0");

  private final TrapInputs input;
  private final Class<? extends Mapper<?, ?, ?, ?>> mapper;
  private final String settings;

  Trap(TrapInputs input, Class<? extends Mapper<?, ?, ?, ?>> mapper, String... settings) {
    this.input = input;
    this.mapper = mapper;
    this.settings = String.join(" ", settings);
  }

  Job job(Configuration site) throws IOException {
    Job job = Job.getInstance(site, name());
    for (String setting : settings.split(" ", -1)) {
      String[] parts = setting.split("=", 2);
      if (parts.length == 2) {
        job.getConfiguration().set(parts[0], parts[1]);
      }
    }
    job.setJarByClass(Trap.class);
    job.setMapperClass(mapper);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPaths(job, input.path());
    return job;
  }
}
