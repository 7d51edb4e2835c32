package frugal.kit.replay.throughput;

import frugal.kit.Web;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Dashboards, each of which fetches a page once a second. */
final class Readers {
  private final ScheduledExecutorService threads;
  private final List<Future<?>> readers = new ArrayList<>();
  private final LongSummaryStatistics nanos = new LongSummaryStatistics();

  Readers(String url, int count) {
    threads = Executors.newScheduledThreadPool(count);
    for (int i = 0; i < count; i++) {
      readers.add(threads.scheduleAtFixedRate(() -> read(url), 0, 1, TimeUnit.SECONDS));
    }
  }

  private void read(String url) {
    long start = System.nanoTime();
    try {
      Web.PLAIN.send("GET", url, "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    synchronized (nanos) {
      nanos.accept(System.nanoTime() - start);
    }
  }

  /** Returns the mean time of a reading in milliseconds, or throws what one of them met. */
  double stop() throws InterruptedException, ExecutionException {
    for (Future<?> reader : readers) {
      if (reader.isDone()) {
        reader.get();
      }
    }
    threads.shutdown();
    threads.awaitTermination(1, TimeUnit.DAYS);
    return nanos.getAverage() / 1e6;
  }
}
