package frugal.yarn.metrics;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import frugal.jni.Json;
import frugal.yarn.scheduler.AbsentNodes;
import frugal.yarn.scheduler.EngineService;
import frugal.yarn.scheduler.Reports;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Frugal's own metrics. Reading them takes no lock: they are as {@link #renew} left them. */
final class EngineMetrics implements MetricsSource {
  private static final String NAME = "FrugalMetrics";

  /** As {@code metrics.rs} names them. */
  private static final class Group {
    String name;
    Map<String, String> tags;
    List<Figure> counters;
    List<Figure> gauges;
  }

  private static final class Figure {
    String name;
    String description;
    double value;
  }

  private final EngineService engine;
  private final Reports reports;
  private volatile List<Group> groups = Collections.emptyList();
  private volatile EngineService.Effort effort = new EngineService.Effort();

  EngineMetrics(EngineService engine, Reports reports) {
    this.engine = engine;
    this.reports = reports;
  }

  void register() {
    // A scheduler that failed to stop may have left its own.
    unregister();
    // Hadoop lists a source's metrics at once, and keeps that list for a while.
    renew();
    DefaultMetricsSystem.instance().register(NAME, "Frugal's engine", this);
  }

  void unregister() {
    DefaultMetricsSystem.instance().unregisterSource(NAME);
  }

  void renew() {
    String report = reports.get("metrics", Json.GSON.toJson(AbsentNodes.counts()));
    if (report != null) {
      groups = Arrays.asList(Json.GSON.fromJson(report, Group[].class));
    }
    effort = engine.takeEffort();
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    EngineService.Effort spent = effort;
    MetricsRecordBuilder totals =
        collector
            .addRecord(NAME)
            .setContext("yarn")
            .addCounter(info("Decisions", "Calls of the engine"), spent.calls)
            .addCounter(info("DecisionMicros", "The time in those calls"), spent.nanos / 1000)
            .addGauge(
                info("DecisionMaxMicros", "The longest recent call"), spent.longestNanos / 1000)
            .addCounter(info("Rebuilds", "Engines built after the first"), spent.rebuilds);
    for (Group group : groups) {
      MetricsRecordBuilder record =
          group.name.equals(NAME) ? totals : collector.addRecord(group.name).setContext("yarn");
      group.tags.forEach((name, value) -> record.tag(info(name, name), value));
      group.counters.forEach(
          it -> record.addCounter(info(it.name, it.description), (long) it.value));
      group.gauges.forEach(it -> record.addGauge(info(it.name, it.description), it.value));
    }
  }
}
