package frugal.prefetch;

import java.io.IOException;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter;
import org.apache.hadoop.util.ReflectionUtils;

/** {@link PrefetchingFormat} for the {@code mapred} interface. */
public final class OldPrefetchingFormat<K, V> implements InputFormat<K, V> {
  public static final String KEY = "mapred.input.format.class";

  @Override
  public InputSplit[] getSplits(JobConf job, int wanted) throws IOException {
    return original(job).getSplits(job, wanted);
  }

  @Override
  public RecordReader<K, V> getRecordReader(InputSplit split, JobConf job, Reporter reporter)
      throws IOException {
    FileSplit stretch = (FileSplit) split;
    long start = stretch.getStart();
    long length = stretch.getLength();
    Prefetch prefetch = new Prefetch(stretch.getPath(), start, length, job);
    FileSplit detour = new FileSplit(prefetch.path(), start, length, new String[0]);
    RecordReader<K, V> reader = original(job).getRecordReader(detour, job, reporter);
    return new RecordReader<K, V>() {
      @Override
      public boolean next(K key, V value) throws IOException {
        return reader.next(key, value);
      }

      @Override
      public K createKey() {
        return reader.createKey();
      }

      @Override
      public V createValue() {
        return reader.createValue();
      }

      @Override
      public long getPos() throws IOException {
        return reader.getPos();
      }

      @Override
      public float getProgress() throws IOException {
        return reader.getProgress();
      }

      @Override
      public void close() throws IOException {
        reader.close();
        prefetch.report(reporter.getCounter(FileInputFormatCounter.BYTES_READ));
      }
    };
  }

  @SuppressWarnings("unchecked") // The types are those of the format that this stands in for.
  private InputFormat<K, V> original(JobConf job) {
    return ReflectionUtils.newInstance(Prefetch.unwrap(job, KEY, InputFormat.class), job);
  }
}
