package frugal.replay.throughput;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** What a trial finds out, once its cluster is warm. An answer is some figures, by name. */
enum Question {
  /** How fast containers go through when everyone calls as fast as the answers come. */
  RATE {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Long> figures) throws Exception {
      long cpuStart = cpuNanos();
      long start = System.nanoTime();
      Tally tally = drivers.drive(load.measureSeconds, 0);
      figures.put(
          "Containers a second", Math.round(tally.containers * 1e9 / (System.nanoTime() - start)));
      figures.put(
          "CPU for each, us", micros(cpuNanos() - cpuStart) / Math.max(1, tally.containers));
      figures.put("Longest silence, ms", TimeUnit.NANOSECONDS.toMillis(tally.longestSilenceNanos));
    }
  },

  /** How long a call takes that asks for what fits, when everyone calls once a heartbeat. */
  LATENCY {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Long> figures) throws Exception {
      Tally tally = drivers.drive(load.measureSeconds, load.heartbeatMs());
      List<Long> nanos = tally.askNanos.stream().sorted().toList();
      figures.put("Asks", (long) nanos.size());
      figures.put("Met in the call", tally.asksMet);
      figures.put("Median, us", micros(nanos.get(nanos.size() / 2)));
      figures.put("99th percentile, us", micros(nanos.get(nanos.size() * 99 / 100)));
    }
  },

  /** What the process gains in size over each of several millions of containers. */
  GROWTH {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Long> figures) throws Exception {
      Size before = Size.now();
      for (int million = 1; million <= MILLIONS; million++) {
        for (long containers = 0; containers < 1_000_000; ) {
          containers += drivers.drive(1, 0).containers;
        }
        Size after = Size.now();
        figures.put("Live heap " + million + ", KB", after.liveHeapKb() - before.liveHeapKb());
        figures.put("Outside it " + million + ", KB", after.residentKb() - before.residentKb());
        before = after;
      }
    }
  };

  private static final int MILLIONS = 5;

  Map<String, Long> answer(Drivers drivers, Load load) throws Exception {
    Map<String, Long> figures = new LinkedHashMap<>();
    answer(drivers, load, figures);
    return figures;
  }

  abstract void answer(Drivers drivers, Load load, Map<String, Long> figures) throws Exception;

  private static long micros(long nanos) {
    return TimeUnit.NANOSECONDS.toMicros(nanos);
  }

  /** The CPU time of all threads but the compiler's and the collector's. */
  private static long cpuNanos() {
    ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    return LongStream.of(jvm.getAllThreadIds()).map(jvm::getThreadCpuTime).sum();
  }
}
