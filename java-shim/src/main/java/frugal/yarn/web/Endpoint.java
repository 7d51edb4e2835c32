package frugal.yarn.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;
import static javax.servlet.http.HttpServletResponse.SC_CONFLICT;
import static javax.servlet.http.HttpServletResponse.SC_FORBIDDEN;
import static javax.servlet.http.HttpServletResponse.SC_NOT_FOUND;
import static javax.servlet.http.HttpServletResponse.SC_OK;
import static javax.servlet.http.HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE;
import static javax.servlet.http.HttpServletResponse.SC_SERVICE_UNAVAILABLE;

import frugal.client.EndpointPaths;
import frugal.client.NodeProof;
import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Wire;
import frugal.yarn.scheduler.FrugalNode;
import frugal.yarn.scheduler.Posts;
import frugal.yarn.scheduler.Status;
import frugal.yarn.store.Learning;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Objects;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.http.HttpServer2;
import org.apache.hadoop.thirdparty.com.google.common.io.ByteStreams;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.webapp.WebApp;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frugal's part of the ResourceManager's web server, behind that server's own filters. It outlives
 * a scheduler, so it looks one up for each request. It runs outside the scheduler's lock.
 */
public final class Endpoint extends HttpServlet {

  private static final int SC_TOO_MANY_REQUESTS = 429;

  public static final int LONGEST_POST_BYTES = 64 << 10;
  static final int LONGEST_JOB_BYTES = 8 << 20;

  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(Endpoint.class);
  private static final String MANAGER = Endpoint.class.getName();

  private final transient CallLimit limit = new CallLimit();

  /** Adds the endpoint, unless an earlier scheduler in this process has. It never throws. */
  public static void install(ResourceManager manager) {
    try {
      // A filter needs no reflection, but adding one drops the ResourceManager's own login.
      Method getWebapp = ResourceManager.class.getDeclaredMethod("getWebapp");
      getWebapp.setAccessible(true);
      WebApp web = (WebApp) getWebapp.invoke(manager);
      HttpServer2 server = web == null ? null : web.httpServer();
      if (server != null && server.getAttribute(MANAGER) == null) {
        server.setAttribute(MANAGER, manager);
        server.addServlet("frugal", "/frugal/*", Endpoint.class);
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      LOG.warn("Frugal runs without its endpoint, so without agents or tuning: {}", e.toString());
    }
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      admit(request);
      answer(response, report(path(request), request));
    } catch (Refusal refusal) {
      refusal.sendTo(response);
    }
  }

  private void admit(HttpServletRequest request) throws Refusal {
    if (!limit.admits(request.getRemoteAddr(), Time.monotonicNow())) {
      throw new Refusal(
          SC_TOO_MANY_REQUESTS,
          "An address may call " + CallLimit.MOST_A_SECOND + " times a second");
    }
  }

  private String report(String path, HttpServletRequest request) throws Refusal {
    if (path.equals(EndpointPaths.NODES)) {
      return backend().reports.get("nodes");
    } else if (path.equals(EndpointPaths.STATUS)) {
      Status status = new Viewer(manager(), backend().reports, request).status();
      return status == null ? null : Json.GSON.toJson(status);
    } else if (path.equals(EndpointPaths.ENERGY)) {
      return new Viewer(manager(), backend().reports, request).energy();
    } else if (path.startsWith(EndpointPaths.JOBS + "/")) {
      return prospect(path.substring(EndpointPaths.JOBS.length() + 1), request);
    }
    throw notFound();
  }

  private String prospect(String id, HttpServletRequest request) throws Refusal {
    Viewer viewer = new Viewer(manager(), backend().reports, request);
    RMApp app;
    try {
      app = context().getRMApps().get(ApplicationId.fromString(id));
    } catch (IllegalArgumentException e) {
      throw new Refusal(SC_BAD_REQUEST, "That is not an application's id");
    }
    if (app == null || !viewer.mayView(app)) {
      throw new Refusal(SC_FORBIDDEN, "There is no such application, or you may not view it");
    }
    String prospect = backend().reports.get("prospect", app.getApplicationId().toString());
    return prospect == null
        ? null
        : String.format(
            "{\"state\":\"%s\",\"prospect\":%s}", app.createApplicationState(), prospect);
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      admit(request);
      answer(response, take(path(request), request));
    } catch (Refusal refusal) {
      refusal.sendTo(response);
    } catch (EngineException e) {
      send(response, SC_BAD_REQUEST, "text/plain", e.getMessage());
    }
  }

  private String take(String path, HttpServletRequest request)
      throws IOException, Refusal, EngineException {
    if (path.startsWith(EndpointPaths.NODES + "/")) {
      return takeHardware(node(path), request);
    } else if (path.startsWith(EndpointPaths.ENERGY + "/")) {
      return takeActivity(node(path), request);
    } else if (path.equals(EndpointPaths.JOBS) || path.equals(EndpointPaths.OUTCOMES)) {
      return takeJob(request);
    } else if (path.equals(EndpointPaths.STAGES)) {
      String stages = new String(body(request, LONGEST_POST_BYTES), UTF_8);
      return backend().posts.stages(user(request), stages);
    }
    throw notFound();
  }

  /** The body of a post, once it is known to come from this node. */
  private String postOf(NodeId node, HttpServletRequest request) throws IOException, Refusal {
    byte[] body = body(request, LONGEST_POST_BYTES);
    requireSignature(node, body, request.getHeader(NodeProof.HEADER));
    requireAddress(node, InetAddress.getByName(request.getRemoteAddr()));
    return new String(body, UTF_8);
  }

  private String takeActivity(NodeId id, HttpServletRequest request)
      throws IOException, Refusal, EngineException {
    Posts posts = backend().posts;
    String activity = postOf(id, request);
    return posts.activity(scheduled(posts, id), activity);
  }

  private static FrugalNode scheduled(Posts posts, NodeId id) throws Refusal {
    FrugalNode node = posts.node(id);
    if (node == null) {
      throw notRegistered(id);
    }
    return node;
  }

  private String takeHardware(NodeId node, HttpServletRequest request)
      throws IOException, Refusal, EngineException {
    Posts posts = backend().posts;
    String hardware = postOf(node, request);
    try {
      posts.hardware(scheduled(posts, node), hardware);
    } catch (YarnException fault) {
      throw new Refusal(SC_SERVICE_UNAVAILABLE, fault.getMessage());
    }
    return "{}";
  }

  /** What is kept of a job belongs to the user that the web server has logged in. */
  private String takeJob(HttpServletRequest request) throws IOException, Refusal, EngineException {
    Learning learning = backend().learning;
    String user = user(request);
    String post = new String(body(request, LONGEST_JOB_BYTES), UTF_8);
    boolean isNew = path(request).equals(EndpointPaths.JOBS);
    return isNew ? learning.tune(user, post) : learning.measure(user, post);
  }

  private static void answer(HttpServletResponse response, String json)
      throws IOException, Refusal {
    if (json == null) {
      throw new Refusal(SC_SERVICE_UNAVAILABLE, "Frugal is rebuilding its engine");
    }
    send(response, SC_OK, "application/json", json);
  }

  /** A failover replaces the context too. */
  private RMContext context() {
    return manager().getRMContext();
  }

  private ResourceManager manager() {
    return (ResourceManager) getServletContext().getAttribute(MANAGER);
  }

  private Backend backend() throws Refusal {
    boolean active = context().getHAServiceState() == HAServiceState.ACTIVE;
    ResourceScheduler scheduler = context().getScheduler();
    if (!active || !(scheduler instanceof Backend.Provider)) {
      throw new Refusal(SC_SERVICE_UNAVAILABLE, "This ResourceManager is not active");
    }
    return ((Backend.Provider) scheduler).backend();
  }

  private static String user(HttpServletRequest request) {
    return Objects.toString(request.getRemoteUser(), "");
  }

  private static String path(HttpServletRequest request) {
    return request.getServletPath() + request.getPathInfo();
  }

  private static NodeId node(String path) throws Refusal {
    try {
      return NodeId.fromString(path.substring(path.lastIndexOf('/') + 1));
    } catch (IllegalArgumentException e) {
      throw new Refusal(SC_BAD_REQUEST, "A node's id is HOST:PORT");
    }
  }

  private static byte[] body(HttpServletRequest request, int longest) throws IOException, Refusal {
    byte[] body =
        ByteStreams.toByteArray(ByteStreams.limit(request.getInputStream(), longest + 1L));
    if (body.length > longest) {
      throw new Refusal(SC_REQUEST_ENTITY_TOO_LARGE, "A post has at most " + longest + " bytes");
    }
    return body;
  }

  /** Nodes get the next key some minutes before it becomes the current one. */
  private void requireSignature(NodeId node, byte[] body, String proof) throws Refusal {
    NMTokenSecretManagerInRM keys = context().getNMTokenSecretManager();
    if (!NodeProof.isSigned(keys.getNextKey(), node.toString(), body, proof)
        && !NodeProof.isSigned(keys.getCurrentKey(), node.toString(), body, proof)) {
      throw new Refusal(SC_FORBIDDEN, "The post is not signed by a NodeManager of this cluster");
    }
  }

  private void requireAddress(NodeId node, InetAddress caller) throws IOException, Refusal {
    // A caller must not choose which names the ResourceManager looks up.
    if (!context().getRMNodes().containsKey(node)) {
      throw notRegistered(node);
    }
    try {
      if (!NodeProof.isAddressOf(node.getHost(), caller)) {
        String from = caller.getHostAddress();
        throw new Refusal(SC_FORBIDDEN, from + " is not an address of " + node.getHost());
      }
    } catch (UnknownHostException e) {
      throw new Refusal(SC_FORBIDDEN, "The ResourceManager cannot resolve " + node.getHost());
    }
  }

  private static Refusal notFound() {
    return new Refusal(SC_NOT_FOUND, "Frugal " + Wire.RELEASE + " serves only /frugal/v1");
  }

  private static Refusal notRegistered(NodeId node) {
    return new Refusal(SC_CONFLICT, node + " is not registered");
  }

  private static void send(HttpServletResponse response, int status, String type, String text)
      throws IOException {
    response.setStatus(status);
    response.setContentType(type + "; charset=utf-8");
    response.getOutputStream().write((text + "\n").getBytes(UTF_8));
  }

  /** A status, with a line that says why. */
  private static final class Refusal extends Exception {
    private static final long serialVersionUID = 1;
    private final int status;

    Refusal(int status, String why) {
      super(why, null, false, false);
      this.status = status;
    }

    void sendTo(HttpServletResponse response) throws IOException {
      send(response, status, "text/plain", getMessage());
    }
  }
}
