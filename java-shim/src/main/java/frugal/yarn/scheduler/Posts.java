package frugal.yarn.scheduler;

import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Native;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** What agents and Spark's plugin tell the engine. It takes JSON from any thread. */
public final class Posts {

  private final Cluster cluster;
  private final EngineService engine;

  public Posts(Cluster cluster, EngineService engine) {

    this.cluster = cluster;
    this.engine = engine;
  }

  /** The node of this id, or null if it is not in the scheduler. */
  public FrugalNode node(NodeId id) {
    return cluster.tracker.getNode(id);
  }

  public void hardware(FrugalNode node, String post) throws EngineException, YarnException {
    String hardware = Native.readPost(post);

    engine.changeOrThrow(() -> cluster.nodes.probed(node.getNodeID(), hardware));
  }

  /** Returns the node's lease, or null while there is no engine. */
  public String activity(FrugalNode node, String post) throws EngineException {
    return engine.ask("lease", "[" + node.number + "," + post + "]");
  }

  /** Returns null while there is no engine. */
  public String stages(String user, String post) throws EngineException {
    return engine.ask("stages", "[" + Json.GSON.toJson(user) + "," + post + "]");
  }
}
