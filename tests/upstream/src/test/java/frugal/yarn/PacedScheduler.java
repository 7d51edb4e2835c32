package frugal.yarn;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/**
 * Frugal, made to grant only at a node's heartbeat and only on that node. Hadoop's tests rely on
 * that: they wait to see a job without a container, and choose its node by heartbeat. So to the
 * engine, each node seems to be draining except while it reports.
 */
public class PacedScheduler extends FrugalScheduler {
  /** How many have been initialised in this process. */
  public static final AtomicInteger COUNT = new AtomicInteger();

  /** Set while a heartbeat is repeated only to close its node again. */
  private static final ThreadLocal<Boolean> CLOSING = ThreadLocal.withInitial(() -> false);

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    super.serviceInit(conf);
    COUNT.incrementAndGet();
  }

  @Override
  public void handle(SchedulerEvent event) {
    if (event instanceof NodeAddedSchedulerEvent added) {
      RMNode node = added.getAddedRMNode();
      engine()
          .change(
              () -> {
                super.handle(new NodeAddedSchedulerEvent(paced(node), added.getContainerReports()));
                close(node);
              });
    } else if (event instanceof NodeUpdateSchedulerEvent update) {
      super.handle(update);
      close(update.getRMNode());
    } else {
      super.handle(event);
    }
  }

  private void close(RMNode node) {
    CLOSING.set(true);
    super.handle(new NodeUpdateSchedulerEvent(node));
    CLOSING.set(false);
  }

  @Override
  protected void nodeUpdate(RMNode node) {
    if (!CLOSING.get()) {
      super.nodeUpdate(node);
    }
  }

  private static RMNode paced(RMNode node) {
    InvocationHandler handler =
        (proxy, method, arguments) ->
            CLOSING.get() && method.getName().equals("getState")
                ? NodeState.DECOMMISSIONING
                : method.invoke(node, arguments);
    return (RMNode)
        Proxy.newProxyInstance(
            RMNode.class.getClassLoader(), new Class<?>[] {RMNode.class}, handler);
  }
}
