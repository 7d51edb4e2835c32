package frugal.prefetch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.util.ReflectionUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hadoop's readers give the same records for each split, wherever the file is cut. */
class FormatsTest {
  private static final int RECORDS = 400;

  @TempDir File folder;
  private final JobConf conf = new JobConf();
  private final Counters.Counter bytesRead = new Counters.Counter();

  @ParameterizedTest
  @CsvSource({
    "mapreduce.lib.input.TextInputFormat, a.txt, 3",
    "mapreduce.lib.input.TextInputFormat, a.gz, 1",
    "mapreduce.lib.input.TextInputFormat, a.bz2, 2",
    "mapreduce.lib.input.KeyValueTextInputFormat, a.txt, 3",
    "mapreduce.lib.input.SequenceFileInputFormat, a.seq, 3",
    "mapred.TextInputFormat, a.txt, 3",
    "mapred.KeyValueTextInputFormat, a.gz, 1",
    "mapred.SequenceFileInputFormat, a.seq, 3"
  })
  void theRecordsAreTheSame(String format, String name, int splits) throws Exception {
    Path file = write(name);
    long length = file.getFileSystem(conf).getFileStatus(file).getLen();
    String original = "org.apache.hadoop." + format;
    boolean isOld = format.startsWith("mapred.");
    String key = isOld ? OldPrefetchingFormat.KEY : PrefetchingFormat.KEY;
    conf.set(Prefetch.FORMAT, original);
    conf.setInt(Prefetch.BUDGET_MB, 1);

    int records = 0;
    for (int nth = 0; nth < splits; nth++) {
      long start = length * nth / splits;
      FileSplit split = new FileSplit(file, start, length * (nth + 1) / splits - start, null);
      conf.set(key, original);
      List<String> expected = isOld ? readOld(split) : read(split);
      bytesRead.setValue(0);
      conf.set(key, (isOld ? OldPrefetchingFormat.class : PrefetchingFormat.class).getName());

      assertTrue(expected.equals(isOld ? readOld(split) : read(split)), "split " + nth);
      assertTrue(bytesRead.getValue() > 0, "the reader did not use the stream");
      assertEquals(original, conf.get(key), "what the mapper sees");
      records += expected.size();
    }
    assertEquals(RECORDS, records);
  }

  private Path write(String name) throws IOException {
    Path file = new Path(new File(folder, name).toURI());
    Random random = new Random(1);
    List<String> values = new ArrayList<>();
    while (values.size() < RECORDS) {
      char[] letters = new char[values.size() == 150 ? 2 * Chunk.BYTES : random.nextInt(5000)];
      for (int at = 0; at < letters.length; at++) {
        letters[at] = (char) ('a' + random.nextInt(26));
      }
      values.add(new String(letters));
    }
    if (name.endsWith(".seq")) {
      writeSequence(file, values);
      return file;
    }
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(file);
    try (OutputStream raw = FileSystem.getLocal(conf).create(file);
        OutputStream out = codec == null ? raw : codec.createOutputStream(raw)) {
      out.write(("key\t" + String.join("\r\nkey\t", values)).getBytes(UTF_8));
    }
    return file;
  }

  private void writeSequence(Path file, List<String> values) throws IOException {
    try (SequenceFile.Writer out =
        SequenceFile.createWriter(
            conf,
            SequenceFile.Writer.file(file),
            SequenceFile.Writer.keyClass(Text.class),
            SequenceFile.Writer.valueClass(Text.class))) {
      for (String value : values) {
        out.append(new Text("key"), new Text(value));
      }
    }
  }

  private List<String> read(FileSplit split) throws Exception {
    TaskAttemptContext task = mock(TaskAttemptContext.class);
    when(task.getConfiguration()).thenReturn(conf);
    when(task.getCounter(any())).thenReturn(bytesRead);
    InputFormat<?, ?> format =
        ReflectionUtils.newInstance(
            conf.getClass(PrefetchingFormat.KEY, null, InputFormat.class), conf);
    List<String> records = new ArrayList<>();
    try (RecordReader<?, ?> reader = format.createRecordReader(split, task)) {
      reader.initialize(split, task);
      while (reader.nextKeyValue()) {
        records.add(reader.getCurrentKey() + " " + reader.getCurrentValue());
      }
    }
    return records;
  }

  private List<String> readOld(FileSplit split) throws IOException {
    Reporter reporter = mock(Reporter.class);
    when(reporter.getCounter(any())).thenReturn(bytesRead);
    org.apache.hadoop.mapred.InputFormat<?, ?> format = conf.getInputFormat();
    return drain(
        format.getRecordReader(new org.apache.hadoop.mapred.FileSplit(split), conf, reporter));
  }

  private static <K, V> List<String> drain(org.apache.hadoop.mapred.RecordReader<K, V> reader)
      throws IOException {
    List<String> records = new ArrayList<>();
    K key = reader.createKey();
    V value = reader.createValue();
    while (reader.next(key, value)) {
      records.add(key + " " + value);
    }
    reader.close();
    return records;
  }
}
