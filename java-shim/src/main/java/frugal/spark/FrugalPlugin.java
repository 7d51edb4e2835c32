package frugal.spark;

import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;

/** The value for {@code spark.plugins}. */
public final class FrugalPlugin implements SparkPlugin {
  @Override
  public DriverPlugin driverPlugin() {
    return new StageReporter();
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return null;
  }
}
