package frugal.yarn.scheduler;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Masters' calls that come while one of Hadoop's events is being handled. The lock is not fair, so
 * the thread of a long queue of events would keep taking it again before a master had woken up.
 * That thread therefore makes their calls itself, between two events.
 */
public final class WaitingCalls {
  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
  private volatile boolean isHandling;

  /** Handles an event, and then the calls that came meanwhile. */
  public void handle(Runnable event) {
    isHandling = true;
    try {
      event.run();
    } finally {
      isHandling = false;
      for (Runnable call = waiting.poll(); call != null; call = waiting.poll()) {
        call.run();
      }
    }
  }

  /** Makes a call, or has it made after the present event. The caller must not hold the lock. */
  public <T> T make(Supplier<T> call) {
    if (!isHandling) {
      return call.get();
    }
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable deferred =
        () -> {
          try {
            result.complete(call.get());
          } catch (Throwable thrown) {
            result.completeExceptionally(thrown);
          }
        };
    waiting.add(deferred);
    // The event may have ended before the call was added.
    return !isHandling && waiting.remove(deferred) ? call.get() : result.join();
  }
}
