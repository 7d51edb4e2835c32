package frugal.yarn;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.thirdparty.com.google.common.base.Suppliers;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.ThreadFactoryBuilder;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebServices;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What operators' dashboards read: the queues by REST, and Hadoop's metrics. */
final class Dashboards {
  private static final Logger LOG = LoggerFactory.getLogger(Dashboards.class);

  /** Half of the time for which Hadoop keeps a reading of its metrics. */
  private static final long GAUGE_PERIOD_S = 5;

  private final FrugalScheduler scheduler;
  private final QueueGauges gauges;
  private final EngineMetrics metrics = new EngineMetrics();

  /** An audit pauses scheduling, so callers share one for a while. */
  private final Supplier<List<String>> audit;

  /**
   * The gauges cannot be filled when they are read: Hadoop reads them under a lock that the
   * scheduler takes, while holding its own, to add a queue or a user.
   */
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("Frugal gauges").setDaemon(true).build());

  /** Comes before the web server starts, with the ResourceManager's own settings. */
  Dashboards(FrugalScheduler scheduler, Configuration conf) {
    this.scheduler = scheduler;
    this.gauges = new QueueGauges(scheduler.queues());
    this.audit =
        Suppliers.memoizeWithExpiration(scheduler::audit, GAUGE_PERIOD_S, TimeUnit.SECONDS);
    serveQueues(conf);
    if (conf.getTrimmed(YarnConfiguration.YARN_HTTP_WEBAPP_SCHEDULER_PAGE, "").isEmpty()) {
      conf.set(YarnConfiguration.YARN_HTTP_WEBAPP_SCHEDULER_PAGE, SchedulerPage.class.getName());
    }
  }

  /** Hadoop 3.3 can only add a resource to its REST API, and 3.5 can only replace the whole. */
  private static void serveQueues(Configuration conf) {
    if (!SchedulerServices.areBuiltByName()) {
      String key = YarnConfiguration.YARN_HTTP_WEBAPP_EXTERNAL_CLASSES;
      Set<String> classes = new LinkedHashSet<>(conf.getTrimmedStringCollection(key));
      classes.add(SchedulerResource.class.getName());
      conf.set(key, String.join(",", classes));
      return;
    }
    String key = YarnConfiguration.YARN_WEBAPP_CUSTOM_WEBSERVICE_CLASS;
    String ours = SchedulerServices.class.getName();
    String chosen = conf.getTrimmed(key, RMWebServices.class.getName());
    if (chosen.equals(RMWebServices.class.getName()) || chosen.equals(ours)) {
      conf.set(key, ours);
    } else {
      LOG.warn("/ws/v1/cluster/scheduler will not show Frugal's queues, because {} is set", key);
    }
  }

  List<String> recentAudit() {
    return audit.get();
  }

  void start() {
    metrics.register();
    Future<?> unused =
        timer.scheduleWithFixedDelay(this::publish, 0, GAUGE_PERIOD_S, TimeUnit.SECONDS);
  }

  private void publish() {
    try {
      QueueReport report = QueueReport.of(scheduler);
      if (report != null) {
        gauges.publish(report);
      }
      metrics.renew(scheduler.engine());
    } catch (RuntimeException | Error e) {
      LOG.error("Frugal could not update its metrics", e);
    }
  }

  void stop() {
    timer.shutdown();
    metrics.unregister();
  }
}
