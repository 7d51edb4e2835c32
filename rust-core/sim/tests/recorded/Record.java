import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import com.ning.compress.lzf.LZFOutputStream;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.jobhistory.*;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.xerial.snappy.SnappyOutputStream;

/**
 * Writes the samples in this folder: a job's history with Hadoop's EventWriter, and the event log
 * named spark with the streams behind Spark's codecs. Run it here as `java -cp JARS Record.java`,
 * with the jars of Hadoop 3.4.2 and Spark 4.0.1.
 */
class Record {
  static final long T = 1_700_000_000_000L;
  static final JobID JOB = JobID.forName("job_1700000000000_0007");

  public static void main(String[] unused) throws Exception {
    var write = EventWriter.class.getDeclaredMethod("write", HistoryEvent.class);
    write.setAccessible(true);
    for (var mode : EventWriter.WriteMode.values()) {
      var file = new FileOutputStream(mode.name().toLowerCase() + ".jhist");
      var writer = new EventWriter(new FSDataOutputStream(file, null), mode);
      for (HistoryEvent event : history()) {
        write.invoke(writer, event);
      }
      writer.close();
    }
    // Small blocks, so that a short log has several.
    pack(new LZ4BlockOutputStream(new FileOutputStream("spark.lz4"), 256));
    pack(new LZFOutputStream(new FileOutputStream("spark.lzf")).setFinishBlockOnFlush(true));
    pack(new SnappyOutputStream(new FileOutputStream("spark.snappy")));
    pack(new ZstdOutputStreamNoFinalizer(new FileOutputStream("spark.zstd")).setCloseFrameOnFlush(true));
  }

  static void pack(OutputStream out) throws Exception {
    try (out) {
      for (String line : Files.readAllLines(Path.of("spark"))) {
        out.write((line + "\n").getBytes());
        out.flush();
      }
    }
  }

  /** Two maps, of which one fails at first, and a reducer that starts before the second ends. */
  static List<HistoryEvent> history() {
    var master = ContainerId.fromString("container_1700000000000_0007_01_000001");
    TaskAttemptID first = attempt("m_000000_0"), failed = attempt("m_000001_0");
    TaskAttemptID second = attempt("m_000001_1"), reducer = attempt("r_000000_0");
    Counters none = new Counters(), total = new Counters();
    total.findCounter(JobCounter.MILLIS_MAPS).setValue(32_000);
    total.findCounter(JobCounter.MB_MILLIS_MAPS).setValue(32_000 * 768);
    total.findCounter(JobCounter.VCORES_MILLIS_MAPS).setValue(32_000);
    total.findCounter(JobCounter.MILLIS_REDUCES).setValue(16_000);
    total.findCounter(JobCounter.MB_MILLIS_REDUCES).setValue(16_000 * 2048);
    total.findCounter(JobCounter.VCORES_MILLIS_REDUCES).setValue(16_000 * 2);
    int[][] splits = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
    return List.of(
        new AMStartedEvent(master.getApplicationAttemptId(), T + 2000, master, "w1", 8041, 8042, T),
        new JobSubmittedEvent(JOB, "tri à bulles", "ann", T, "job.xml", Map.of(), "default"),
        new JobQueueChangeEvent(JOB, "root.etl"),
        new JobInitedEvent(JOB, T + 5000, 2, 1, "INITED", false),
        new JobInfoChangeEvent(JOB, T, T + 5000),
        new TaskStartedEvent(first.getTaskID(), T + 5000, TaskType.MAP, "w1,w2"),
        started(first, 7000),
        started(failed, 7000),
        new TaskAttemptUnsuccessfulCompletionEvent(failed, TaskType.MAP, "FAILED", T + 9000, "w2", "exit 1\n"),
        started(second, 10_000),
        new MapAttemptFinishedEvent(first, TaskType.MAP, "SUCCEEDED", T + 16_000, T + 17_000, "w1", 8041, "/r", "", none, splits),
        new TaskFinishedEvent(first.getTaskID(), first, T + 17_000, TaskType.MAP, "SUCCEEDED", none),
        started(reducer, 26_000),
        new MapAttemptFinishedEvent(second, TaskType.MAP, "SUCCEEDED", T + 29_000, T + 30_000, "w1", 8041, "/r", "", none, splits),
        new ReduceAttemptFinishedEvent(reducer, TaskType.REDUCE, "SUCCEEDED", T + 31_000, T + 32_000, T + 42_000, "w1", 8041, "/r", "", none, splits),
        new JobFinishedEvent(JOB, T + 43_000, 2, 1, 1, 0, 0, 0, none, none, total));
  }

  static TaskAttemptID attempt(String end) {
    return TaskAttemptID.forName("attempt_1700000000000_0007_" + end);
  }

  static HistoryEvent started(TaskAttemptID id, long after) {
    var container = ContainerId.fromString("container_1700000000000_0007_01_000002");
    return new TaskAttemptStartedEvent(id, id.getTaskType(), T + after, "w1", 8042, 13562, container, "NODE_LOCAL", "VIRGIN");
  }
}
