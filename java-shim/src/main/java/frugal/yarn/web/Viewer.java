package frugal.yarn.web;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import frugal.jni.Json;
import frugal.yarn.scheduler.Reports;
import frugal.yarn.scheduler.Status;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import javax.servlet.http.HttpServletRequest;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/**
 * The reports as one caller of the web server may see them. As on Hadoop's own pages, anyone sees
 * that a job exists unless lists are filtered by user, and its diagnostics take the right to view
 * it. A report is null while there is no engine.
 */
final class Viewer {
  private final ResourceManager manager;
  private final Reports reports;
  private final String address;
  private final boolean filters;

  /** Null where the web server logs nobody in, and Hadoop then shows everything. */
  private final UserGroupInformation user;

  Viewer(ResourceManager manager, Reports reports, HttpServletRequest request) {
    this.manager = manager;
    this.reports = reports;
    String name = request.getRemoteUser();
    user = name == null ? null : UserGroupInformation.createRemoteUser(name);
    address = request.getRemoteAddr();
    filters = manager.getConfig().getBoolean(YarnConfiguration.FILTER_ENTITY_LIST_BY_USER, false);
  }

  Status status() {
    Status status = Json.GSON.fromJson(reports.get("status"), Status.class);
    if (status == null) {
      return null;
    }
    status.jobs.removeIf(job -> !mayList(job.id));
    status.jobs.stream().filter(job -> !mayView(job.id)).forEach(job -> job.reason = null);
    status.faults = reports.recentAudit();
    boolean isOperator =
        user == null
            || manager.getResourceScheduler().checkAccess(user, QueueACL.ADMINISTER_QUEUE, "root");
    if (!isOperator && !status.faults.isEmpty()) {
      status.faults = Collections.singletonList("There are faults, which an administrator can see");
    }
    return status;
  }

  /** The report of {@code frugal energy}, as JSON. */
  String energy() {
    String text = reports.get("energy");
    if (text == null) {
      return null;
    }
    JsonObject report = Json.GSON.fromJson(text, JsonObject.class);
    for (Iterator<JsonElement> jobs = report.getAsJsonArray("jobs").iterator(); jobs.hasNext(); ) {
      if (!mayView(jobs.next().getAsJsonObject().get("id").getAsString())) {
        jobs.remove();
      }
    }
    return report.toString();
  }

  List<Status.Span> timeline() {
    String report = reports.get("timeline");
    return report == null
        ? Collections.emptyList()
        : Arrays.stream(Json.GSON.fromJson(report, Status.Span[].class))
            .filter(span -> mayList(span.job))
            .collect(Collectors.toList());
  }

  private boolean mayList(String id) {
    return !filters || mayView(id);
  }

  private boolean mayView(String id) {
    RMApp app = manager.getRMContext().getRMApps().get(ApplicationId.fromString(id));
    return app != null && mayView(app);
  }

  boolean mayView(RMApp app) {
    ApplicationId id = app.getApplicationId();
    return user == null
        || manager
            .getApplicationACLsManager()
            .checkAccess(user, ApplicationAccessType.VIEW_APP, app.getUser(), id)
        || manager
            .getQueueACLsManager()
            .checkAccess(user, QueueACL.ADMINISTER_QUEUE, app, address, null);
  }
}
