package frugal.mapreduce;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;

/** How a job ended: {@code Outcome} of the Rust crate {@code frugal-tuning}. */
final class Outcome {
  /** Reading the reports of more would hold the client up. */
  private static final int MOST_REDUCERS = 2000;

  final String key;
  final long inputBytes;
  final int maps;
  final int reducers;
  final boolean compressed;
  final Map<String, Long> counters = new TreeMap<>();
  final List<Long> reducersCpuMs = new ArrayList<>();
  boolean succeeded;

  Outcome(String key, long inputBytes, Configuration conf) {
    this.key = key;
    this.inputBytes = inputBytes;
    maps = conf.getInt(MRJobConfig.NUM_MAPS, 0);
    reducers = conf.getInt(MRJobConfig.NUM_REDUCES, 1);
    compressed = conf.getBoolean(MRJobConfig.MAP_OUTPUT_COMPRESS, false);
  }

  /** Reads the counters of a job that succeeded. False if they are no longer to be had. */
  boolean measure(JobID id, ClientProtocol source) throws IOException, InterruptedException {
    Counters all = reducers > MOST_REDUCERS ? null : source.getJobCounters(id);
    if (all == null || cpuMs(all) == 0) {
      return false;
    }
    for (Class<?> group : new Class<?>[] {TaskCounter.class, JobCounter.class}) {
      all.getGroup(group.getName()).forEach(it -> counters.put(it.getName(), it.getValue()));
    }
    for (TaskReport reducer : source.getTaskReports(id, TaskType.REDUCE)) {
      reducersCpuMs.add(cpuMs(reducer.getTaskCounters()));
    }
    succeeded = true;
    return reducersCpuMs.size() == reducers;
  }

  private static long cpuMs(Counters counters) {
    return counters.findCounter(TaskCounter.CPU_MILLISECONDS).getValue();
  }
}
