package frugal.yarn;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.event.DrainDispatcher;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNodeReport;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.TestSchedulerOvercommit;

/** Hadoop's tests of shrinking a node, which each scheduler is meant to subclass. */
public final class TestFrugalOvercommit extends TestSchedulerOvercommit {
  /**
   * One test reads an attempt's state right after a node's report, while an event is on its way.
   */
  public static final class Settled extends PacedScheduler {
    @Override
    public SchedulerNodeReport getNodeReport(NodeId node) {
      ((DrainDispatcher) rmContext.getDispatcher()).await();
      return super.getNodeReport(node);
    }
  }

  /** As in Hadoop's subclass for Capacity, masters may take the whole queue. */
  @Override
  protected Configuration getConfiguration() {
    Configuration conf = super.getConfiguration();
    conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
    conf.set("yarn.resourcemanager.scheduler.class", Settled.class.getName());
    return conf;
  }
}
