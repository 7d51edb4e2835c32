package frugal.kit.results;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;

/**
 * What a stock cluster records of one run, in a folder that {@code frugal forecast} takes: the
 * ResourceManager's lists, the jobs' logs, and the settings in {@code conf}.
 */
public record Records(Path folder) {
  private static final String CAPACITY = "yarn.scheduler.capacity.";

  /** The folder of this run, without what an earlier try left there. */
  public static Records emptied(Path all, String run) throws IOException {
    FileUtils.deleteDirectory(all.resolve(run).toFile());
    Files.createDirectories(all.resolve(run).resolve("conf"));
    return new Records(all.resolve(run));
  }

  /** Saves an answer of {@code /ws/v1/cluster/NAME}. */
  public void saveList(String name, Object answer) throws IOException {
    Json.MAPPER.writeValue(folder.resolve(name + ".json").toFile(), answer);
  }

  /** Saves the ResourceManager's settings, each in the file that it belongs in. */
  public void saveSettings(Iterable<Map.Entry<String, String>> settings) throws IOException {
    var site = new Configuration(false);
    var queues = new Configuration(false);
    for (Map.Entry<String, String> it : settings) {
      (it.getKey().startsWith(CAPACITY) ? queues : site).set(it.getKey(), it.getValue());
    }
    save(site, conf("yarn-site.xml"));
    save(queues, conf("capacity-scheduler.xml"));
  }

  public Path conf(String name) {
    return folder.resolve("conf").resolve(name);
  }

  /** The folder for {@code .jhist} files and event logs. */
  public Path history() {
    return folder.resolve("history");
  }

  public static void save(Configuration settings, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.writeXml(out);
    }
  }
}
