package frugal.yarn;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.TestSchedulerOvercommit;

/** Hadoop's tests of shrinking a node, which each scheduler is meant to subclass. */
public final class TestFrugalOvercommit extends TestSchedulerOvercommit{
  /** As in Hadoop's subclass for Capacity, masters may take the whole queue. */
  @Override
  protected Configuration getConfiguration() {
    Configuration conf = super.getConfiguration();
    conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
    return conf;
  }
}
