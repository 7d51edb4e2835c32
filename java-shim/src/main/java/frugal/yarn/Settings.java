package frugal.yarn;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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

  static final class Config {
    long heartbeat;
    boolean countsVcores;
    long[] minimumAllocation;
    long[] maximumAllocation;
    List<QueueConfig> queues;
    String containerLog;
  }

  static final class QueueConfig {
    String path;
    Integer parent;
    double guarantee;
    double ceiling;
    boolean stopped;
    List<String> accessibleLabels;
    String defaultLabel;
    int defaultPriority;
  }

  /** What these settings were read from, and what an engine is opened with. */
  final String facts;

  final Config config;

  /** A line for each setting that is not applied. */
  final List<String> notices;

  final ResourceCalculator calculator;
  private final JsonElement whole;

  /** Throws, with the cause, if Frugal must not run under these facts. */
  Settings(Facts given) throws IOException {
    facts = given.toJson();
    JsonObject reading;
    try {
      reading = JSON.fromJson(Native.configure(facts), JsonObject.class);
    } catch (EngineException refusal) {
      throw new IOException("Frugal refuses these settings: " + refusal.getMessage(), refusal);
    }
    whole = reading.get("config");
    config = JSON.fromJson(whole, Config.class);
    notices = Arrays.asList(JSON.fromJson(reading.get("notices"), String[].class));
    // Rounding by memory alone would strip a request of its GPUs and the like.
    boolean memoryOnly =
        !config.countsVcores && ResourceUtils.getNumberOfCountableResourceTypes() == 2;
    calculator = memoryOnly ? new DefaultResourceCalculator() : new DominantResourceCalculator();
  }

  /** Whether an engine would do the same under both. */
  boolean isSameAs(Settings other) {
    return whole.equals(other.whole);
  }

  Set<String> leafPaths() {
    Set<String> leaves = new HashSet<>();
    for (QueueConfig queue : config.queues) {
      leaves.add(queue.path);
      if (queue.parent != null) {
        leaves.remove(config.queues.get(queue.parent).path);
      }
    }
    return leaves;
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
