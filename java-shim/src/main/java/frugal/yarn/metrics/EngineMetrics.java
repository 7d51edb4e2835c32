package frugal.yarn.metrics;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import frugal.jni.Json;
import frugal.yarn.scheduler.EngineService;
import frugal.yarn.scheduler.Status;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Frugal's own metrics. Reading them takes no lock: they are as {@link #renew} left them. */
final class EngineMetrics implements MetricsSource {
  private static final String NAME = "FrugalMetrics";

  private final EngineService engine;
  private volatile Status.Figures figures = new Status.Figures();
  private volatile EngineService.Effort effort = new EngineService.Effort();

  EngineMetrics(EngineService engine) {
    this.engine = engine;
  }

  void register() {
    // A scheduler that failed to stop may have left its own.
    unregister();
    DefaultMetricsSystem.instance().register(NAME, "Frugal's engine", this);
  }

  void unregister() {
    DefaultMetricsSystem.instance().unregisterSource(NAME);
  }

  void renew() {
    String report = engine.report("figures", "");
    if (report != null) {
      figures = Json.GSON.fromJson(report, Status.Figures.class);
    }
    effort = engine.takeEffort();
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    Status.Figures totals = figures;
    EngineService.Effort spent = effort;
    double error = totals.estimateError == null ? 0 : totals.estimateError;
    collector
        .addRecord(NAME)
        .setContext("yarn")
        .addCounter(info("Decisions", "Calls of the engine"), spent.calls)
        .addCounter(info("DecisionMicros", "The time in those calls"), spent.nanos / 1000)
        .addGauge(info("DecisionMaxMicros", "The longest recent call"), spent.longestNanos / 1000)
        .addCounter(info("Rebuilds", "Engines built after the first"), spent.rebuilds)
        .addCounter(info("Grants", "Containers granted"), totals.grants)
        .addCounter(info("Loans", "Loans made"), totals.loans)
        .addCounter(info("Recalls", "Loans recalled"), totals.recalls)
        .addCounter(info("Preemptions", "Containers preempted"), totals.preemptions)
        .addCounter(info("MeasuredJoules", "By nodes' meters"), (long) totals.joules.measured)
        .addCounter(info("ModelledJoules", "By nodes' profiles"), (long) totals.joules.modelled)
        .addGauge(info("EstimateError", "The relative error of recent estimates"), error);
  }
}
