package frugal.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import frugal.client.EndpointClient;
import frugal.client.EndpointPaths;
import frugal.client.Heartbeat;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts the stages once a heartbeat while tasks run. If that fails, one line says so. */
final class StageReporter implements DriverPlugin {
  private static final Logger LOG = LoggerFactory.getLogger(StageReporter.class);
  private static final int HEARTBEATS_TO_RETRY = 30;

  private final Stages stages = new Stages();
  private final Thread thread = new Thread(this::run, "Frugal stages");
  private SparkContext spark;
  private String id;
  private boolean warned;

  @Override
  public Map<String, String> init(SparkContext context, PluginContext unused) {
    spark = context;
    spark.addSparkListener(stages);
    return Collections.emptyMap();
  }

  /** Only now does the application have its id. */
  @Override
  public void registerMetrics(String applicationId, PluginContext unused) {
    id = applicationId;
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void shutdown() {
    thread.interrupt();
  }

  private void run() {
    try {
      report(new YarnConfiguration(spark.hadoopConfiguration()));
    } catch (InterruptedException e) {
      LOG.debug("Frugal's plugin has stopped");
    } catch (IOException | GeneralSecurityException | RuntimeException | LinkageError e) {
      LOG.warn("Frugal's plugin is off, and the application runs on. {}", e.toString());
    }
  }

  private void report(Configuration conf)
      throws IOException, GeneralSecurityException, InterruptedException {
    long heartbeatMs = Heartbeat.ms(conf);
    try (EndpointClient client = new EndpointClient(conf)) {
      boolean wasBusy = false;
      boolean isHeard = false;
      while (true) {
        JsonObject post = new JsonObject();
        post.addProperty("id", id);
        post.add("stages", stages.report(spark.env().mapOutputTracker()));
        boolean isBusy = post.getAsJsonArray("stages").size() > 0;
        if (isBusy || wasBusy) {
          if (!send(client, post)) {
            Thread.sleep(HEARTBEATS_TO_RETRY * heartbeatMs);
          } else if (!isHeard) {
            isHeard = true;
            LOG.info("Frugal's plugin reported {}", post);
          }
        }
        wasBusy = isBusy;
        Thread.sleep(heartbeatMs);
      }
    }
  }

  private boolean send(EndpointClient client, JsonObject post) throws InterruptedException {
    try {
      client.post(EndpointPaths.STAGES, post.toString().getBytes(UTF_8), "");
      return true;
    } catch (IOException e) {
      if (!warned) {
        LOG.warn("Frugal's plugin cannot report, and keeps trying. {}", e.getMessage());
      }
      warned = true;
      return false;
    }
  }
}
