package frugal.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.bench.results.BenchException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.RandomTextWriter;
import org.apache.hadoop.examples.WordCount;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.util.ToolRunner;

/** Hadoop's WordCount on its random text. Its counts must match ones made here, without Hadoop. */
class Wordcount implements Workload {
  /** 191 MB. */
  private static final long BYTES = 200_000_000;

  @Override
  public boolean generate(Configuration conf, double scale, Path input) throws Exception {
    long bytes = Math.round(BYTES * scale);
    conf.setLong(RandomTextWriter.TOTAL_BYTES, bytes);
    conf.setLong(RandomTextWriter.BYTES_PER_MAP, bytes / Workload.generators(bytes));
    String[] arguments = {"-outFormat", TextOutputFormat.class.getName(), input.toString()};
    return ToolRunner.run(conf, new RandomTextWriter(), arguments) == 0;
  }

  /** The example's own main method ends by exiting, so the job is put together here. */
  @Override
  public boolean run(Configuration conf, Path input, Path output) throws Exception {
    try (Job job = Job.getInstance(conf, "word count")) {
      job.setJarByClass(WordCount.class);
      job.setMapperClass(WordCount.TokenizerMapper.class);
      job.setCombinerClass(WordCount.IntSumReducer.class);
      job.setReducerClass(WordCount.IntSumReducer.class);
      job.setOutputKeyClass(Text.class);
      job.setOutputValueClass(IntWritable.class);
      FileInputFormat.addInputPath(job, input);
      FileOutputFormat.setOutputPath(job, output);
      return job.waitForCompletion(true);
    }
  }

  @Override
  public String fingerprintOfInput(FileSystem files, Path input) throws IOException {
    var counts = new HashMap<String, Long>();
    forEachLine(
        files,
        input,
        words -> {
          while (words.hasMoreTokens()) {
            counts.merge(words.nextToken(), 1L, Long::sum);
          }
        });
    return fingerprint(counts);
  }

  @Override
  public String fingerprintOfOutput(FileSystem files, Path output) throws IOException {
    var counts = new HashMap<String, Long>();
    forEachLine(
        files,
        output,
        fields -> {
          String word = fields.nextToken();
          if (counts.put(word, Long.valueOf(fields.nextToken())) != null) {
            throw new BenchException("The output has '%s' twice.".formatted(word));
          }
        });
    return fingerprint(counts);
  }

  private static void forEachLine(FileSystem files, Path folder, Consumer<StringTokenizer> action)
      throws IOException {
    for (Path part : Workload.parts(files, folder)) {
      try (var lines = new BufferedReader(new InputStreamReader(files.open(part), UTF_8))) {
        lines.lines().map(StringTokenizer::new).forEach(action);
      }
    }
  }

  private static String fingerprint(Map<String, Long> counts) {
    var crc = new CRC32();
    crc.update(new TreeMap<>(counts).toString().getBytes(UTF_8));
    return "%d distinct words with checksum %x".formatted(counts.size(), crc.getValue());
  }
}
