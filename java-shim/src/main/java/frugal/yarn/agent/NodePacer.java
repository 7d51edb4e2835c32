package frugal.yarn.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.text.StringEscapeUtils.escapeJava;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import frugal.client.EndpointClient;
import frugal.client.EndpointPaths;
import frugal.client.Heartbeat;
import frugal.client.NodeProof;
import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Native;
import frugal.jni.NativeLibrary;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The agent's thread for energy: it posts what the node has used, and hands the lease that comes
 * back to {@code Pacer} of the Rust crate {@code frugal-node}, which sets the ceilings.
 */
public final class NodePacer implements Runnable {
  /** Whether this node's ceilings may be lowered. */
  public static final String PACE = "yarn.nodemanager.frugal.pace";

  /** A built-in profile's name, or a file. */
  public static final String PROFILE = "yarn.nodemanager.frugal.profile";

  private static final Logger LOG = LoggerFactory.getLogger(NodePacer.class);
  private static final String NOTHING = "null";
  private static final int HEARTBEATS_A_LOOK = 3;

  private final Configuration conf;
  private final NodeId node;
  private final Supplier<MasterKey> keys;
  private final Supplier<Map<String, List<Integer>>> jobs;
  private final Semaphore news = new Semaphore(0);
  private final JsonObject setting = new JsonObject();
  private final boolean paces;

  /** Null until the library is loaded. */
  private String pacer;

  private boolean isStopped;
  private String lastProblem = "";

  public NodePacer(
      Configuration conf,
      NodeId node,
      Supplier<MasterKey> keys,
      Supplier<Map<String, List<Integer>>> jobs) {
    this.conf = conf;
    this.node = node;
    this.keys = keys;
    this.jobs = jobs;
    NodeManagerStatus status = new NodeManagerStatus(conf);
    String profile = conf.getTrimmed(PROFILE, "");
    paces = conf.getBoolean(PACE, false);
    setting.addProperty("root", status.root);
    setting.addProperty("file", status.ceilings);
    setting.addProperty("profile", profile.isEmpty() ? null : profile);
    setting.addProperty("paces", paces);
  }

  /** For when a container starts, whose application may need full speed. */
  public void wake() {
    if (paces) {
      news.release();
    }
  }

  @Override
  public void run() {
    try (EndpointClient client = new EndpointClient(conf)) {
      NativeLibrary.load();
      begin();
      // Even with nothing else to do, the first look restores what a crash has left lowered.
      JsonObject state = step(NOTHING);
      while (NodeManagerStatus.uses(conf, "energy")) {
        boolean isFleeting = state.getAsJsonObject("lease").get("is_fleeting").getAsBoolean();
        long ms = Heartbeat.ms(conf) * (isFleeting ? 1 : HEARTBEATS_A_LOOK);
        if (news.tryAcquire(ms, TimeUnit.MILLISECONDS)) {
          news.drainPermits();
        }
        state = step(NOTHING);
        if (state.get("is_due").getAsBoolean()) {
          state = post(client, state);
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("Frugal's pacer has stopped");
    } catch (IOException
        | GeneralSecurityException
        | EngineException
        | RuntimeException
        | Error e) {
      // The reporter has said so if the library is missing.
      if (hasBegun()) {
        LOG.warn("Frugal no longer measures or paces this node. {}", e.toString());
      }
    } finally {
      stop();
    }
  }

  private synchronized void begin() {
    pacer = NOTHING;
  }

  private synchronized boolean hasBegun() {
    return pacer != null;
  }

  private JsonObject post(EndpointClient client, JsonObject state)
      throws InterruptedException, EngineException {
    byte[] body = state.get("post").toString().getBytes(UTF_8);
    String proof = NodeProof.sign(keys.get(), node.toString(), body);
    try {
      return step(client.post(EndpointPaths.ENERGY + "/" + node, body, proof));
    } catch (IOException e) {
      // The reporter says why, and the lease runs out by itself.
      LOG.debug("Frugal's pacer cannot post", e);
      return state;
    }
  }

  private synchronized JsonObject step(String lease) throws EngineException {
    setting.add("jobs", Json.GSON.toJsonTree(isStopped ? Collections.emptyMap() : jobs.get()));
    pacer = Native.pace(Time.monotonicNow(), setting.toString(), pacer, lease);
    JsonObject state = Json.GSON.fromJson(pacer, JsonObject.class);
    JsonElement problem = state.getAsJsonObject("post").get("problem");
    if (!problem.isJsonNull() && !problem.getAsString().equals(lastProblem)) {
      lastProblem = problem.getAsString();
      LOG.warn("Frugal cannot measure or pace this node as asked: {}", escapeJava(lastProblem));
    }
    return state;
  }

  /** Puts the ceilings back for good, from any thread: its own may be waiting for an answer. */
  public synchronized void stop() {
    isStopped = true;
    try {
      if (hasBegun()) {
        step(NOTHING);
      }
    } catch (EngineException e) {
      LOG.warn("Frugal cannot restore this node's ceilings. {}", e.toString());
    }
  }
}
