package frugal.yarn.metrics;

import frugal.yarn.queue.Queues;
import frugal.yarn.scheduler.EngineService;
import frugal.yarn.scheduler.Reports;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.ThreadFactoryBuilder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps Frugal's and the queues' gauges current. They cannot be filled when they are read: Hadoop
 * reads them under a lock that the scheduler takes, while holding its own, to add a queue or a
 * user.
 */
public final class MetricsService extends AbstractService {
  private static final Logger LOG = LoggerFactory.getLogger(MetricsService.class);

  /** Half of the time for which Hadoop keeps a reading of its metrics. */
  private static final long GAUGE_PERIOD_S = 5;

  private static final long BOUNDS_PERIOD_S = 1;

  private final Queues queues;
  private final Supplier<QueueReport> queueReport;
  private final QueueGauges gauges;
  private final EngineMetrics metrics;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("Frugal gauges").setDaemon(true).build());

  public MetricsService(
      EngineService engine, Reports reports, Queues queues, Supplier<QueueReport> queueReport) {
    super("Frugal metrics");
    this.queues = queues;
    this.queueReport = queueReport;
    this.gauges = new QueueGauges(queues);
    this.metrics = new EngineMetrics(engine, reports);
  }

  @Override
  protected void serviceStart() {
    metrics.register();
    every(BOUNDS_PERIOD_S, queues::publishBounds);
    every(GAUGE_PERIOD_S, this::publishGauges);
  }

  private void every(long seconds, Runnable update) {
    Runnable guarded =
        () -> {
          try {
            update.run();
          } catch (RuntimeException | Error e) {
            LOG.error("Frugal could not update its metrics", e);
          }
        };
    Future<?> unused = timer.scheduleWithFixedDelay(guarded, 0, seconds, TimeUnit.SECONDS);
  }

  private void publishGauges() {
    QueueReport report = queueReport.get();
    if (report != null) {
      gauges.publish(report);
    }
    metrics.renew();
  }

  @Override
  protected void serviceStop() {
    timer.shutdown();
    metrics.unregister();
  }
}
