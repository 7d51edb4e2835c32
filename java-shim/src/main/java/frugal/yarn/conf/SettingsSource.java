package frugal.yarn.conf;

import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Native;
import java.io.IOException;
import java.util.Collections;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.MutableConfigurationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.conf.MutableCSConfigurationProvider;

/**
 * Where the settings are read: in files, or in the Capacity Scheduler's configuration store. Hadoop
 * itself logs a change there, has the scheduler refresh, and confirms the change unless that
 * throws.
 */
public final class SettingsSource extends AbstractService {
  private final RMContext context;

  /** Null if the queues are in a file. */
  private MutableCSConfigurationProvider store;

  /** The site files, as they were last read. */
  private volatile Configuration site;

  public SettingsSource(RMContext context) {
    super("Frugal settings");
    this.context = context;
  }

  @Override
  protected void serviceInit(Configuration conf) throws IOException {
    String files =
        new ConfigurationSnapshot(context, conf, conf, null).toJson(Collections.emptySet());
    String kind;
    try {
      kind = Json.GSON.fromJson(Native.configurationStore(files), String.class);
    } catch (EngineException refusal) {
      throw Settings.refused(refusal);
    }
    if (kind != null) {
      Configuration named = new Configuration(conf);
      named.set(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, kind);
      store = new MutableCSConfigurationProvider(context);
      store.init(named);
    }
  }

  @Override
  protected void serviceStop() throws IOException {
    if (store != null) {
      store.close();
    }
  }

  /** Null if the queues are in a file. */
  public MutableConfigurationProvider store() {
    return store;
  }

  /**
   * The settings as they are now.
   *
   * @param current the ResourceManager's own at start-up, and its site files at a refresh
   */
  public ConfigurationSnapshot read(Configuration current) throws IOException {
    site = current;
    return suppose(store == null ? null : store.getConfiguration());
  }

  /** The settings as they would be if the store held these. */
  public ConfigurationSnapshot suppose(Configuration stored) throws IOException {
    return new ConfigurationSnapshot(context, getConfig(), site, stored);
  }
}
