package frugal.yarn.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.text.StringEscapeUtils.escapeJava;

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
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The agent's thread: probes the machine and keeps the ResourceManager told, until interrupted.
 *
 * <p>It posts at once when the facts change, and when the key does, as it does at every start of a
 * ResourceManager. It also repeats its last post at gaps that double, since a node that registers
 * again loses its facts and is not told.
 */
public final class NodeReporter implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeReporter.class);

  private final Configuration conf;
  private final NodeId node;
  private final Supplier<MasterKey> keys;
  private final Supplier<NodeManagerStatus> status;
  private final long firstRetryMs;
  private final long probeEveryMs;
  private final long longestGapMs;

  private MasterKey key;
  private String facts = "";
  private long gapMs;
  private long dueMs;
  private boolean accepted;
  private boolean warned;

  public NodeReporter(
      Configuration conf,
      NodeId node,
      Supplier<MasterKey> keys,
      Supplier<NodeManagerStatus> status) {
    this.conf = conf;
    this.node = node;
    this.keys = keys;
    this.status = status;
    firstRetryMs = Math.max(1, Heartbeat.ms(conf) / 10);
    probeEveryMs = 30 * firstRetryMs;
    longestGapMs = 600 * firstRetryMs;
  }

  @Override
  public void run() {
    try (EndpointClient client = new EndpointClient(conf)) {
      NativeLibrary.load();
      String watch = "null";
      while (true) {
        watch = Native.probe(Json.GSON.toJson(status.get()), watch);
        notice(keys.get(), Json.GSON.fromJson(watch, JsonObject.class).get("facts").toString());
        if (Time.monotonicNow() >= dueMs) {
          post(client);
        }
        Thread.sleep(Math.max(0, Math.min(probeEveryMs, dueMs - Time.monotonicNow())));
      }
    } catch (InterruptedException e) {
      LOG.debug("Frugal's agent has stopped");
    } catch (IOException
        | GeneralSecurityException
        | EngineException
        | RuntimeException
        | Error e) {
      // Hadoop ends the process on an Error that escapes a thread.
      LOG.warn("Frugal's agent is off, and the NodeManager runs on. {}", e.toString());
    }
  }

  private void notice(MasterKey currentKey, String found) {
    if (!currentKey.equals(key)) {
      gapMs = 0;
      dueMs = Long.MIN_VALUE;
    } else if (accepted && !found.equals(facts)) {
      dueMs = Long.MIN_VALUE;
    }
    key = currentKey;
    facts = found;
  }

  private void post(EndpointClient client) throws InterruptedException {
    byte[] body = facts.getBytes(UTF_8);
    try {
      client.post(
          EndpointPaths.NODES + "/" + node, body, NodeProof.sign(key, node.toString(), body));
      if (!accepted) {
        LOG.info("Frugal's agent reported {}", facts);
      }
      accepted = true;
      warned = false;
      gapMs = Math.max(probeEveryMs, 2 * gapMs);
    } catch (IOException e) {
      gapMs = accepted ? firstRetryMs : Math.max(firstRetryMs, 2 * gapMs);
      accepted = false;
      // The first tries may come before the scheduler has heard of the node.
      if (gapMs > probeEveryMs && !warned) {
        warned = true;
        LOG.warn("Frugal's agent cannot report, and keeps trying. {}", escapeJava(e.getMessage()));
      }
    }
    gapMs = Math.min(gapMs, longestGapMs);
    dueMs = Time.monotonicNow() + gapMs;
  }
}
