package frugal.yarn.web;

import javax.inject.Inject;
import javax.inject.Singleton;
import javax.servlet.http.HttpServletResponse;
import javax.ws.rs.GET;
import javax.ws.rs.Path;
import javax.ws.rs.Produces;
import javax.ws.rs.core.Context;
import javax.ws.rs.core.MediaType;
import org.apache.hadoop.http.JettyUtils;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWSConsts;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.SchedulerTypeInfo;

/** {@code /ws/v1/cluster/scheduler} up to Hadoop 3.4. Its longer path wins over Hadoop's own. */
@Singleton
@Path(RMWSConsts.RM_WEB_SERVICE_PATH + RMWSConsts.SCHEDULER)
public class SchedulerResource {
  private final ResourceManager manager;

  @Inject
  public SchedulerResource(ResourceManager manager) {
    this.manager = manager;
  }

  @GET
  @Produces({
    MediaType.APPLICATION_JSON + "; " + JettyUtils.UTF_8,
    MediaType.APPLICATION_XML + "; " + JettyUtils.UTF_8
  })
  public SchedulerTypeInfo queues(@Context HttpServletResponse response) {
    // An earlier filter has guessed at the type.
    response.setContentType(null);
    return Backend.of(manager).schedulerInfo.build();
  }
}
