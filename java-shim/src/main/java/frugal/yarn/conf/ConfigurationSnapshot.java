package frugal.yarn.conf;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import frugal.jni.Json;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.XmlStreamReader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * What the engine needs to know of the operator's settings, gathered but not interpreted. Never
 * changed.
 */
public final class ConfigurationSnapshot {
  private static final String CAPACITY = "yarn.scheduler.capacity.";
  private static final Pattern RELEVANT =
      Pattern.compile(
          "yarn\\.(scheduler|resourcemanager|resource-types|acl|authorization|cluster|node-labels)\\b");

  /** The keys that a refresh reads again. The rest of the daemon keeps its settings. */
  private static final Pattern REFRESHED =
      Pattern.compile("yarn\\.(scheduler|resourcemanager(\\.scheduler)?\\.monitor)\\.");

  private static final String[] LARGEST = {
    YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB,
    YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES
  };

  private final Configuration daemon;
  private final Map<String, JsonObject> settings;
  private final JsonArray resourceTypes;
  private final JsonObject mappingFile;

  /** Null if there is none. */
  public final JsonObject fairFile;

  /**
   * Reads the settings.
   *
   * @param daemon what the ResourceManager started with
   * @param current the same at start-up, and yarn-site.xml as it now is at a refresh
   * @param stored what a configuration store holds, or null to read capacity-scheduler.xml
   */
  ConfigurationSnapshot(
      RMContext context, Configuration daemon, Configuration current, Configuration stored)
      throws IOException {
    this.daemon = daemon;
    settings = new TreeMap<>();
    take(daemon, (key, source) -> RELEVANT.matcher(key).lookingAt() && !isReadAgain(key, source));
    Configuration site = withVariables(current);
    take(
        stored == null ? withCapacityFile(context, site) : withStored(site, stored),
        (key, source) -> REFRESHED.matcher(key).lookingAt());
    Configuration refreshed = current == daemon ? new Configuration(false) : current;
    resourceTypes =
        resourceTypes(
            stored == null ? refreshed : withStored(new Configuration(refreshed), stored));
    mappingFile = readMappingFile();
    fairFile = readFairFile();
  }

  /** The same facts, but with the Fair Scheduler's allocation file as it is now. */
  public ConfigurationSnapshot(ConfigurationSnapshot before) throws IOException {
    daemon = before.daemon;
    settings = before.settings;
    resourceTypes = before.resourceTypes;
    mappingFile = before.mappingFile;
    fairFile = readFairFile();
  }

  /** Whether a setting must go if its file no longer has it. */
  private static boolean isReadAgain(String key, String source) {
    return key.startsWith(CAPACITY)
        || (REFRESHED.matcher(key).lookingAt()
            && source.endsWith(YarnConfiguration.YARN_SITE_CONFIGURATION_FILE));
  }

  /** A refresh reads fewer files than the start did, and a value may refer to any of those. */
  private Configuration withVariables(Configuration current) {
    Configuration conf = new Configuration(current);
    for (Map.Entry<String, String> entry : daemon) {
      if (!REFRESHED.matcher(entry.getKey()).lookingAt() && conf.getRaw(entry.getKey()) == null) {
        conf.set(entry.getKey(), entry.getValue());
      }
    }
    return conf;
  }

  private static Configuration withCapacityFile(RMContext context, Configuration conf)
      throws IOException {
    String name = YarnConfiguration.CS_CONFIGURATION_FILE;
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

  /** As under the Capacity Scheduler, a stored value stands against any file's. */
  private static Configuration withStored(Configuration conf, Configuration stored) {
    stored.forEach(entry -> conf.set(entry.getKey(), entry.getValue(), "the configuration store"));
    return conf;
  }

  private void take(Configuration conf, BiPredicate<String, String> wanted) {
    Set<String> finals = conf.getFinalParameters();
    for (Map.Entry<String, String> entry : conf) {
      String key = entry.getKey();
      String[] sources = conf.getPropertySources(key);
      String source = sources == null ? "" : sources[sources.length - 1];
      if (wanted.test(key, source)) {
        JsonObject setting = new JsonObject();
        setting.addProperty("key", key);
        setting.addProperty("value", conf.get(key, entry.getValue()));
        setting.addProperty("source", source);
        setting.addProperty("final", finals.contains(key));
        settings.put(key, setting);
      }
    }
  }

  private String value(String key, String otherwise) {
    JsonObject setting = settings.get(key);
    return setting == null ? otherwise : setting.get("value").getAsString().trim();
  }

  /** Hadoop reads these once, but lets a refresh change the most memory and vcores. */
  private static JsonArray resourceTypes(Configuration refreshed) throws IOException {
    JsonArray types = new JsonArray();
    for (int at = 0; at < ResourceUtils.getNumberOfCountableResourceTypes(); at++) {
      ResourceInformation known = ResourceUtils.getResourceTypesArray()[at];
      long most = known.getMaximumAllocation();
      if (at < LARGEST.length) {
        String own = "yarn.resource-types." + known.getName() + ".maximum-allocation";
        String key = refreshed.get(own) == null ? LARGEST[at] : own;
        try {
          most = refreshed.getLong(key, most);
        } catch (NumberFormatException e) {
          throw new IOException(key + " is not a whole number: " + refreshed.get(key), e);
        }
      }
      JsonObject type = new JsonObject();
      type.addProperty("name", known.getName());
      type.addProperty("minimum", known.getMinimumAllocation());
      type.addProperty("maximum", most);
      types.add(type);
    }
    return types;
  }

  private JsonObject readMappingFile() throws IOException {
    String name = value(CAPACITY + "mapping-rule-json-file", "");
    return name.isEmpty() || !Files.isReadable(Paths.get(name))
        ? null
        : file(name, new String(Files.readAllBytes(Paths.get(name)), UTF_8));
  }

  /** Looks where the Fair Scheduler would: at an absolute path, or else on the class path. */
  @SuppressWarnings("deprecation") // Hadoop 3.3 has no other way to make this reader.
  private JsonObject readFairFile() throws IOException {
    String name = value("yarn.scheduler.fair.allocation.file", "fair-scheduler.xml");
    Path path = name.isEmpty() ? null : new Path(name);
    URL onClassPath = path == null || path.isAbsolute() ? null : daemon.getResource(name);
    if (path == null || (!path.isAbsolute() && onClassPath == null)) {
      return null;
    }
    String source = onClassPath == null ? name : onClassPath.getPath();
    Path whole = path.isAbsoluteAndSchemeAuthorityNull() ? new Path("file", null, name) : path;
    try (InputStream bytes =
        onClassPath == null ? whole.getFileSystem(daemon).open(whole) : onClassPath.openStream()) {
      return file(source, IOUtils.toString(new XmlStreamReader(bytes)));
    } catch (IOException e) {
      // Java says "not found" of a file that it may not read, too.
      if (e instanceof FileNotFoundException
          && onClassPath == null
          && !whole.getFileSystem(daemon).exists(whole)) {
        return null;
      }
      throw new IOException("Cannot read " + source + ": " + e.getMessage(), e);
    }
  }

  private static JsonObject file(String source, String text) {
    JsonObject file = new JsonObject();
    file.addProperty("source", source);
    file.addProperty("text", text);
    return file;
  }

  String toJson(Collection<String> createdQueues) {
    JsonObject facts = new JsonObject();
    facts.add("settings", Json.GSON.toJsonTree(settings.values()));
    facts.add("resource_types", resourceTypes);
    facts.add("fair_file", fairFile);
    facts.add("mapping_file", mappingFile);
    facts.add("created_queues", Json.GSON.toJsonTree(createdQueues));
    return facts.toString();
  }
}
