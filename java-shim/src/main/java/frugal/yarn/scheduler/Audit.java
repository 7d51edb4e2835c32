package frugal.yarn.scheduler;

import frugal.jni.Amounts;
import frugal.jni.Engine;
import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Survey;
import frugal.yarn.conf.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.thirdparty.com.google.common.collect.Sets;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Compares the two books, a slice of the engine's at a time, and lists the differences. */
final class Audit {
  /** So many of the things that the engine did not show are looked at in one slice. */
  private static final int UNSEEN_IN_A_SLICE = 256;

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

  /** What one book says of one thing. It is put into words only if the other differs. */
  private static final class Entry {
    private final String format;
    private final List<Object> values;

    Entry(String format, Object... values) {
      this.format = format;
      this.values = Arrays.asList(values);
    }

    static boolean agree(Entry one, Entry other) {
      return one == null ? other == null : (other != null && one.values.equals(other.values));
    }

    static String describe(Entry entry) {
      return entry == null ? "nothing" : String.format(entry.format, entry.values.toArray());
    }
  }

  private final Cluster cluster;
  private final boolean countsVcores;
  private final Survey survey;
  private final List<String> problems = new ArrayList<>();

  /** Hadoop's objects of the start that no slice has had, each with the check that it has gone. */
  private final Map<Object, Runnable> unseen = new LinkedHashMap<>();

  private boolean isSurveyed;

  /** It needs no lock. */
  Audit(Cluster cluster, Settings settings, Survey survey) {
    this.cluster = cluster;
    this.countsVcores = settings.config.countsVcores;
    this.survey = survey;
    for (FrugalNode node : cluster.tracker.getAllNodes()) {
      unseen.put(node, () -> compareNode(node.number, null));
    }
    cluster.attempts.all().forEach(this::expect);
  }

  private void expect(FrugalAttempt attempt) {
    unseen.put(attempt.app, () -> compareApp(attempt.app.number, null));
    for (RMContainer live : attempt.getLiveContainers()) {
      if (live.getExecutionType() == ExecutionType.GUARANTEED) {
        unseen.put(live, () -> requireNode(attempt.app, live));
      }
    }
  }

  /** Under the scheduler's lock. Says whether the audit is complete. */
  boolean checkSlice(Engine engine) throws EngineException {
    if (!isSurveyed) {
      isSurveyed = engine.gather(survey);
      compare(Json.GSON.fromJson(survey.take(), Report.class));
    } else {
      Iterator<Runnable> checks = unseen.values().iterator();
      for (int nth = 0; nth < UNSEEN_IN_A_SLICE && checks.hasNext(); nth++) {
        checks.next().run();
        checks.remove();
      }
    }
    return isSurveyed && unseen.isEmpty();
  }

  List<String> problems() {
    return problems;
  }

  private void compare(Report report) {
    problems.addAll(report.problems);
    Map<Long, Entry> booked = new HashMap<>();
    for (ContainerBook held : report.books.containers) {
      booked.put(held.container, container(Amounts.toResource(held.charge), held.node, held.app));
    }
    Map<Long, Entry> recorded = new HashMap<>();
    for (NodeBook book : report.books.nodes) {
      compareNode(
          book.node, node(Amounts.toResource(book.used), Amounts.toResource(book.capacity)));
      FrugalNode node = cluster.nodes.get(book.node);
      if (node != null) {
        unseen.remove(node);
        for (Booking booking : node.bookings.values()) {
          unseen.remove(booking.container);
          Resource size = booking.container.getAllocatedResource();
          recorded.put(booking.number, container(size, node.number, owner(booking)));
        }
      }
    }
    compareAll(number -> "container " + number, recorded, booked);
    for (AppBook book : report.books.apps) {
      compareApp(book.app, app(Amounts.toResource(book.used)));
      compareAsks(book);
      unseen.remove(cluster.applications.get(book.app));
    }
  }

  private void compareNode(int number, Entry booked) {
    FrugalNode node = cluster.nodes.get(number);
    Entry recorded =
        node == null ? null : node(node.getAllocatedResource(), node.getTotalResource());
    compare(nodeName(number), recorded, booked);
  }

  private void compareApp(int number, Entry booked) {
    FrugalApp app = cluster.applications.get(number);
    Entry recorded = null;
    if (app != null && !app.isBarred()) {
      FrugalAttempt attempt = app.attempt();
      recorded =
          app(
              attempt == null
                  ? Resources.none()
                  : attempt.getAppAttemptResourceUsage().getAllUsed());
    }
    compare(appName(number), recorded, booked);
  }

  private void compareAsks(AppBook book) {
    Map<String, Entry> booked = new HashMap<>();
    book.asks.forEach(ask -> ask(booked, ask.key.priority, ask.key.request, ask.count));
    Map<String, Entry> recorded = new HashMap<>();
    FrugalApp app = cluster.applications.get(book.app);
    FrugalAttempt attempt = app == null ? null : app.attempt();
    if (attempt != null) {
      for (SchedulerRequestKey key : attempt.getSchedulerKeys()) {
        int count = attempt.getOutstandingAsksCount(key);
        ask(recorded, key.getPriority().getPriority(), key.getAllocationRequestId(), count);
      }
    }
    compareAll(key -> "ask " + key + " of " + appName(book.app), recorded, booked);
  }

  private void requireNode(FrugalApp app, RMContainer container) {
    FrugalNode node = cluster.tracker.getNode(container.getAllocatedNode());
    boolean isOnNode = node != null && node.bookings.containsKey(container.getContainerId());
    boolean isPresent = cluster.applications.get(app.number) != null;
    if (!isOnNode && isPresent && holds(app, container)) {
      problems.add(container.getContainerId() + " is live, but on no node");
    }
  }

  private <K> void compareAll(
      Function<K, String> name, Map<K, Entry> recorded, Map<K, Entry> booked) {
    for (K key : Sets.union(recorded.keySet(), booked.keySet())) {
      if (!Entry.agree(recorded.get(key), booked.get(key))) {
        differ(name.apply(key), recorded.get(key), booked.get(key));
      }
    }
  }

  private void compare(Object name, Entry recorded, Entry booked) {
    if (!Entry.agree(recorded, booked)) {
      differ(name, recorded, booked);
    }
  }

  private void differ(Object name, Entry recorded, Entry booked) {
    problems.add(
        String.format(
            "%s: Hadoop has %s, and the engine has %s",
            name, Entry.describe(recorded), Entry.describe(booked)));
  }

  /** Asks Hadoop's attempt, since the booking's own flag is what the engine was told. */
  private static Integer owner(Booking booking) {
    return holds(booking.app, booking.container) ? booking.app.number : null;
  }

  private static boolean holds(FrugalApp app, RMContainer container) {
    return !app.isBarred() && app.attempt().getRMContainer(container.getContainerId()) != null;
  }

  private Entry node(Resource used, Resource capacity) {
    return new Entry("%s used of %s", charge(used), charge(capacity));
  }

  private Entry container(Resource size, int node, Integer app) {
    Object owner = app == null ? "nobody" : appName(app);
    return new Entry("%s on %s, of %s", charge(size), nodeName(node), owner);
  }

  private Entry app(Resource used) {
    return new Entry("%s used", charge(used));
  }

  private static void ask(Map<String, Entry> asks, int priority, long request, int count) {
    if (count > 0) {
      asks.put(priority + "/" + request, new Entry("%s wanted", count));
    }
  }

  private Object nodeName(int number) {
    FrugalNode node = cluster.nodes.get(number);
    return node == null ? "node " + number : node.getNodeID();
  }

  private Object appName(int number) {
    FrugalApp app = cluster.applications.get(number);
    return app == null ? "application " + number : app.id;
  }

  private Resource charge(Resource size) {
    Resource charge = Resources.clone(size);
    if (!countsVcores) {
      charge.setVirtualCores(0);
    }
    return charge;
  }
}
