package frugal.kit.replay;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.NullGroupsMapping;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.MemoryRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;

/** How a ResourceManager is configured. Whatever is not set here is as Hadoop ships it. */
public final class Setup {
  public static final String CAPACITY = CapacityScheduler.class.getName();
  public static final String FAIR = FairScheduler.class.getName();
  public static final String FIFO = FifoScheduler.class.getName();

  /** The timers that {@link #speedup} shortens, with Hadoop's defaults in milliseconds. */
  private static final Map<String, Long> TIMERS =
      Map.ofEntries(
          Map.entry(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 1_000L),
          Map.entry(YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS, 600_000L),
          Map.entry(YarnConfiguration.RM_AM_EXPIRY_INTERVAL_MS, 600_000L),
          Map.entry(YarnConfiguration.RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS, 600_000L),
          Map.entry(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 10_000L),
          Map.entry("yarn.scheduler.fair.update-interval-ms", 500L));

  private final String scheduler;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private URL capacityFile = Setup.class.getResource("shipped-capacity-scheduler.xml");
  private double speedup = 1;

  /** Names the scheduler's class, which must be on the class path. */
  public Setup(String scheduler) {
    this.scheduler = scheduler;
  }

  /** Sets a key, over any file's value. Heartbeat and expiry intervals are in cluster time. */
  public Setup set(String key, Object value) {
    settings.put(key, value.toString());
    return this;
  }

  /** Uses this file as the cluster's {@code capacity-scheduler.xml}. */
  public Setup capacityFile(Path file) throws IOException {
    capacityFile = file.toRealPath().toUri().toURL();
    return this;
  }

  /** Uses this file as the cluster's Fair allocation file. */
  public Setup fairFile(Path file) throws IOException {
    return set("yarn.scheduler.fair.allocation.file", file.toRealPath());
  }

  /** Makes heartbeats, expiry and tasks this many times faster than on a real cluster. */
  public Setup speedup(double factor) {
    if (!(factor > 0)) {
      throw new IllegalArgumentException("the speed-up must be above 0, not " + factor);
    }
    speedup = factor;
    return this;
  }

  /** Gives the ResourceManager a web server on a free loopback port, and returns its URL. */
  public String addWebServer() throws IOException {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      set(YarnConfiguration.RM_WEBAPP_ADDRESS, "127.0.0.1:" + free.getLocalPort());
    }
    return "http://" + settings.get(YarnConfiguration.RM_WEBAPP_ADDRESS);
  }

  /** What is set here, on top of the queue file. Intervals are in cluster time. */
  public Configuration chosen() {
    var chosen = new Configuration(false);
    chosen.addResource(capacityFile);
    settings.forEach(chosen::set);
    return chosen;
  }

  boolean hasWebServer() {
    return settings.containsKey(YarnConfiguration.RM_WEBAPP_ADDRESS);
  }

  double speedup() {
    return speedup;
  }

  /** The configuration for a ResourceManager that had this many forerunners. */
  YarnConfiguration configuration(int restarts) {
    YarnConfiguration conf = new YarnConfiguration();
    conf.setClassLoader(configurationDirectory());
    conf.set(YarnConfiguration.RM_SCHEDULER, scheduler);
    isolate(conf);
    conf.set("yarn.scheduler.frugal.learned-file", "");
    conf.setBoolean(YarnConfiguration.RECOVERY_ENABLED, true);
    conf.set(YarnConfiguration.RM_STORE, MemoryRMStateStore.class.getName());
    conf.setInt(YarnConfiguration.RM_EPOCH, restarts);
    settings.forEach(conf::set);
    TIMERS.forEach(
        (key, shippedMs) -> {
          long ms = Long.parseLong(settings.getOrDefault(key, shippedMs.toString()));
          conf.setLong(key, Math.max(1, Math.round(ms / speedup)));
        });
    if (restarts == 0) {
      // A new cluster has no running containers to wait for.
      conf.setLong(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 0);
    }
    return conf;
  }

  /** Keeps the ResourceManager to free loopback ports, and away from the host's users and DNS. */
  private static void isolate(YarnConfiguration conf) {
    for (String server : List.of("", "admin.", "scheduler.", "resource-tracker.")) {
      conf.set(YarnConfiguration.RM_PREFIX + server + "address", "127.0.0.1:0");
      conf.setInt(YarnConfiguration.RM_PREFIX + server + "client.thread-count", 1);
    }
    conf.set(YarnConfiguration.RM_HOSTNAME, "127.0.0.1");
    conf.set("hadoop.security.group.mapping", NullGroupsMapping.class.getName());
    conf.set("net.topology.node.switch.mapping.impl", Topology.class.getName());
  }

  /** Hadoop finds its files on the class path, so a class loader can stand for their directory. */
  private ClassLoader configurationDirectory() {
    return new ClassLoader(Setup.class.getClassLoader()) {
      @Override
      public URL getResource(String name) {
        boolean isCapacityFile = name.equals(YarnConfiguration.CS_CONFIGURATION_FILE);
        return isCapacityFile ? capacityFile : super.getResource(name);
      }
    };
  }
}
