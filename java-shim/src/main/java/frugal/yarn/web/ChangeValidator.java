package frugal.yarn.web;

import frugal.yarn.conf.SettingsSource;
import frugal.yarn.scheduler.QueueKeeper;
import java.io.IOException;
import javax.servlet.http.HttpServletRequest;
import javax.ws.rs.core.Response;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.MutableConfigurationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebServices;
import org.apache.hadoop.yarn.webapp.dao.ConfInfo;
import org.apache.hadoop.yarn.webapp.dao.SchedConfUpdateInfo;

/** Answers {@code scheduler-conf/validate}, which Hadoop can do only for the Capacity Scheduler. */
public final class ChangeValidator {
  private final SettingsSource source;
  private final QueueKeeper keeper;

  public ChangeValidator(SettingsSource source, QueueKeeper keeper) {
    this.source = source;
    this.keeper = keeper;
  }

  /** The stored settings as they would be after a change, or why it would be refused. */
  Response answer(RMWebServices hadoop, SchedConfUpdateInfo change, HttpServletRequest request)
      throws AuthorizationException {
    // Hadoop makes its changes under this lock, so none is pending.
    synchronized (hadoop) {
      // It takes the same rights as reading the store, and a store.
      Response stored = hadoop.getSchedulerConfiguration(request);
      if (stored.getStatus() != Response.Status.OK.getStatusCode()) {
        return stored;
      }
      try {
        MutableConfigurationProvider store = source.store();
        Configuration changed = store.applyChanges(store.getConfiguration(), change);
        keeper.validate(source.suppose(changed));
        return Response.ok(new ConfInfo(changed)).build();
      } catch (IOException | RuntimeException e) {
        String refusal = "Configuration validation failed: " + e;
        return Response.status(Response.Status.BAD_REQUEST).entity(refusal).build();
      }
    }
  }
}
