package frugal.yarn.agent.cds;

import com.google.gson.JsonObject;
import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Native;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a class-data-sharing archive for a node's MapReduce containers.
 *
 * <p>The first container in each role writes down the classes that it loads. A thread builds the
 * archive from those lists when {@code archive.rs} says so, and again when the JDK or a jar
 * changes. The NodeManager's dispatcher calls {@link #starting} and {@link #ended}, which touch no
 * file.
 */
public final class ClassArchive implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(ClassArchive.class);
  private static final List<String> ROLES = Arrays.asList("master", "map", "reducer");
  private static final String LIST = "frugal-classes.list";

  /** An archive that containers can use. */
  private static final class Ready {
    List<String> platform;
    String stamp;
    Path file;
    String jars;
    final Set<String> names = new HashSet<>();
  }

  private final Path location;
  private final long heartbeatMs;
  private final LongSupplier usedMb;
  private final LongSupplier offeredMb;

  /** The roles that have no fresh list, and no container that is writing one. */
  private final Set<String> unlisted = ConcurrentHashMap.newKeySet();

  private final Map<ContainerId, String> listing = new ConcurrentHashMap<>();
  private final BlockingQueue<Container> finished = new LinkedBlockingQueue<>();
  private volatile List<String> wanted = Collections.emptyList();
  private volatile Ready ready;

  /** The platform of the latest container that could have an archive. */
  private volatile List<String> latest = Collections.emptyList();

  /** How many containers in a row had another platform than the wanted one. */
  private final AtomicInteger misses = new AtomicInteger();

  // Only the thread uses these.
  private String stamp;
  private Path failed;

  public ClassArchive(
      Path location, long heartbeatMs, LongSupplier usedMb, LongSupplier offeredMb) {
    this.location = location;
    this.heartbeatMs = heartbeatMs;
    this.usedMb = usedMb;
    this.offeredMb = offeredMb;
  }

  public boolean isReady() {
    return ready != null;
  }

  public void starting(Container container) {
    Optional<Launch> asking = Launch.of(container.getLaunchContext());
    if (!asking.isPresent()) {
      return;
    }
    Launch launch = asking.get();
    List<String> platform = launch.platform();
    Ready archive = ready;
    misses.updateAndGet(count -> platform.equals(wanted) ? 0 : count + 1);
    if (platform.size() > 1) {
      latest = platform;
      if (archive == null) {
        wanted = platform;
      }
    }
    List<String> options = new ArrayList<>();
    if (platform.equals(wanted) && unlisted.remove(launch.role())) {
      listing.put(container.getContainerId(), launch.role());
      options.add(
          "-XX:DumpLoadedClassList=" + ApplicationConstants.LOG_DIR_EXPANSION_VAR + "/" + LIST);
    }
    boolean serves =
        archive != null && platform.equals(archive.platform) && !launch.hasAnyOf(archive.names);
    if (serves) {
      options.add("-XX:SharedArchiveFile=" + archive.file);
    }
    launch.change(options, serves ? archive.jars : "");
  }

  public void ended(Container container) {
    if (listing.containsKey(container.getContainerId())) {
      finished.add(container);
    }
  }

  @Override
  public void run() {
    try {
      ArchiveFolder folder = new ArchiveFolder(location);
      wanted = folder.platform();
      ROLES.stream().filter(role -> !folder.hasList(role)).forEach(unlisted::add);
      keep(folder);
    } catch (InterruptedException e) {
      LOG.debug("Frugal's class archive is no longer kept");
    } catch (IOException | EngineException | RuntimeException | Error e) {
      // Hadoop ends the process on an Error that escapes a thread.
      LOG.warn("Frugal keeps no class archive, and containers start as usual. {}", e.toString());
    } finally {
      ready = null;
      unlisted.clear();
    }
  }

  private void keep(ArchiveFolder folder)
      throws IOException, EngineException, InterruptedException {
    JsonObject schedule = null;
    boolean isBehind = true;
    while (true) {
      String next = Native.scheduleArchive(look(isBehind), String.valueOf(schedule));
      schedule = Json.GSON.fromJson(next, JsonObject.class);
      if (schedule.get("changes_platform").getAsBoolean() && !latest.isEmpty()) {
        wanted = latest;
      }
      if (schedule.get("reviews").getAsBoolean()) {
        isBehind = !review(folder, schedule.get("may_build").getAsBoolean());
      }
      long waitMs = schedule.get("wait_heartbeats").getAsLong() * heartbeatMs;
      Container ended = finished.poll(waitMs, TimeUnit.MILLISECONDS);
      isBehind |= ended != null && takeList(folder, ended);
    }
  }

  private String look(boolean isBehind) {
    JsonObject look = new JsonObject();
    look.addProperty("is_behind", isBehind);
    look.addProperty("misses", misses.get());
    look.addProperty("used_mb", usedMb.getAsLong());
    look.addProperty("offered_mb", Math.max(0, offeredMb.getAsLong()));
    return look.toString();
  }

  private boolean takeList(ArchiveFolder folder, Container container) {
    String role = listing.remove(container.getContainerId());
    try {
      boolean succeeded = container.cloneAndGetContainerStatus().getExitStatus() == 0;
      if (succeeded && folder.takeList(role, Paths.get(container.getLogDir(), LIST))) {
        return true;
      }
    } catch (IOException e) {
      LOG.debug("The classes of {} cannot be read", container.getContainerId(), e);
    }
    unlisted.add(role);
    return false;
  }

  /** Brings the archive up to date. False if that has to wait for room. */
  private boolean review(ArchiveFolder folder, boolean mayBuild)
      throws IOException, InterruptedException {
    Ready next = new Ready();
    next.platform = wanted;
    if (next.platform.isEmpty()) {
      return true;
    }
    Platform platform = new Platform(next.platform);
    next.stamp = platform.stamp();
    if (ready != null && !ready.stamp.equals(next.stamp)) {
      ready = null;
    }
    Set<String> classes = folder.classes();
    next.file = folder.archiveOf(next.stamp, classes);
    boolean isBuilt = Files.exists(next.file);
    if (!next.stamp.equals(stamp) && !isBuilt && (stamp != null || !folder.platform().isEmpty())) {
      // The old lists serve until new ones come.
      unlisted.addAll(ROLES);
    }
    stamp = next.stamp;
    if (platform.isEmpty() || classes.isEmpty() || next.file.equals(failed)) {
      return true;
    }
    if (ready != null && ready.file.equals(next.file) && isBuilt) {
      return true;
    }
    if (!isBuilt && !mayBuild) {
      return false;
    }
    try {
      next.jars = platform.front(next.names);
      if (!isBuilt) {
        folder.build(next.file, classes, next.jars);
      }
      folder.setPlatform(next.platform);
      ready = next;
      folder.deleteAllBut(next.file);
      LOG.info("Frugal's class archive is {}, of {} classes", next.file, classes.size());
    } catch (IOException e) {
      failed = next.file;
      LOG.warn("Frugal has no new class archive. {}", e.toString());
    }
    return true;
  }
}
