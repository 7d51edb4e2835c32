package frugal.yarn.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;
import static javax.servlet.http.HttpServletResponse.SC_CONFLICT;
import static javax.servlet.http.HttpServletResponse.SC_FORBIDDEN;
import static javax.servlet.http.HttpServletResponse.SC_NOT_FOUND;
import static javax.servlet.http.HttpServletResponse.SC_OK;
import static javax.servlet.http.HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE;
import static javax.servlet.http.HttpServletResponse.SC_SERVICE_UNAVAILABLE;

import com.google.gson.JsonObject;
import frugal.client.EndpointPaths;
import frugal.client.NodeProof;
import frugal.jni.EngineException;
import frugal.jni.Wire;
import frugal.yarn.scheduler.FrugalNode;
import frugal.yarn.scheduler.Posts;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.Map;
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
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.webapp.WebApp;
import org.eclipse.jetty.http.pathmap.UriTemplatePathSpec;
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
  private final transient Map<UriTemplatePathSpec, Handler> getRoutes = new LinkedHashMap<>();
  private final transient Map<UriTemplatePathSpec, Handler> postRoutes = new LinkedHashMap<>();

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

  /** Answers with JSON, or with null while there is no engine. */
  private interface Handler {
    /** {@code id} is the part of the path that its template leaves open, if there is one. */
    String answer(HttpServletRequest request, String id)
        throws IOException, Refusal, EngineException;
  }

  @Override
  public void init() {
    route(getRoutes, EndpointPaths.NODES, (request, none) -> viewer(request).nodes());
    route(getRoutes, EndpointPaths.STATUS, (request, none) -> viewer(request).status());
    route(getRoutes, EndpointPaths.ENERGY, (request, none) -> viewer(request).energy());
    route(getRoutes, EndpointPaths.JOBS + "/{id}", this::why);
    route(
        postRoutes,
        EndpointPaths.NODES + "/{id}",
        (request, id) -> takeHardware(node(id), request));
    route(
        postRoutes,
        EndpointPaths.ENERGY + "/{id}",
        (request, id) -> takeActivity(node(id), request));
    // What is kept of a job belongs to the user that the web server has logged in.
    route(
        postRoutes,
        EndpointPaths.JOBS,
        (request, none) ->
            backend().learning.tune(user(request), text(request, LONGEST_JOB_BYTES)));
    route(
        postRoutes,
        EndpointPaths.OUTCOMES,
        (request, none) ->
            backend().learning.measure(user(request), text(request, LONGEST_JOB_BYTES)));
    route(
        postRoutes,
        EndpointPaths.STAGES,
        (request, none) ->
            backend().posts.stages(user(request), text(request, LONGEST_POST_BYTES)));
  }

  private static void route(
      Map<UriTemplatePathSpec, Handler> routes, String path, Handler handler) {
    routes.put(new UriTemplatePathSpec(path), handler);
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    serve(getRoutes, request, response);
  }

  @Override
  protected void doPost(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    serve(postRoutes, request, response);
  }

  private void serve(
      Map<UriTemplatePathSpec, Handler> routes,
      HttpServletRequest request,
      HttpServletResponse response)
      throws IOException {
    String path = request.getServletPath() + request.getPathInfo();
    try {
      admit(request);
      for (Map.Entry<UriTemplatePathSpec, Handler> route : routes.entrySet()) {
        Map<String, String> open = route.getKey().getPathParams(path);
        if (open != null) {
          answer(response, route.getValue().answer(request, open.get("id")));
          return;
        }
      }
      throw new Refusal(SC_NOT_FOUND, "Frugal " + Wire.RELEASE + " serves only /frugal/v1");
    } catch (Refusal refusal) {
      refusal.sendTo(response);
    } catch (EngineException e) {
      send(response, SC_BAD_REQUEST, "text/plain", e.getMessage());
    }
  }

  private void admit(HttpServletRequest request) throws Refusal {
    if (!limit.admits(request.getRemoteAddr(), Time.monotonicNow())) {
      throw new Refusal(
          SC_TOO_MANY_REQUESTS,
          "An address may call " + CallLimit.MOST_A_SECOND + " times a second");
    }
  }

  private Viewer viewer(HttpServletRequest request) throws Refusal {
    return new Viewer(manager(), backend().reports, request);
  }

  private String why(HttpServletRequest request, String id) throws Refusal {
    ApplicationId app;
    try {
      app = ApplicationId.fromString(id);
    } catch (IllegalArgumentException e) {
      throw new Refusal(SC_BAD_REQUEST, "That is not an application's id");
    }
    JsonObject why = viewer(request).why(app);
    if (why != null && why.size() == 0) {
      throw new Refusal(SC_FORBIDDEN, "There is no such application, or you may not view it");
    }
    return why == null ? null : why.toString();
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

  private static NodeId node(String id) throws Refusal {
    try {
      return NodeId.fromString(id);
    } catch (IllegalArgumentException e) {
      throw new Refusal(SC_BAD_REQUEST, "A node's id is HOST:PORT");
    }
  }

  private static String text(HttpServletRequest request, int longest) throws IOException, Refusal {
    return new String(body(request, longest), UTF_8);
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
