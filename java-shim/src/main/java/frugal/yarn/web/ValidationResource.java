package frugal.yarn.web;

import com.google.inject.Inject;
import com.google.inject.Singleton;
import com.sun.jersey.api.core.ResourceContext;
import javax.servlet.http.HttpServletRequest;
import javax.ws.rs.Consumes;
import javax.ws.rs.POST;
import javax.ws.rs.Path;
import javax.ws.rs.Produces;
import javax.ws.rs.core.Context;
import javax.ws.rs.core.MediaType;
import javax.ws.rs.core.Response;
import org.apache.hadoop.http.JettyUtils;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWSConsts;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebServices;
import org.apache.hadoop.yarn.webapp.dao.SchedConfUpdateInfo;

/** {@code scheduler-conf/validate} up to Hadoop 3.4. Its longer path wins over Hadoop's own. */
@Singleton
@Path(RMWSConsts.RM_WEB_SERVICE_PATH + RMWSConsts.SCHEDULER_CONF_VALIDATE)
public class ValidationResource {
  private final ResourceManager manager;

  @Inject
  public ValidationResource(ResourceManager manager) {
    this.manager = manager;
  }

  @POST
  @Consumes({MediaType.APPLICATION_JSON, MediaType.APPLICATION_XML})
  @Produces({
    MediaType.APPLICATION_JSON + "; " + JettyUtils.UTF_8,
    MediaType.APPLICATION_XML + "; " + JettyUtils.UTF_8
  })
  public Response validate(
      SchedConfUpdateInfo change,
      @Context HttpServletRequest request,
      @Context ResourceContext resources)
      throws AuthorizationException {
    Class<? extends RMWebServices> hadoops =
        manager
            .getConfig()
            .getClass(
                YarnConfiguration.YARN_WEBAPP_CUSTOM_WEBSERVICE_CLASS,
                RMWebServices.class,
                RMWebServices.class);
    return Backend.of(manager).validator.answer(resources.getResource(hadoops), change, request);
  }
}
