package frugal.yarn;

import com.google.gson.JsonObject;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.thirdparty.com.google.common.primitives.Ints;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeResourceUpdateEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives nodes the sizes that their agents post, by Hadoop's own events. Nothing is killed. */
final class NodeSizes {
  private static final Logger LOG = LoggerFactory.getLogger(NodeSizes.class);

  /** Rust's {@code Allowance}. */
  static final class Allowance {
    long memoryMb;
    long vcores;
    long configuredMb;
    long configuredVcores;
  }

  /** What each NodeManager was last told. */
  private final Map<RMNode, Resource> told = new WeakHashMap<>();

  synchronized void apply(RMContext context, NodeId id, String facts) {
    JsonObject hardware = Settings.JSON.fromJson(facts, JsonObject.class);
    Allowance allowance = Settings.JSON.fromJson(hardware.get("allowance"), Allowance.class);
    RMNode node = context.getRMNodes().get(id);
    SchedulerNode scheduled = context.getScheduler().getSchedulerNode(id);
    if (allowance == null || node == null || scheduled == null) {
      return;
    }
    Resource present = node.getTotalCapability();
    Resource offer = sized(present, allowance.memoryMb, allowance.vcores);
    // A NodeManager registers again with what it was last told, and is shut down if that is too
    // small.
    Resource least = context.getScheduler().getMinimumResourceCapability();
    Resource nominal =
        Resources.componentwiseMax(
            offer, sized(present, least.getMemorySize(), least.getVirtualCores()));
    Resource configured = sized(present, allowance.configuredMb, allowance.configuredVcores);
    // Any other size is from rmadmin or dynamic-resources.xml, and stands.
    boolean isOurs =
        present.equals(configured) || present.equals(nominal) || present.equals(told.get(node));
    if (!isOurs || node.getState() != NodeState.RUNNING) {
      return;
    }
    told.put(node, nominal);
    if (!present.equals(nominal)) {
      ((RMNodeImpl) node).handle(new RMNodeResourceUpdateEvent(id, withoutKilling(nominal)));
    }
    if (!present.equals(nominal) || !scheduled.getTotalResource().equals(offer)) {
      LOG.info("{} offers {}, by its agent's measure of the machine", id, offer);
      context
          .getDispatcher()
          .getEventHandler()
          .handle(new NodeResourceUpdateSchedulerEvent(node, withoutKilling(offer)));
    }
  }

  private static Resource sized(Resource others, long memoryMb, long vcores) {
    Resource size = Resource.newInstance(others);
    size.setMemorySize(memoryMb);
    size.setVirtualCores(Ints.saturatedCast(vcores));
    return size;
  }

  private static ResourceOption withoutKilling(Resource size) {
    return ResourceOption.newInstance(size, ResourceOption.OVER_COMMIT_TIMEOUT_MILLIS_DEFAULT);
  }
}
