package frugal.prefetch;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.util.ReflectionUtils;

/** Stands in for a job's input format, whose own reader then reads through a {@link Prefetch}. */
public final class PrefetchingFormat<K, V> extends InputFormat<K, V> {
  public static final String KEY = MRJobConfig.INPUT_FORMAT_CLASS_ATTR;

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException, InterruptedException {
    return original(job.getConfiguration()).getSplits(job);
  }

  @Override
  public RecordReader<K, V> createRecordReader(InputSplit split, TaskAttemptContext task)
      throws IOException, InterruptedException {
    FileSplit stretch = (FileSplit) split;
    long start = stretch.getStart();
    long length = stretch.getLength();
    Prefetch prefetch = new Prefetch(stretch.getPath(), start, length, task.getConfiguration());
    FileSplit detour = new FileSplit(prefetch.path(), start, length, null);
    RecordReader<K, V> reader = original(task.getConfiguration()).createRecordReader(detour, task);
    return new RecordReader<K, V>() {
      @Override
      public void initialize(InputSplit unused, TaskAttemptContext context)
          throws IOException, InterruptedException {
        reader.initialize(detour, context);
      }

      @Override
      public boolean nextKeyValue() throws IOException, InterruptedException {
        return reader.nextKeyValue();
      }

      @Override
      public K getCurrentKey() throws IOException, InterruptedException {
        return reader.getCurrentKey();
      }

      @Override
      public V getCurrentValue() throws IOException, InterruptedException {
        return reader.getCurrentValue();
      }

      @Override
      public float getProgress() throws IOException, InterruptedException {
        return reader.getProgress();
      }

      @Override
      public void close() throws IOException {
        reader.close();
        prefetch.report(task.getCounter(FileInputFormatCounter.BYTES_READ));
      }
    };
  }

  @SuppressWarnings("unchecked") // The types are those of the format that this stands in for.
  private InputFormat<K, V> original(Configuration conf) {
    return ReflectionUtils.newInstance(Prefetch.unwrap(conf, KEY, InputFormat.class), conf);
  }
}
