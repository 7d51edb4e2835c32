package frugal.bench;

import frugal.bench.results.BenchException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;

/** Waiting for a condition, or for work on several machines at once. */
final class Waiting {
  static final Executor OWN_THREAD = task -> new Thread(task).start();

  private static final Duration PATIENCE = Duration.ofMinutes(10);

  interface Condition {
    boolean holds() throws IOException;
  }

  private Waiting() {}

  static void until(String what, Condition condition) throws IOException {
    long start = System.nanoTime();
    while (!condition.holds()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new BenchException("Waited %d minutes for %s.".formatted(PATIENCE.toMinutes(), what));
      }
      pause();
    }
  }

  static void pause() {
    LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
  }

  static <T> List<T> fromAll(List<Machine> machines, Function<Machine, T> work) {
    List<CompletableFuture<T>> started =
        machines.stream()
            .map(machine -> CompletableFuture.supplyAsync(() -> work.apply(machine), OWN_THREAD))
            .toList();
    return started.stream().map(Waiting::join).toList();
  }

  /** A failure comes out as it was thrown, so that it costs one run and not the plan. */
  static <T> T join(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof BenchException cause ? cause : e;
    }
  }

  static void forAll(List<Machine> machines, Consumer<Machine> work) {
    fromAll(
        machines,
        machine -> {
          work.accept(machine);
          return machine;
        });
  }
}
