package org.apache.hadoop.yarn.server.resourcemanager;

import static org.junit.Assert.assertTrue;

import frugal.yarn.FrugalScheduler;
import frugal.yarn.PacedScheduler;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.junit.After;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/**
 * Takes the place of Hadoop's class of this name, which runs its subclasses' tests under Capacity
 * and Fair. Frugal runs as {@code CAPACITY}, since it reads that scheduler's settings.
 */
@RunWith(Parameterized.class)
public abstract class ParameterizedSchedulerTestBase {
  public enum SchedulerType {
    CAPACITY,
    FAIR
  }

  private final YarnConfiguration conf = new YarnConfiguration();
  private final int schedulersBefore = PacedScheduler.COUNT.get();
  private final SchedulerType type;
  private boolean handedOut;

  @Parameterized.Parameters(name = "Frugal")
  public static List<SchedulerType> types() {
    return List.of(SchedulerType.CAPACITY);
  }

  public ParameterizedSchedulerTestBase(SchedulerType type) throws IOException {
    this.type = type;
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.setMiniClusterMode(true);
  }

  /** A test that returns at once, or picks a scheduler of its own, must not count as passed. */
  @After
  public void frugalRan() {
    assertTrue("Frugal never ran", handedOut || PacedScheduler.COUNT.get() > schedulersBefore);
  }

  public YarnConfiguration getConf() {
    return conf;
  }

  public SchedulerType getSchedulerType() {
    return type;
  }

  /** For tests that drive a scheduler without a ResourceManager. They need no pacing. */
  public AbstractYarnScheduler<?, ?> getScheduler() {
    handedOut = true;
    return new FrugalScheduler();
  }
}
