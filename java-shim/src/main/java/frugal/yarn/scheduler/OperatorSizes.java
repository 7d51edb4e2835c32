package frugal.yarn.scheduler;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.resource.DynamicResourceConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;

/**
 * The nodes that the operator has sized, by rmadmin or dynamic-resources.xml. The size itself does
 * not tell, since it may be the one in the node's own settings.
 */
final class OperatorSizes implements EventHandler<RMNodeEvent> {
  private final RMContext context;
  private final Set<String> inFile = new HashSet<>();
  private final Set<NodeId> byCommand = ConcurrentHashMap.newKeySet();

  private OperatorSizes(RMContext context) {
    this.context = context;
  }

  /** Listens beside the nodes themselves. Frugal's own resizes do not pass the dispatcher. */
  static OperatorSizes follow(RMContext context, Configuration conf)
      throws IOException, YarnException {
    OperatorSizes sizes = new OperatorSizes(context);
    String name = YarnConfiguration.DR_CONFIGURATION_FILE;
    try (InputStream file =
        context.getConfigurationProvider().getConfigurationInputStream(conf, name)) {
      String[] nodes =
          (file == null
                  ? new DynamicResourceConfiguration(conf)
                  : new DynamicResourceConfiguration(conf, file))
              .getNodes();
      if (nodes != null) {
        sizes.inFile.addAll(Arrays.asList(nodes));
      }
    }
    context.getDispatcher().register(RMNodeEventType.class, sizes);
    return sizes;
  }

  boolean hasSized(NodeId node) {
    return byCommand.contains(node) || (!inFile.isEmpty() && inFile.contains(node.toString()));
  }

  @Override
  public void handle(RMNodeEvent event) {
    RMNodeEventType type = event.getType();
    if (type == RMNodeEventType.RESOURCE_UPDATE) {
      // Hadoop itself shrinks a node that drains.
      RMNode node = context.getRMNodes().get(event.getNodeId());
      if (node != null && node.getState() != NodeState.DECOMMISSIONING) {
        byCommand.add(event.getNodeId());
      }
    } else if (type == RMNodeEventType.STARTED || type == RMNodeEventType.RECONNECTED) {
      // Hadoop takes the size that a node registers with.
      byCommand.remove(event.getNodeId());
    }
  }
}
