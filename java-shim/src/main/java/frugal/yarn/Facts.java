package frugal.yarn;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Gathers what the engine needs to know of the operator's settings, without interpreting them. */
final class Facts {
  private static final String SCHEDULER = "yarn.scheduler.";
  private static final String CAPACITY = SCHEDULER + "capacity.";
  private static final Pattern RELEVANT =
      Pattern.compile(
          "yarn\\.(scheduler|resourcemanager|acl|authorization|cluster|node-labels)\\b");

  private final RMContext context;
  private final Map<String, JsonObject> settings = new TreeMap<>();
  private final String fairAllocationFile;

  /**
   * Reads the settings.
   *
   * @param daemon what the ResourceManager started with
   * @param current the same at start-up, and yarn-site.xml as it now is at a refresh. Only the
   *     scheduler's own keys are taken from it, as the rest of the daemon keeps its settings.
   */
  Facts(RMContext context, Configuration daemon, Configuration current) throws IOException {
    this.context = context;
    Configuration files = withCapacityFile(current);
    take(daemon, key -> RELEVANT.matcher(key).lookingAt() && !key.startsWith(CAPACITY));
    take(files, key -> key.startsWith(SCHEDULER));
    fairAllocationFile = findFairAllocationFile(daemon);
  }

  private Configuration withCapacityFile(Configuration base) throws IOException {
    String name = YarnConfiguration.CS_CONFIGURATION_FILE;
    Configuration conf = new Configuration(base);
    try (InputStream file =
        context.getConfigurationProvider().getConfigurationInputStream(conf, name)) {
      if (file != null) {
        conf.addResource(file, name);
        conf.size(); // Parses the file while it is open.
      }
      return conf;
    } catch (YarnException | RuntimeException e) {
      throw new IOException("Cannot read " + name + ": " + e.getMessage(), e);
    }
  }

  private void take(Configuration conf, Predicate<String> wanted) {
    Set<String> finals = conf.getFinalParameters();
    for (Map.Entry<String, String> entry : conf) {
      String key = entry.getKey();
      if (wanted.test(key)) {
        String[] sources = conf.getPropertySources(key);
        JsonObject setting = new JsonObject();
        setting.addProperty("key", key);
        setting.addProperty("value", conf.get(key, entry.getValue()));
        setting.addProperty("source", sources == null ? "" : sources[sources.length - 1]);
        setting.addProperty("final", finals.contains(key));
        settings.put(key, setting);
      }
    }
  }

  /** Looks where the Fair Scheduler would: at an absolute path, or else on the class path. */
  private static String findFairAllocationFile(Configuration conf) {
    String name = conf.getTrimmed(SCHEDULER + "fair.allocation.file", "fair-scheduler.xml");
    if (name.isEmpty()) {
      return null;
    }
    Path path = new Path(name);
    if (!path.isAbsolute()) {
      return Objects.toString(conf.getResource(name), null);
    }
    // A file on another file system is taken to exist: that system may not be up yet.
    boolean local = path.toUri().getScheme() == null || path.toUri().getScheme().equals("file");
    return local && !new File(path.toUri().getPath()).exists() ? null : name;
  }

  /** The facts as JSON, with the labels that the cluster has at this moment. */
  String toJson() {
    JsonArray all = new JsonArray();
    settings.values().forEach(all::add);
    JsonObject facts = new JsonObject();
    facts.add("settings", all);
    facts.add("resource_types", resourceTypes());
    if (fairAllocationFile != null) {
      JsonObject file = new JsonObject();
      file.addProperty("source", fairAllocationFile);
      file.addProperty("text", "");
      facts.add("fair_file", file);
    }
    return facts.toString();
  }

  private static JsonArray resourceTypes() {
    JsonArray types = new JsonArray();
    for (int at = 0; at < ResourceUtils.getNumberOfCountableResourceTypes(); at++) {
      ResourceInformation known = ResourceUtils.getResourceTypesArray()[at];
      JsonObject type = new JsonObject();
      type.addProperty("name", known.getName());
      type.addProperty("minimum", known.getMinimumAllocation());
      type.addProperty("maximum", known.getMaximumAllocation());
      types.add(type);
    }
    return types;
  }
}
