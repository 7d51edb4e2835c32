package frugal.kit.replay.throughput;

import frugal.kit.replay.Manager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The threads that make the calls, each for its part of the nodes and masters. */
final class Drivers {
  private static final int COUNT = 2;

  private final ExecutorService threads = Executors.newFixedThreadPool(COUNT);
  private final List<Driver> drivers = new ArrayList<>();
  private int added;

  Drivers(Manager manager, List<BusyNode> nodes) {
    for (int i = 0; i < COUNT; i++) {
      drivers.add(new Driver(manager, part(nodes, i)));
    }
  }

  synchronized void add(Driver.Master master) {
    drivers.get(added++ % COUNT).masters.add(master);
  }

  List<Driver.Master> masters() {
    return drivers.stream().flatMap(driver -> driver.masters.stream()).toList();
  }

  private static <T> List<T> part(List<T> all, int index) {
    return IntStream.range(0, all.size())
        .filter(i -> i % COUNT == index)
        .mapToObj(all::get)
        .toList();
  }

  /** Calls for so long, in rounds that take at least {@code roundMs}. */
  Tally drive(int seconds, long roundMs) throws InterruptedException, ExecutionException {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    List<Callable<Tally>> parts = new ArrayList<>();
    drivers.forEach(driver -> parts.add(() -> driver.driveUntil(end, roundMs)));
    Tally all = new Tally();
    for (Future<Tally> part : threads.invokeAll(parts)) {
      all.add(part.get());
    }
    return all;
  }
}
