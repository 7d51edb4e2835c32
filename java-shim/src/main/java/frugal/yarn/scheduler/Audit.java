package frugal.yarn.scheduler;

import frugal.jni.Amounts;
import frugal.jni.Json;
import frugal.yarn.conf.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.thirdparty.com.google.common.collect.Sets;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Compares the two books. Each is written out as named entries, and the differences are listed. */
final class Audit {
  /** The library's JSON. */
  static final class Report {
    List<String> problems;
    Books books;
  }

  static final class Books {
    List<NodeBook> nodes;
    List<ContainerBook> containers;
    List<AppBook> apps;
  }

  static final class NodeBook {
    int node;
    long[] capacity;
    long[] used;
  }

  static final class ContainerBook {
    long container;
    int node;
    Integer app;
    long[] charge;
  }

  static final class AppBook {
    int app;
    long[] used;
    List<AskBook> asks;
  }

  static final class AskBook {
    AskKey key;
    int count;
  }

  static final class AskKey {
    int priority;
    long request;
  }

  private final Cluster cluster;
  private final boolean countsVcores;
  private final Map<String, String> entries = new TreeMap<>();

  private Audit(Cluster cluster, Settings settings) {
    this.cluster = cluster;
    this.countsVcores = settings.config.countsVcores;
  }

  static List<String> compare(Cluster cluster, Settings settings, String engineReport) {
    Report report = Json.GSON.fromJson(engineReport, Report.class);
    List<String> problems = new ArrayList<>(report.problems);
    Map<String, String> engine = new Audit(cluster, settings).ofEngine(report.books);
    Map<String, String> hadoop = new Audit(cluster, settings).ofHadoop(problems);
    for (String name : Sets.union(hadoop.keySet(), engine.keySet())) {
      String recorded = hadoop.getOrDefault(name, "nothing");
      String booked = engine.getOrDefault(name, "nothing");
      if (!recorded.equals(booked)) {
        problems.add(name + ": Hadoop has " + recorded + ", and the engine has " + booked);
      }
    }
    return problems;
  }

  private Map<String, String> ofEngine(Books books) {
    for (NodeBook node : books.nodes) {
      node(node.node, Amounts.toResource(node.capacity), Amounts.toResource(node.used));
    }
    for (ContainerBook held : books.containers) {
      container(held.container, held.node, held.app, Amounts.toResource(held.charge));
    }
    for (AppBook app : books.apps) {
      app(app.app, Amounts.toResource(app.used));
      app.asks.forEach(ask -> ask(app.app, ask.key.priority, ask.key.request, ask.count));
    }
    return entries;
  }

  private Map<String, String> ofHadoop(List<String> problems) {
    Set<RMContainer> onNodes = new HashSet<>();
    for (FrugalNode node : cluster.nodes.all()) {
      node(node.number, node.getTotalResource(), node.getAllocatedResource());
      for (Booking booking : node.bookings.values()) {
        onNodes.add(booking.container);
        container(
            booking.number, node.number, owner(booking), booking.container.getAllocatedResource());
      }
    }
    for (FrugalApp app : cluster.applications.all()) {
      FrugalAttempt attempt = app.attempt();
      if (app.isBarred()) {
        continue;
      }
      if (attempt == null) {
        app(app.number, Resources.none());
        continue;
      }
      app(app.number, attempt.getAppAttemptResourceUsage().getAllUsed());
      for (SchedulerRequestKey key : attempt.getSchedulerKeys()) {
        int priority = key.getPriority().getPriority();
        ask(
            app.number,
            priority,
            key.getAllocationRequestId(),
            attempt.getOutstandingAsksCount(key));
      }
      for (RMContainer live : attempt.getLiveContainers()) {
        if (live.getExecutionType() == ExecutionType.GUARANTEED && !onNodes.contains(live)) {
          problems.add(live + " is live, but on no node");
        }
      }
    }
    return entries;
  }

  /** Asks Hadoop's attempt, since the booking's own flag is what the engine was told. */
  private static Integer owner(Booking booking) {
    FrugalApp app = booking.app;
    boolean live = app.attempt().getRMContainer(booking.container.getContainerId()) != null;
    return live && !app.isBarred() ? app.number : null;
  }

  private void node(int number, Resource capacity, Resource used) {
    entries.put(nodeName(number), charge(used) + " used of " + charge(capacity));
  }

  private void container(long number, int node, Integer app, Resource size) {
    String owner = app == null ? "ended" : "of " + appName(app);
    entries.put("container " + number, charge(size) + " on " + nodeName(node) + ", " + owner);
  }

  private void app(int number, Resource used) {
    entries.put(appName(number), charge(used) + " used");
  }

  private void ask(int app, int priority, long request, int count) {
    if (count > 0) {
      entries.put("ask " + priority + "/" + request + " of " + appName(app), count + " wanted");
    }
  }

  private String nodeName(int number) {
    FrugalNode node = cluster.nodes.get(number);
    return "node " + (node == null ? number : node.getNodeID());
  }

  private String appName(int number) {
    FrugalApp app = cluster.applications.get(number);
    return app == null ? "application " + number : app.id.toString();
  }

  private String charge(Resource size) {
    Resource charge = Resources.clone(size);
    if (!countsVcores) {
      charge.setVirtualCores(0);
    }
    return charge.toString();
  }
}
