package frugal.yarn;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import frugal.yarn.scheduler.WaitingCalls;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class WaitingCallsTest {
  private final WaitingCalls calls = new WaitingCalls();

  /** Makes a call from another thread, and returns once that waits. */
  private void callAside(FutureTask<?> call) {
    Thread master = new Thread(call);
    master.start();
    await().until(() -> master.getState() == Thread.State.WAITING);
    assertFalse(call.isDone());
  }

  private <T> FutureTask<T> task(Supplier<T> call) {
    return new FutureTask<>(() -> calls.make(call));
  }

  @Test
  void aCallBetweenEventsIsMadeByItsOwnThread() {
    calls.handle(() -> {});
    assertSame(Thread.currentThread(), calls.make(Thread::currentThread));
  }

  @Test
  void aCallDuringAnEventIsMadeAfterItEvenIfTheEventThrows() throws Exception {
    FutureTask<Thread> call = task(Thread::currentThread);
    Runnable event =
        () -> {
          callAside(call);
          throw new IllegalStateException();
        };
    assertThrows(IllegalStateException.class, () -> calls.handle(event));
    assertSame(Thread.currentThread(), call.get());
  }

  @Test
  void whatACallThrowsReachesItsCallerAlone() {
    FutureTask<Integer> call = task(() -> Integer.valueOf("none"));
    calls.handle(() -> callAside(call));
    Throwable thrown = assertThrows(ExecutionException.class, call::get).getCause();
    assertEquals(NumberFormatException.class, thrown.getCause().getClass());
  }
}
