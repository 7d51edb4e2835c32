package frugal.yarn.web;

import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebServices;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts Frugal's page, and its queues in the REST API, on the ResourceManager's web server. */
public final class WebUi {
  private static final Logger LOG = LoggerFactory.getLogger(WebUi.class);

  private WebUi() {}

  /** Comes before the web server starts, with the ResourceManager's own settings. */
  public static void install(Configuration conf) {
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
      classes.add(ValidationResource.class.getName());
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
}
