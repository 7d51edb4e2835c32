package frugal.kit.replay;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.util.Time;

/**
 * Cluster time, by the scheduler's own clock, and the one thread that runs every scripted node,
 * master and client.
 */
final class Timeline implements AutoCloseable {
  interface Step {
    void run() throws Exception;
  }

  /** The next step of something that can change its mind. */
  final class Alarm {
    private final Step step;
    private Future<?> pending;
    private double due;

    Alarm(Step step) {
      this.step = step;
    }

    void setIn(double seconds) {
      cancel();
      due = now() + seconds;
      pending = schedule(seconds, this::ring);
    }

    /** The executor goes by the wall clock, behind which a test may hold Hadoop's. */
    private void ring() throws Exception {
      if (now() < due) {
        pending = schedule(Math.max(due - now(), seconds(1)), this::ring);
      } else {
        step.run();
      }
    }

    void cancel() {
      if (pending != null) {
        pending.cancel(false);
      }
    }
  }

  /** A step that takes this much wall time is stuck in the ResourceManager. */
  private static final long STUCK_SECONDS = 120;

  private final ScheduledThreadPoolExecutor executor;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final long originNanos = Time.monotonicNowNanos();
  private final double nanosPerSecond;
  private volatile Thread thread;

  Timeline(double speedup) {
    nanosPerSecond = 1e9 / speedup;
    executor =
        new ScheduledThreadPoolExecutor(1, this::newThread, new ThreadPoolExecutor.DiscardPolicy());
    executor.setRemoveOnCancelPolicy(true);
    executor.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  private Thread newThread(Runnable work) {
    thread = new Thread(work, "replay");
    thread.setDaemon(true);
    return thread;
  }

  double now() {
    return (Time.monotonicNowNanos() - originNanos) / nanosPerSecond;
  }

  /** The cluster time that passes in this much wall time. */
  double seconds(long wallMs) {
    return wallMs * 1e6 / nanosPerSecond;
  }

  Alarm alarm(Step step) {
    return new Alarm(step);
  }

  /** Runs a step later. If it throws, so does every later {@link #call}. */
  void after(double seconds, Step step) {
    alarm(step).setIn(seconds);
  }

  private Future<?> schedule(double seconds, Step step) {
    Runnable guarded =
        () -> {
          try {
            step.run();
          } catch (Exception | Error e) {
            failure.compareAndSet(null, e);
          }
        };
    return executor.schedule(guarded, (long) (seconds * nanosPerSecond), TimeUnit.NANOSECONDS);
  }

  /** Runs a step now, from any thread, and waits for it. */
  void run(Step step) {
    call(
        () -> {
          step.run();
          return null;
        });
  }

  <T> T call(Callable<T> step) {
    if (failure.get() != null) {
      throw new IllegalStateException("a step of the replay failed", failure.get());
    }
    try {
      boolean isOwnThread = Thread.currentThread().equals(thread);
      return isOwnThread ? step.call() : executor.submit(step).get(STUCK_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } catch (TimeoutException e) {
      e.setStackTrace(thread.getStackTrace());
      throw new IllegalStateException("the replay is stuck", e);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    executor.shutdown();
    try {
      executor.awaitTermination(STUCK_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
