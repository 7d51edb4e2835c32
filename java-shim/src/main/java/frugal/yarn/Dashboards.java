package frugal.yarn;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;

/** The queues as operators' dashboards read them. */
final class Dashboards {
  /** Comes before the web server starts, with the ResourceManager's own settings. */
  Dashboards(FrugalScheduler scheduler, RMContext context, Configuration conf) {}

  void start() {}

  void stop() {}
}
