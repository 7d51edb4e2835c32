package frugal.yarn;

import frugal.kit.replay.Cluster;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.util.Time;

/**
 * A clock that ticks only when the scripted nodes and the ResourceManager have nothing left to do.
 * By it a task takes as long as its script says, however slow or stalled this machine is.
 */
final class SteadyClock {
  private static final long TICK_NANOS = Duration.ofMillis(2).toNanos();

  private final AtomicLong nanos = new AtomicLong(System.nanoTime());
  private final CompletableFuture<Void> ticking;
  private volatile boolean isReleased;

  SteadyClock(Cluster cluster) {
    Time.setClock(nanos::get);
    ticking = CompletableFuture.runAsync(() -> tick(cluster), task -> new Thread(task).start());
  }

  private void tick(Cluster cluster) {
    while (!isReleased) {
      LockSupport.parkNanos(TICK_NANOS);
      cluster.awaitQuiet();
      nanos.addAndGet(TICK_NANOS);
    }
  }

  /** Goes back to the machine's clock, which is ahead. */
  void release() {
    isReleased = true;
    Time.setClock(System::nanoTime);
    ticking.join();
  }
}
