package frugal.cluster;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What the ResourceManager's web server says of Frugal's accounts and of Hadoop's. */
record Books(Cluster cluster) {
  /** What the audit finds now. An engine that had to be rebuilt is a fault too. */
  List<String> faults() throws IOException {
    var faults = new ArrayList<String>();
    list("/frugal/v1/status", "faults").forEach(fault -> faults.add(fault.getAsString()));
    list("/jmx?qry=Hadoop:service=ResourceManager,name=FrugalMetrics", "beans")
        .forEach(bean -> faults.addAll(notZero(bean, "Frugal", "Rebuilds")));
    return faults;
  }

  /** Each account that is not at zero. */
  List<String> balances() throws IOException {
    var left = new ArrayList<String>();
    for (JsonElement queue : list("/frugal/v1/status", "queues")) {
      left.addAll(notZero(queue, "a queue", "jobs", "used_mb", "lent_mb"));
    }
    for (JsonElement node : list("/frugal/v1/nodes", "nodes")) {
      left.addAll(notZero(node, "a node", "tasks", "used_memory_mb"));
    }
    left.addAll(
        notZero(
            cluster.ask("metrics").get("clusterMetrics"),
            "Hadoop",
            "appsPending",
            "appsRunning",
            "allocatedMB",
            "allocatedVirtualCores",
            "pendingMB",
            "containersAllocated",
            "containersPending"));
    return left;
  }

  boolean hasFactsOfEveryNode() throws IOException {
    return list("/frugal/v1/nodes", "nodes").stream()
        .allMatch(node -> node.getAsJsonObject().get("hardware").isJsonObject());
  }

  private List<JsonElement> list(String path, String field) throws IOException {
    JsonObject report = JsonParser.parseString(cluster.read(path)).getAsJsonObject();
    return report.getAsJsonArray(field).asList();
  }

  private static List<String> notZero(JsonElement account, String owner, String... fields) {
    var found = new ArrayList<String>();
    for (String field : fields) {
      long value = account.getAsJsonObject().get(field).getAsLong();
      if (value != 0) {
        found.add("%s has %s at %d".formatted(owner, field, value));
      }
    }
    return found;
  }
}
