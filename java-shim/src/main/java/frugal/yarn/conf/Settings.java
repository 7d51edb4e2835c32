package frugal.yarn.conf;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.annotations.SerializedName;
import frugal.jni.Amounts;
import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Native;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The engine's reading of the operator's settings, as far as Java needs it. Never changed. */
public final class Settings {

  /** What an engine can take up without being rebuilt. */
  private static final List<String> ABOUT_QUEUES =
      Arrays.asList("queues", "places_by_group", "preemption", "fails_fast");

  public enum Format {
    @SerializedName("Capacity")
    CAPACITY,
    @SerializedName("Fair")
    FAIR
  }

  public static final class Config {
    public Format format;
    public String store;
    public long heartbeat;
    public boolean countsVcores;
    long[] minimumAllocation;
    long[] increment;
    long[] maximumAllocation;
    public List<QueueConfig> queues;
    public boolean guardsSubmission;
    public boolean guardsAdministration;
    public boolean placesByGroup;
    public boolean failsFast;
    public String containerLog;
    JsonElement preemption;

    public boolean preempts() {
      return preemption != null && !preemption.isJsonNull();
    }
  }

  public static final class QueueConfig {
    public String path;
    public String alias;
    public Integer parent;
    public boolean isLeaf;
    public boolean created;
    public Long idleLimit;
    public Float weight;
    public MasterShare masterShare;
    public long[] maximumAllocation;
    public Lifetime lifetime;
    public boolean stopped;
    public QueueAcls access;
    public List<String> accessibleLabels;
    public String defaultLabel;
    public int defaultPriority;
    public Integer maxRunning;
    public boolean preemptable;
    JsonElement intraQueuePreemption;

    public boolean preemptsWithin() {
      return preemptable && intraQueuePreemption != null && !intraQueuePreemption.isJsonNull();
    }
  }

  /** A setting that is not applied, or that acts differently. */
  static final class Notice {
    String text;
    boolean isWarning;
  }

  public static final class MasterShare {
    public float share;
  }

  /** In seconds, and null for no limit. */
  public static final class Lifetime {
    public Long usual;
    public Long longest;
  }

  /** What these settings were read from. */
  public final ConfigurationSnapshot source;

  /** The same with the created queues, as an engine is opened with it. */
  public final String facts;

  public final Config config;

  final List<Notice> notices;

  public final ResourceCalculator calculator;
  public final Resource minimumAllocation;
  public final Resource maximumAllocation;
  public final Resource increment;
  private final JsonObject besideQueues;

  /**
   * Throws, with the cause, if Frugal must not run under these facts.
   *
   * @param created the paths of the leaves to create, as far as the facts allow
   */
  public Settings(ConfigurationSnapshot given, Collection<String> created) throws IOException {
    source = given;
    facts = given.toJson(created);
    JsonObject reading;
    try {
      reading = Json.GSON.fromJson(Native.configure(facts), JsonObject.class);
    } catch (EngineException refusal) {
      throw refused(refusal);
    }
    besideQueues = reading.getAsJsonObject("config");
    config = Json.GSON.fromJson(besideQueues, Config.class);
    ABOUT_QUEUES.forEach(besideQueues::remove);
    notices = Arrays.asList(Json.GSON.fromJson(reading.get("notices"), Notice[].class));
    // Rounding by memory alone would strip a request of its GPUs and the like.
    boolean memoryOnly =
        !config.countsVcores && ResourceUtils.getNumberOfCountableResourceTypes() == 2;
    calculator = memoryOnly ? new DefaultResourceCalculator() : new DominantResourceCalculator();
    minimumAllocation = Amounts.toResource(config.minimumAllocation);
    maximumAllocation = Amounts.toResource(config.maximumAllocation);
    increment = Amounts.toResource(config.increment);
  }

  static IOException refused(EngineException cause) {
    return new IOException("Frugal refuses these settings: " + cause.getMessage(), cause);
  }

  /** Where the queues are described, in words. */
  public String origin() {
    if (config.format == Format.CAPACITY) {
      String place = config.store == null ? "" : " in the " + config.store + " store";
      return "the Capacity Scheduler's settings" + place;
    }
    return source.fairFile == null
        ? "the Fair Scheduler's defaults"
        : source.fairFile.get("source").getAsString();
  }

  public boolean differsOnlyInQueuesFrom(Settings other) {
    return besideQueues.equals(other.besideQueues);
  }

  public Set<String> leafPaths() {
    return leaves(queue -> true);
  }

  /** A new set, in the order of creation. */
  public Set<String> createdPaths() {
    return leaves(queue -> queue.created);
  }

  private Set<String> leaves(Predicate<QueueConfig> wanted) {
    return config.queues.stream()
        .filter(queue -> queue.isLeaf && wanted.test(queue))
        .map(queue -> queue.path)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
