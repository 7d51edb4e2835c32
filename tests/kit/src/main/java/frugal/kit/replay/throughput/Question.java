package frugal.kit.replay.throughput;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Map;
import java.util.stream.LongStream;

/** What a run finds out, once its cluster is warm. An answer is some figures, by name. */
enum Question {
  /** How fast containers go through when everyone calls as fast as the answers come. */
  RATE {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Double> figures) throws Exception {
      Tally tally = flatOut(drivers, load, figures);
      figures.put("Longest silence ms", tally.longestSilenceNanos / 1e6);
    }
  },

  /** How long a call takes that asks for what fits, when everyone calls once a heartbeat. */
  LATENCY {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Double> figures) throws Exception {
      Tally tally = drivers.drive(load.measureSeconds(), load.heartbeatMs());
      figures.put("Median us", Tally.percentile(tally.callNanos, 50) / 1e3);
      figures.put("99th percentile us", Tally.percentile(tally.callNanos, 99) / 1e3);
      figures.put("Asks", (double) tally.callNanos.size());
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
  },

  /** The rate in a {@link Crowd}, and then what its calls cost at a real cluster's pace. */
  CROWDED {
    @Override
    void answer(Drivers drivers, Load load, Map<String, Double> figures) throws Exception {
      Tally flatOut = flatOut(drivers, load, figures);
      figures.put("Heartbeats of a node", (double) flatOut.nodeHeartbeats / load.nodes());
      drivers.drive(SLOWING_SECONDS, load.heartbeatMs());
      long cpuStart = cpuNanos();
      long collectingMs = collectingMs();
      long start = System.nanoTime();
      Tally paced = drivers.drive(load.measureSeconds(), load.heartbeatMs());
      double nanos = (double) (System.nanoTime() - start);
      figures.put("Paced CPU %", 100.0 * (cpuNanos() - cpuStart) / nanos);
      figures.put("Paced containers a second", paced.containers * 1e9 / nanos);
      figures.put("Allocate p99 ms", Tally.percentile(paced.callNanos, 99) / 1e6);
      figures.put("Allocate longest ms", Tally.percentile(paced.callNanos, 100) / 1e6);
      figures.put("From due p99 ms", Tally.percentile(paced.dueNanos, 99) / 1e6);
      figures.put("Paced collections ms", (double) (collectingMs() - collectingMs));
      figures.put("Large containers", (double) (flatOut.large + paced.large));
      figures.put("Masters", (double) drivers.masters().size());
    }
  };

  private static final int MILLIONS = 5;

  /** Lets the queues of events empty. */
  private static final int SLOWING_SECONDS = 2;

  abstract void answer(Drivers drivers, Load load, Map<String, Double> figures) throws Exception;

  private static Tally flatOut(Drivers drivers, Load load, Map<String, Double> figures)
      throws Exception {
    long cpuStart = cpuNanos();
    long start = System.nanoTime();
    Tally tally = drivers.drive(load.measureSeconds(), 0);
    double micros = (System.nanoTime() - start) / 1e3;
    figures.put("Time for each us", micros / Math.max(1, tally.containers));
    figures.put("Containers a second", tally.containers * 1e6 / micros);
    figures.put("CPU for each us", (cpuNanos() - cpuStart) / 1e3 / Math.max(1, tally.containers));
    return tally;
  }

  private static long collectingMs() {
    var collectors = ManagementFactory.getGarbageCollectorMXBeans();
    return collectors.stream().mapToLong(it -> it.getCollectionTime()).sum();
  }

  /** The CPU time of all threads but the compiler's and the collector's. */
  private static long cpuNanos() {
    ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    return LongStream.of(jvm.getAllThreadIds()).map(jvm::getThreadCpuTime).sum();
  }
}
