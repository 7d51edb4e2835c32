package frugal.yarn;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.annotations.SerializedName;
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
final class Settings {

  /** What an engine can take up without being rebuilt. */
  private static final List<String> ABOUT_QUEUES =
      Arrays.asList("queues", "places_by_group", "preemption", "fails_fast");

  enum Format {
    @SerializedName("Capacity")
    CAPACITY,
    @SerializedName("Fair")
    FAIR
  }

  static final class Config {
    Format format;
    long heartbeat;
    boolean countsVcores;
    long[] minimumAllocation;
    long[] increment;
    long[] maximumAllocation;
    List<QueueConfig> queues;
    boolean guardsSubmission;
    boolean guardsAdministration;
    boolean placesByGroup;
    boolean failsFast;
    String containerLog;
    JsonElement preemption;

    boolean preempts() {
      return preemption != null && !preemption.isJsonNull();
    }
  }

  static final class QueueConfig {
    String path;
    String alias;
    Integer parent;
    boolean isLeaf;
    boolean created;
    Long idleLimit;
    Float weight;
    MasterShare masterShare;
    long[] maximumAllocation;
    Lifetime lifetime;
    boolean stopped;
    QueueAcls access;
    List<String> accessibleLabels;
    String defaultLabel;
    int defaultPriority;
    Integer maxRunning;
    boolean preemptable;
    JsonElement intraQueuePreemption;

    boolean preemptsWithin() {
      return preemptable && intraQueuePreemption != null && !intraQueuePreemption.isJsonNull();
    }
  }

  static final class MasterShare {
    float share;
  }

  /** In seconds, and null for no limit. */
  static final class Lifetime {
    Long usual;
    Long longest;
  }

  /** What these settings were read from. */
  final ConfigurationSnapshot source;

  /** The same with the created queues, as an engine is opened with it. */
  final String facts;

  final Config config;

  /** A line for each setting that is not applied, or that acts differently. */
  final List<String> notices;

  final ResourceCalculator calculator;
  final Resource minimumAllocation;
  final Resource maximumAllocation;
  final Resource increment;
  private final JsonObject besideQueues;

  /**
   * Throws, with the cause, if Frugal must not run under these facts.
   *
   * @param created the paths of the leaves to create, as far as the facts allow
   */
  Settings(ConfigurationSnapshot given, Collection<String> created) throws IOException {
    source = given;
    facts = given.toJson(created);
    JsonObject reading;
    try {
      reading = Json.GSON.fromJson(Native.configure(facts), JsonObject.class);
    } catch (EngineException refusal) {
      throw new IOException("Frugal refuses these settings: " + refusal.getMessage(), refusal);
    }
    besideQueues = reading.getAsJsonObject("config");
    config = Json.GSON.fromJson(besideQueues, Config.class);
    ABOUT_QUEUES.forEach(besideQueues::remove);
    notices = Arrays.asList(Json.GSON.fromJson(reading.get("notices"), String[].class));
    // Rounding by memory alone would strip a request of its GPUs and the like.
    boolean memoryOnly =
        !config.countsVcores && ResourceUtils.getNumberOfCountableResourceTypes() == 2;
    calculator = memoryOnly ? new DefaultResourceCalculator() : new DominantResourceCalculator();
    minimumAllocation = Amounts.toResource(config.minimumAllocation);
    maximumAllocation = Amounts.toResource(config.maximumAllocation);
    increment = Amounts.toResource(config.increment);
  }

  /** Where the queues are described, in words. */
  String origin() {
    if (config.format == Format.CAPACITY) {
      return "the Capacity Scheduler's settings";
    }
    return source.fairFile == null
        ? "the Fair Scheduler's defaults"
        : source.fairFile.get("source").getAsString();
  }

  boolean differsOnlyInQueuesFrom(Settings other) {
    return besideQueues.equals(other.besideQueues);
  }

  Set<String> leafPaths() {
    return leaves(queue -> true);
  }

  /** A new set, in the order of creation. */
  Set<String> createdPaths() {
    return leaves(queue -> queue.created);
  }

  private Set<String> leaves(Predicate<QueueConfig> wanted) {
    return config.queues.stream()
        .filter(queue -> queue.isLeaf && wanted.test(queue))
        .map(queue -> queue.path)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
