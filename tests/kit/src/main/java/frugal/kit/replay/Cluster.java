package frugal.kit.replay;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;

/**
 * A ResourceManager with scripted nodes and jobs. The public methods of a cluster, its nodes and
 * its applications may be called from any thread.
 *
 * <pre>{@code
 * try (Cluster cluster = new Cluster(new Setup(Setup.FAIR).speedup(20))) {
 *   cluster.add(new NodeSpec("board", 4096));
 *   Application sort =
 *       cluster.submit(Job.mapReduce("sort", new Tasks(8, 1024, 10), new Tasks(1, 1024, 20)));
 *   cluster.await("the job ends", sort::hasEnded);
 *   sort.runs().forEach(System.out::println);
 * }
 * }</pre>
 */
public final class Cluster implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final Duration POLL = Duration.ofMillis(10);

  final Timeline timeline;
  final Manager manager;
  private final Map<String, Node> nodesByName = new LinkedHashMap<>();
  private final Map<NodeId, Node> nodesById = new HashMap<>();
  private final Map<ApplicationId, Application> applications = new LinkedHashMap<>();

  public Cluster(Setup setup) {
    timeline = new Timeline(setup.speedup());
    manager = new Manager(setup, new NodeLauncher());
  }

  /** The scheduler in charge. A restart brings a new one. */
  public ResourceScheduler scheduler() {
    return timeline.call(() -> manager.context().getScheduler());
  }

  public double now() {
    return timeline.now();
  }

  /** Adds a node, which joins at once. */
  public Node add(NodeSpec spec) {
    return timeline.call(
        () -> {
          Node node = new Node(spec, nodesByName.size(), manager, timeline);
          if (nodesByName.putIfAbsent(spec.name(), node) != null) {
            throw new IllegalArgumentException("two nodes are named " + spec.name());
          }
          nodesById.put(node.id(), node);
          node.join();
          return node;
        });
  }

  public Node node(String name) {
    return timeline.call(() -> nodesByName.get(name));
  }

  Node node(NodeId id) {
    return nodesById.get(id);
  }

  public List<Node> nodes() {
    return timeline.call(() -> List.copyOf(nodesByName.values()));
  }

  /** Submits a job. One that is refused ends as failed, with the reason in its diagnostics. */
  public Application submit(Job job) {
    return timeline.call(
        () -> {
          Application application = new Application(manager.newApplicationId(), job, this);
          applications.put(application.id(), application);
          application.submit();
          return application;
        });
  }

  /** Every application, in the order of submission. */
  public List<Application> applications() {
    return timeline.call(() -> List.copyOf(applications.values()));
  }

  /** Does something at this time, such as submitting the next job of a trace. */
  public void at(double time, Runnable action) {
    timeline.after(time - now(), action::run);
  }

  /**
   * Restarts the ResourceManager. Containers run on, and nodes and masters register again.
   *
   * @param first nodes that are back before any master. Hadoop tells a master of the largest node
   *     that has registered so far, and MapReduce gives up if its tasks are larger
   */
  public void restart(Node... first) {
    timeline.run(
        () -> {
          manager.restart();
          for (Node node : first) {
            node.registerAgain();
            await("a node is back", () -> scheduler().getNodeReport(node.id()) != null);
          }
        });
  }

  /** Waits for a condition, and fails with the state of every job if it takes unduly long. */
  public void await(String what, BooleanSupplier condition) {
    await(what, PATIENCE, condition);
  }

  /** Waits for at most this much wall time. Nodes and masters stand still during each test. */
  public void await(String what, Duration patience, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!timeline.call(condition::getAsBoolean)) {
      manager.checkAlive();
      if (System.nanoTime() - start > patience.toNanos()) {
        List<String> lines = new ArrayList<>(List.of("Gave up waiting until " + what));
        applications().forEach(application -> lines.add(application.toString()));
        throw new AssertionError(String.join("\n", lines));
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** Waits until the ResourceManager has no event queued. */
  public void awaitQuiet() {
    await("the event queues are empty", () -> manager.backlog() == 0);
  }

  /** Stops everything. Throws if the scheduler threw where that ends a ResourceManager. */
  @Override
  public void close() {
    timeline.close();
    manager.close();
    manager.checkAlive();
  }

  private final class NodeLauncher implements Manager.Launcher {
    @Override
    public void launch(Container container, MasterLink link) {
      ApplicationId id = container.getId().getApplicationAttemptId().getApplicationId();
      timeline.after(0, () -> applications.get(id).launch(container, link));
    }

    @Override
    public void stop(Container container) {
      timeline.after(
          0, () -> node(container.getNodeId()).end(container.getId(), Run.Outcome.KILLED));
    }
  }
}
