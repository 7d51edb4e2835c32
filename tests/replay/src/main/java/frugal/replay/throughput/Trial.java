package frugal.replay.throughput;

import com.fasterxml.jackson.databind.ObjectMapper;
import frugal.replay.Job;
import frugal.replay.Manager;
import frugal.replay.MasterLink;
import frugal.replay.NodeLink;
import frugal.replay.NodeSpec;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** One run of one scheduler. {@link Throughput} starts a JVM for each. */
public final class Trial implements Callable<Integer>, Manager.Launcher {
  record Result(long containersPerSecond, long cpuMicrosPerContainer, long longestSilenceMs) {}

  private static final int DRIVERS = 2;
  private static final long START_SECONDS = 300;

  @Parameters(index = "0")
  String contender;

  @Parameters(index = "1")
  File resultFile;

  @Mixin Load load;

  private final ExecutorService threads = Executors.newFixedThreadPool(DRIVERS);
  private final Map<NodeId, BusyNode> nodes = new LinkedHashMap<>();
  private final List<BusyMaster> masters = new ArrayList<>();
  private final Queue<MasterLink> launched = new ConcurrentLinkedQueue<>();

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Trial()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    var setup = Contender.of(contender).setup();
    setup.set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, load.heartbeatMs());
    // The JVM ends with the trial, and an orderly stop of so large a cluster only costs time.
    Manager manager = new Manager(setup, this);
    addNodes(manager);
    startMasters(manager);
    List<Driver> drivers = new ArrayList<>();
    for (int i = 0; i < DRIVERS; i++) {
      drivers.add(new Driver(manager, part(List.copyOf(nodes.values()), i), part(masters, i)));
    }
    drive(drivers, load.warmUpSeconds);
    Result result = drive(drivers, load.measureSeconds);
    manager.checkAlive();
    new ObjectMapper().writeValue(resultFile, result);
    return 0;
  }

  private void addNodes(Manager manager) throws IOException, YarnException {
    int cores = Load.CONTAINERS_PER_NODE;
    for (int i = 0; i < load.nodes; i++) {
      int rack = i / Load.NODES_PER_RACK % 256;
      NodeSpec spec = new NodeSpec("node-" + i, cores * Load.CONTAINER_MB, cores, 1, rack);
      NodeLink link = new NodeLink(manager, spec, i);
      link.register(List.of());
      nodes.put(link.id(), new BusyNode(link));
    }
  }

  /** No master asks for anything until all run, so that none can crowd the others out. */
  private void startMasters(Manager manager) throws IOException, YarnException {
    for (int i = 0; i < load.apps; i++) {
      Job job = Job.mapReduce("job-" + i, Job.Tasks.NONE, Job.Tasks.NONE);
      manager.submit(manager.newApplicationId(), job.user("user-" + i % Load.USERS));
    }
    Driver nodesOnly = new Driver(manager, List.copyOf(nodes.values()), List.of());
    long start = System.nanoTime();
    while (launched.size() < load.apps) {
      nodesOnly.driveUntil(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(50));
      manager.checkAlive();
      if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(START_SECONDS)) {
        throw new IllegalStateException("only " + launched.size() + " masters started");
      }
    }
    for (MasterLink link : launched) {
      link.register();
      masters.add(new BusyMaster(link, nodes, load.demand()));
    }
  }

  private static <T> List<T> part(List<T> all, int index) {
    return IntStream.range(0, all.size())
        .filter(i -> i % DRIVERS == index)
        .mapToObj(all::get)
        .toList();
  }

  private Result drive(List<Driver> drivers, int seconds)
      throws InterruptedException, ExecutionException {
    long cpuStart = cpuNanos();
    long start = System.nanoTime();
    long end = start + TimeUnit.SECONDS.toNanos(seconds);
    List<Future<Driver.Tally>> tallies =
        drivers.stream().map(driver -> threads.submit(() -> driver.driveUntil(end))).toList();
    long containers = 0;
    long silenceNanos = 0;
    for (Future<Driver.Tally> tally : tallies) {
      containers += tally.get().containers();
      silenceNanos = Math.max(silenceNanos, tally.get().longestSilenceNanos());
    }
    return new Result(
        Math.round(containers * 1e9 / (System.nanoTime() - start)),
        TimeUnit.NANOSECONDS.toMicros(cpuNanos() - cpuStart) / Math.max(1, containers),
        TimeUnit.NANOSECONDS.toMillis(silenceNanos));
  }

  /** The CPU time of all threads but the compiler's and the collector's. */
  private static long cpuNanos() {
    ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    return LongStream.of(jvm.getAllThreadIds()).map(jvm::getThreadCpuTime).sum();
  }

  @Override
  public void launch(Container container, MasterLink link) {
    nodes.get(container.getNodeId()).masters.add(container);
    launched.add(link);
  }

  /** No application ends, so no master is stopped. */
  @Override
  public void stop(Container container) {}
}
