package frugal.kit.local;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the ResourceManager's web server says of Frugal's accounts and of Hadoop's. */
record Books(Cluster cluster) {
  /** What the audit finds now. An engine that had to be rebuilt is a fault too. */
  List<String> faults() throws IOException {
    var faults = new ArrayList<String>();
    cluster.json("/frugal/v1/status").required("faults").forEach(it -> faults.add(it.asText()));
    JsonNode beans = cluster.json("/jmx?qry=Hadoop:service=ResourceManager,name=FrugalMetrics");
    faults.addAll(notZero(beans.required("beans"), "Frugal", "Rebuilds"));
    return faults;
  }

  /** Each account that is not at zero. */
  List<String> balances() throws IOException {
    var left =
        notZero(
            cluster.json("/frugal/v1/status").required("queues"),
            "a queue",
            "jobs used_mb lent_mb");
    left.addAll(notZero(nodes(), "a node", "tasks used_memory_mb"));
    String counts =
        "appsPending appsRunning allocatedMB allocatedVirtualCores pendingMB containersAllocated containersPending";
    left.addAll(notZero(cluster.ask("metrics"), "Hadoop", counts));
    return left;
  }

  boolean hasFactsOfEveryNode() throws IOException {
    return nodes().findValues("hardware").stream().allMatch(JsonNode::isObject);
  }

  private JsonNode nodes() throws IOException {
    return cluster.json("/frugal/v1/nodes").required("nodes");
  }

  private static List<String> notZero(JsonNode accounts, String owner, String fields) {
    var found = new ArrayList<String>();
    for (JsonNode account : accounts) {
      Stream.of(fields.split(" "))
          .filter(field -> account.required(field).asLong() != 0)
          .forEach(
              field -> found.add("%s has %s at %s".formatted(owner, field, account.get(field))));
    }
    return found;
  }
}
