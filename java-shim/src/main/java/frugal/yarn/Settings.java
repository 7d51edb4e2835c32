package frugal.yarn;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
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
import org.apache.hadoop.thirdparty.com.google.common.primitives.Ints;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The engine's reading of the operator's settings, as far as Java needs it. Never changed. */
final class Settings {
  /** Reads the library's JSON. */
  static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .create();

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
      reading = JSON.fromJson(Native.configure(facts), JsonObject.class);
    } catch (EngineException refusal) {
      throw new IOException("Frugal refuses these settings: " + refusal.getMessage(), refusal);
    }
    besideQueues = reading.getAsJsonObject("config");
    config = JSON.fromJson(besideQueues, Config.class);
    ABOUT_QUEUES.forEach(besideQueues::remove);
    notices = Arrays.asList(JSON.fromJson(reading.get("notices"), String[].class));
    // Rounding by memory alone would strip a request of its GPUs and the like.
    boolean memoryOnly =
        !config.countsVcores && ResourceUtils.getNumberOfCountableResourceTypes() == 2;
    calculator = memoryOnly ? new DefaultResourceCalculator() : new DominantResourceCalculator();
    increment = resource(config.increment, 0);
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

  /** Reads an amount of each of the cluster's resource types, beginning at {@code from}. */
  static Resource resource(long[] amounts, int from) {
    Resource resource = Resource.newInstance(amounts[from], Ints.saturatedCast(amounts[from + 1]));
    for (int type = 2; type < ResourceUtils.getNumberOfCountableResourceTypes(); type++) {
      resource.setResourceValue(type, amounts[from + type]);
    }
    return resource;
  }
}
