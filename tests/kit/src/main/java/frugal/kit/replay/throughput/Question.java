package frugal.kit.replay.throughput;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** What a run finds out, once its cluster is warm. An answer is some figures, by name. */
enum Question {
  /** How fast containers go through when everyone calls as fast as the answers come. */
  RATE {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Double> figures) throws Exception {
      long cpuStart = cpuNanos();
      long start = System.nanoTime();
      Tally tally = drivers.drive(load.measureSeconds(), 0);
      double micros = (System.nanoTime() - start) / 1e3;
      figures.put("Time for each us", micros / Math.max(1, tally.containers));
      figures.put("Containers a second", tally.containers * 1e6 / micros);
      figures.put("CPU for each us", (cpuNanos() - cpuStart) / 1e3 / Math.max(1, tally.containers));
      figures.put("Longest silence ms", tally.longestSilenceNanos / 1e6);
    }
  },

  /** How long a call takes that asks for what fits, when everyone calls once a heartbeat. */
  LATENCY {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Double> figures) throws Exception {
      Tally tally = drivers.drive(load.measureSeconds(), load.heartbeatMs());
      List<Long> nanos = tally.askNanos.stream().sorted().toList();
      figures.put("Median us", nanos.get(nanos.size() / 2) / 1e3);
      figures.put("99th percentile us", nanos.get(nanos.size() * 99 / 100) / 1e3);
      figures.put("Asks", (double) nanos.size());
      figures.put("Met in the call", (double) tally.asksMet);
    }
  },

  /** What the process gains in size over each of several millions of containers. */
  GROWTH {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Double> figures) throws Exception {
      Size before = Size.now();
      figures.put("Live heap KB", before.liveHeapKb());
      for (int million = 1; million <= MILLIONS; million++) {
        for (long containers = 0; containers < 1_000_000; ) {
          containers += drivers.drive(1, 0).containers;
        }
        Size after = Size.now();
        figures.put("Heap gain " + million, after.liveHeapKb() - before.liveHeapKb());
        figures.put("Gain outside " + million, after.residentKb() - before.residentKb());
        before = after;
      }
    }
  };

  private static final int MILLIONS = 5;

  abstract void answer(Drivers drivers, Load load, Map<String, Double> figures) throws Exception;

  /** The CPU time of all threads but the compiler's and the collector's. */
  private static long cpuNanos() {
    ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    return LongStream.of(jvm.getAllThreadIds()).map(jvm::getThreadCpuTime).sum();
  }
}
