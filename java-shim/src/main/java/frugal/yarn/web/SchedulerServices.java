package frugal.yarn.web;

import java.util.Arrays;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import javax.servlet.http.HttpServletRequest;
import javax.ws.rs.Path;
import javax.ws.rs.core.Response;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWSConsts;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebServices;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.SchedulerTypeInfo;
import org.apache.hadoop.yarn.webapp.dao.SchedConfUpdateInfo;

/** Hadoop's REST API from release 3.5 on, with Frugal's queues as its scheduler's. */
@Singleton
@Path(RMWSConsts.RM_WEB_SERVICE_PATH)
public class SchedulerServices extends RMWebServices {
  private final ResourceManager manager;

  @Inject
  public SchedulerServices(
      @Named("rm") ResourceManager manager, @Named("conf") Configuration conf) {
    super(manager, conf);
    this.manager = manager;
  }

  /** Whether this Hadoop hands over the constructor's arguments by those names. */
  static boolean areBuiltByName() {
    return Arrays.stream(RMWebServices.class.getConstructors())
        .flatMap(constructor -> Arrays.stream(constructor.getParameters()))
        .anyMatch(parameter -> parameter.isAnnotationPresent(Named.class));
  }

  @Override
  public SchedulerTypeInfo getSchedulerInfo() {
    return Backend.of(manager).schedulerInfo.build();
  }

  @Override
  public synchronized Response validateAndGetSchedulerConfiguration(
      SchedConfUpdateInfo change, HttpServletRequest request) throws AuthorizationException {
    return Backend.of(manager).validator.answer(this, change, request);
  }
}
