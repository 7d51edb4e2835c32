package frugal.cluster;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The queues under the root: their settings, and what the ResourceManager reports of them. */
final class Queues {
  static final String ROOT = "yarn.scheduler.capacity.root.";
  static final String MASTER_SHARE = "yarn.scheduler.capacity.maximum-am-resource-percent";

  private Queues() {}

  /** Capacity's settings for queues that are given as {@code name=percent}. */
  static Map<String, String> shares(String... queues) {
    var settings = new HashMap<String, String>();
    for (String queue : queues) {
      String[] share = queue.split("=", 2);
      settings.merge(ROOT + "queues", share[0], (others, name) -> others + "," + name);
      settings.put(ROOT + share[0] + ".capacity", share[1]);
    }
    return settings;
  }

  static JsonObject root(Cluster cluster) throws IOException {
    return cluster.ask("scheduler").getAsJsonObject("scheduler").getAsJsonObject("schedulerInfo");
  }

  static JsonObject named(Cluster cluster, String name) throws IOException {
    return root(cluster).getAsJsonObject("queues").getAsJsonArray("queue").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(queue -> queue.get("queueName").getAsString().equals(name))
        .findAny()
        .orElseThrow();
  }
}
