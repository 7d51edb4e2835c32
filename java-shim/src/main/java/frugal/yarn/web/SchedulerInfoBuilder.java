package frugal.yarn.web;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import frugal.jni.Amounts;
import frugal.yarn.metrics.QueueReport;
import frugal.yarn.metrics.QueueReport.Queue;
import frugal.yarn.metrics.QueueReport.Standing;
import frugal.yarn.metrics.QueueReport.Tally;
import frugal.yarn.metrics.QueueReport.User;
import frugal.yarn.queue.FrugalQueue;
import frugal.yarn.queue.Queues;
import frugal.yarn.queue.Submissions;
import frugal.yarn.scheduler.AllocationLimits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import javax.ws.rs.WebApplicationException;
import javax.ws.rs.core.Response;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueStatistics;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.CapacitySchedulerInfo;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.CapacitySchedulerLeafQueueInfo;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.CapacitySchedulerQueueInfo;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.CapacitySchedulerQueueInfoList;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.ResourceInfo;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.SchedulerTypeInfo;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The queues in the Capacity Scheduler's own report classes, so that each Hadoop release writes
 * them as its tools expect. Those classes have no setters and differ between releases, so they are
 * filled by field name, and a field that a release lacks is left out.
 */
public final class SchedulerInfoBuilder {
  private static final Gson FIELDS =
      new GsonBuilder()
          .registerTypeAdapter(
              ResourceInfo.class,
              (JsonDeserializer<ResourceInfo>)
                  (json, type, nested) ->
                      new ResourceInfo(Amounts.toResource(nested.deserialize(json, long[].class))))
          .registerTypeAdapter(
              CapacitySchedulerQueueInfoList.class,
              (JsonDeserializer<CapacitySchedulerQueueInfoList>)
                  (json, type, nested) -> {
                    CapacitySchedulerQueueInfoList list = new CapacitySchedulerQueueInfoList();
                    for (JsonElement queue : json.getAsJsonArray()) {
                      Class<?> kind =
                          queue.getAsJsonObject().has("queues")
                              ? CapacitySchedulerQueueInfo.class
                              : CapacitySchedulerLeafQueueInfo.class;
                      list.addToQueueInfoList(nested.deserialize(queue, kind));
                    }
                    return list;
                  })
          .create();

  private final Supplier<QueueReport> reports;
  private final Queues queues;
  private final AllocationLimits limits;
  private final Submissions submissions;

  public SchedulerInfoBuilder(
      Supplier<QueueReport> reports,
      Queues queues,
      AllocationLimits limits,
      Submissions submissions) {
    this.reports = reports;
    this.queues = queues;
    this.limits = limits;
    this.submissions = submissions;
  }

  SchedulerTypeInfo build() {
    QueueReport report = reports.get();
    if (report == null) {
      throw new WebApplicationException(Response.Status.SERVICE_UNAVAILABLE);
    }
    JsonObject root = queue(report, report.queues.get(0));
    root.addProperty("schedulerName", "Frugal");
    return new SchedulerTypeInfo(FIELDS.fromJson(root, CapacitySchedulerInfo.class));
  }

  private JsonObject queue(QueueReport report, Queue queue) {
    FrugalQueue known = queues.find(queue.path);
    if (known == null) {
      // It was removed after the report.
      throw new WebApplicationException(Response.Status.SERVICE_UNAVAILABLE);
    }
    QueueInfo info = known.getQueueInfo(false, false);
    QueueStatistics statistics = info.getQueueStatistics();
    Standing unlabelled = queue.partitions.get(0);
    JsonObject json = shares(unlabelled);
    json.addProperty("queueName", info.getQueueName());
    json.addProperty("queuePath", queue.path);
    json.addProperty("queueType", queue.children.isEmpty() ? "leaf" : "parent");
    json.addProperty("state", info.getQueueState().name());
    json.addProperty("queuePriority", queue.priority);
    json.addProperty("maxParallelApps", (int) queue.maxRunning);
    json.addProperty("numApplications", queue.tally.active + queue.tally.pending);
    json.addProperty("allocatedContainers", statistics.getAllocatedContainers());
    json.addProperty("pendingContainers", statistics.getPendingContainers());
    json.addProperty("defaultNodeLabelExpression", info.getDefaultNodeLabelExpression());
    json.add(
        "nodeLabels",
        FIELDS.toJsonTree(new ArrayList<>(new TreeSet<>(info.getAccessibleNodeLabels()))));
    json.add("resourcesUsed", amounts(queue.tally.usage.getUsed()));
    json.add("minEffectiveCapacity", FIELDS.toJsonTree(unlabelled.guarantee.size));
    json.add("maxEffectiveCapacity", FIELDS.toJsonTree(unlabelled.ceiling.size));
    json.add("maximumAllocation", amounts(limits.maximum(known)));
    json.add("capacities", capacities(queue));
    if (queue.children.isEmpty()) {
      addLeafFields(report, json, queue, info);
      return json;
    }
    json.add("resources", usages(report, queue, queue.tally, null));
    // Jersey 1 writes the leaves' type wrongly unless they come first.
    queue.children.sort(Comparator.comparing(child -> !child.children.isEmpty()));
    JsonArray children = new JsonArray();
    for (Queue child : queue.children) {
      children.add(queue(report, child));
    }
    json.add("queues", children);
    return json;
  }

  private void addLeafFields(QueueReport report, JsonObject json, Queue leaf, QueueInfo info) {
    long[] mastersLimit = leaf.partitions.get(0).mastersLimit;
    long[] ofOneUser = leaf.users.isEmpty() ? mastersLimit : leaf.users.get(0).mastersLimits.get(0);
    double factor = leaf.userLimitFactor == null ? -1 : leaf.userLimitFactor;
    double userPart = factor < 0 ? 1 : Math.min(1, factor * leaf.minimumUserShare);
    json.addProperty("numActiveApplications", leaf.tally.active);
    json.addProperty("numPendingApplications", leaf.tally.pending);
    json.addProperty("numContainers", info.getQueueStatistics().getAllocatedContainers());
    json.addProperty("maxApplications", (int) leaf.maxApplications);
    json.addProperty("maxApplicationsPerUser", (int) (leaf.maxApplications * userPart));
    json.addProperty("userLimit", (float) (100 * leaf.minimumUserShare));
    json.addProperty("userLimitFactor", factor);
    json.addProperty("configuredMaxAMResourceLimit", leaf.masterShare);
    json.addProperty("preemptionDisabled", info.getPreemptionDisabled());
    json.addProperty("intraQueuePreemptionDisabled", info.getIntraQueuePreemptionDisabled());
    json.addProperty("defaultPriority", leaf.defaultPriority);
    json.addProperty("maxApplicationLifetime", submissions.longestLifetime(leaf.path));
    json.addProperty("defaultApplicationLifetime", submissions.lifetime(leaf.path, -1));
    json.add("AMResourceLimit", amounts(report.limit(mastersLimit)));
    json.add("userAMResourceLimit", amounts(report.limit(ofOneUser)));
    json.add("usedAMResource", amounts(leaf.tally.usage.getAMUsed()));
    json.add(
        "resources", usages(report, leaf, leaf.tally, at -> leaf.partitions.get(at).mastersLimit));
    JsonArray users = new JsonArray();
    leaf.users.forEach(user -> users.add(user(report, leaf, user)));
    json.add("users", wrapped("usersList", users));
  }

  private JsonObject user(QueueReport report, Queue leaf, User user) {
    Tally tally = leaf.tallyByUser.getOrDefault(user.name, new Tally());
    JsonObject json = new JsonObject();
    json.addProperty("username", user.name);
    json.addProperty("userWeight", user.weight);
    json.addProperty("isActive", user.isAsking);
    json.addProperty("numActiveApplications", tally.active);
    json.addProperty("numPendingApplications", tally.pending);
    json.add("resourcesUsed", amounts(tally.usage.getAllUsed()));
    json.add("AMResourceUsed", amounts(tally.usage.getAMUsed()));
    json.add("userResourceLimit", amounts(report.limit(user.limit)));
    json.add("resources", usages(report, leaf, tally, user.mastersLimits::get));
    return json;
  }

  private static JsonObject shares(Standing standing) {
    JsonObject json = new JsonObject();
    json.addProperty("capacity", 100 * standing.guarantee.ofParent);
    json.addProperty("maxCapacity", 100 * standing.ceiling.ofParent);
    json.addProperty("usedCapacity", 100 * standing.usedOfGuarantee);
    json.addProperty("absoluteCapacity", 100 * standing.guarantee.ofPartition);
    json.addProperty("absoluteMaxCapacity", 100 * standing.ceiling.ofPartition);
    json.addProperty("absoluteUsedCapacity", 100 * standing.usedOfPartition);
    // Weights have become shares by now. This is how Capacity says that a queue has none.
    json.addProperty("weight", -1);
    return json;
  }

  private static JsonObject capacities(Queue queue) {
    JsonArray list = new JsonArray();
    for (Standing standing : queue.partitions) {
      JsonObject json = shares(standing);
      json.addProperty("partitionName", standing.label);
      json.addProperty(
          "maxAMLimitPercentage", queue.children.isEmpty() ? 100 * queue.masterShare : 0);
      json.add("configuredMinResource", amounts(Resources.none()));
      json.add("configuredMaxResource", amounts(Resources.none()));
      json.add("effectiveMinResource", FIELDS.toJsonTree(standing.guarantee.size));
      json.add("effectiveMaxResource", FIELDS.toJsonTree(standing.ceiling.size));
      list.add(json);
    }
    return wrapped("queueCapacitiesByPartition", list);
  }

  /** {@code mastersLimits} is by the partition's position, and null for a parent queue. */
  private JsonObject usages(
      QueueReport report, Queue queue, Tally tally, IntFunction<long[]> mastersLimits) {
    JsonArray list = new JsonArray();
    for (Standing standing : queue.partitions) {
      JsonObject json = new JsonObject();
      json.addProperty("partitionName", standing.label);
      json.add("used", amounts(tally.usage.getUsed(standing.label)));
      json.add("pending", amounts(tally.usage.getPending(standing.label)));
      json.add("reserved", amounts(Resources.none()));
      if (mastersLimits == null) {
        json.add("amLimit", JsonNull.INSTANCE);
      } else {
        json.add("amUsed", amounts(tally.usage.getAMUsed(standing.label)));
        json.add("amLimit", amounts(report.limit(mastersLimits.apply(list.size()))));
      }
      list.add(json);
    }
    return wrapped("resourceUsagesByPartition", list);
  }

  private static JsonObject wrapped(String field, JsonElement value) {
    JsonObject json = new JsonObject();
    json.add(field, value);
    return json;
  }

  private static JsonElement amounts(Resource resource) {
    return FIELDS.toJsonTree(Amounts.of(resource));
  }
}
