package frugal.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.local.Cluster;
import java.io.IOException;

/** The queues under the root: their settings, and what the ResourceManager reports of them. */
final class Queues {
  static final String ROOT = "yarn.scheduler.capacity.root.";
  static final String MASTER_SHARE = "yarn.scheduler.capacity.maximum-am-resource-percent";

  private Queues() {}

  static JsonNode root(Cluster cluster) throws IOException {
    return cluster.ask("scheduler").required("scheduler").required("schedulerInfo");
  }

  static JsonNode named(Cluster cluster, String name) throws IOException {
    return root(cluster)
        .required("queues")
        .required("queue")
        .valueStream()
        .filter(queue -> queue.get("queueName").asText().equals(name))
        .findAny()
        .orElseThrow();
  }
}
