package frugal.yarn.web;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import frugal.jni.Json;
import frugal.yarn.scheduler.AbsentNodes;
import frugal.yarn.scheduler.Reports;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import javax.servlet.http.HttpServletRequest;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWSConsts;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;

/**
 * The reports as one caller of the web server may see them. As on Hadoop's own pages, anyone sees
 * that a job exists unless lists are filtered by user, and its diagnostics take the right to view
 * it. A report is JSON, of which only the applications' ids are read here, or null while there is
 * no engine.
 */
final class Viewer {
  private final ResourceManager manager;
  private final Reports reports;
  private final String address;
  private final List<String> forwardedFor;
  private final boolean filters;

  /** Null where the web server logs nobody in, and Hadoop then shows everything. */
  private final UserGroupInformation user;

  Viewer(ResourceManager manager, Reports reports, HttpServletRequest request) {
    this.manager = manager;
    this.reports = reports;
    String name = request.getRemoteUser();
    user = name == null ? null : UserGroupInformation.createRemoteUser(name);
    address = request.getRemoteAddr();
    String proxies = request.getHeader(RMWSConsts.FORWARDED_FOR);
    forwardedFor = proxies == null ? null : Arrays.asList(proxies.split(","));
    filters = manager.getConfig().getBoolean(YarnConfiguration.FILTER_ENTITY_LIST_BY_USER, false);
  }

  String status() {
    String whole = reports.get("status");
    if (whole == null) {
      return null;
    }
    // Parsing thousands of jobs costs more than gathering them, so the faults are spliced in.
    String shown = mayViewAll() ? whole : visiblePart(whole);
    return "{\"faults\":" + Json.GSON.toJson(faults()) + "," + shown.substring(1);
  }

  private boolean mayViewAll() {
    ApplicationACLsManager acls = manager.getApplicationACLsManager();
    return user == null || !acls.areACLsEnabled() || acls.isAdmin(user);
  }

  private String visiblePart(String whole) {
    JsonObject status = Json.GSON.fromJson(whole, JsonObject.class);
    JsonArray jobs = only(status.get("jobs"), "id", this::mayList);
    only(jobs, "id", id -> !mayView(id)).forEach(job -> job.getAsJsonObject().remove("reason"));
    status.add("jobs", jobs);
    return Json.GSON.toJson(status);
  }

  private List<String> faults() {
    List<String> faults = reports.recentAudit();
    boolean isOperator =
        user == null
            || manager.getResourceScheduler().checkAccess(user, QueueACL.ADMINISTER_QUEUE, "root");
    return isOperator || faults.isEmpty()
        ? faults
        : Collections.singletonList("There are faults, which an administrator can see");
  }

  String nodes() {
    JsonObject nodes = Json.GSON.fromJson(reports.get("nodes"), JsonObject.class);
    if (nodes == null) {
      return null;
    }
    nodes.add("absent", Json.GSON.toJsonTree(AbsentNodes.list(manager.getRMContext())));
    return nodes.toString();
  }

  /** The ended jobs that the caller may view: the one with this id, or all if it is empty. */
  String history(String id) {
    JsonObject history = Json.GSON.fromJson(reports.get("history", id), JsonObject.class);
    if (history == null) {
      return null;
    }
    JsonArray jobs = new JsonArray();
    for (JsonElement job : history.getAsJsonArray("jobs")) {
      if (mayViewEnded(job.getAsJsonObject())) {
        jobs.add(job);
      }
    }
    history.add("jobs", jobs);
    return history.toString();
  }

  /** What {@code frugal why} shows. It is empty unless there is such a job that may be viewed. */
  JsonObject why(ApplicationId id) {
    RMApp app = manager.getRMContext().getRMApps().get(id);
    boolean isKnown = app != null && mayView(app);
    String prospect = isKnown ? reports.get("prospect", id.toString()) : "null";
    JsonObject history = Json.GSON.fromJson(history(id.toString()), JsonObject.class);
    if (prospect == null || history == null) {
      return null;
    }
    JsonObject why = new JsonObject();
    history.getAsJsonArray("jobs").forEach(job -> why.add("ended", job));
    if (isKnown) {
      why.addProperty("state", app.createApplicationState().name());
      why.add("prospect", Json.GSON.fromJson(prospect, JsonElement.class));
      if (why.get("prospect").isJsonObject()) {
        JsonObject holders = why.getAsJsonObject("prospect").getAsJsonObject("holders");
        holders.add("largest", only(holders.get("largest"), "id", this::mayList));
      }
    }
    return why;
  }

  String energy() {
    JsonObject energy = Json.GSON.fromJson(reports.get("energy"), JsonObject.class);
    if (energy == null) {
      return null;
    }
    energy.add("jobs", only(energy.get("jobs"), "id", this::mayView));
    return energy.toString();
  }

  String timeline() {
    JsonArray spans = Json.GSON.fromJson(reports.get("timeline"), JsonArray.class);
    return spans == null ? null : only(spans, "job", this::mayList).toString();
  }

  /** The rows whose application, which is named under this key, passes the test. */
  private static JsonArray only(JsonElement rows, String key, Predicate<String> test) {
    JsonArray kept = new JsonArray();
    for (JsonElement row : rows.getAsJsonArray()) {
      if (test.test(row.getAsJsonObject().get(key).getAsString())) {
        kept.add(row);
      }
    }
    return kept;
  }

  private boolean mayList(String id) {
    return !filters || mayView(id);
  }

  private boolean mayView(String id) {
    RMApp app = manager.getRMContext().getRMApps().get(ApplicationId.fromString(id));
    return app != null && mayView(app);
  }

  /** Once Hadoop has forgotten a job and its ACLs, only its user and administrators may. */
  private boolean mayViewEnded(JsonObject job) {
    ApplicationId id;
    try {
      id = ApplicationId.fromString(job.get("id").getAsString());
    } catch (IllegalArgumentException damaged) {
      return false;
    }
    RMApp app = manager.getRMContext().getRMApps().get(id);
    return app == null ? mayView(id, job.get("user").getAsString()) : mayView(app);
  }

  private boolean mayView(ApplicationId id, String owner) {
    return user == null
        || manager
            .getApplicationACLsManager()
            .checkAccess(user, ApplicationAccessType.VIEW_APP, owner, id);
  }

  private boolean mayView(RMApp app) {
    return mayView(app.getApplicationId(), app.getUser())
        || manager
            .getQueueACLsManager()
            .checkAccess(user, QueueACL.ADMINISTER_QUEUE, app, address, forwardedFor);
  }
}
