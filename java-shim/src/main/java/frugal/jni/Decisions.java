package frugal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.jni.Wire.DecisionTag;
import frugal.jni.Wire.LocalityCode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.hadoop.thirdparty.com.google.common.primitives.Ints;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's answer to a batch, in the layout that {@code wire/answer.rs} writes. */
public final class Decisions {
  private static final Logger LOG = LoggerFactory.getLogger(Decisions.class);

  /** The words before the headroom: the answer's length, and the next wake-up. */
  private static final int HEAD = 2;

  /** Takes the engine's decisions, in their order. */
  public interface Listener {
    void granted(
        long container,
        int app,
        int priority,
        long request,
        int node,
        NodeType locality,
        boolean loan);

    void warned(long container, int node);

    void recalled(long container, int node);

    /** A line for the container log. */
    void ran(String line);

    /** The reason is empty when the wait is over. */
    void reasonChanged(int app, String reason);

    void accepted(int app, int queue);

    void rejected(int app, String why);

    void classChanged(int node, String name);

    /** The scheduler hands out the first size, and the NodeManager is told the second. */
    void nodeResized(int node, Resource scheduled, Resource told, boolean isWhole);

    /** The most memory that a node with an agent would offer if asked. */
    void largestOffer(long mb);
  }

  private final long[] words;
  private int at;

  Decisions(long[] words, int resourceTypes) {
    this.words = words;
    this.at = HEAD + resourceTypes;
  }

  /** When the engine must be called again, even with no event. */
  public long nextWake() {
    return words[1] == Wire.NONE ? Long.MAX_VALUE : words[1];
  }

  public Resource headroom() {
    return Amounts.toResource(words, HEAD);
  }

  public void deliverTo(Listener listener) {
    while (at < words[0]) {
      int tag = number();
      switch (tag) {
        case DecisionTag.GRANTED:
          listener.granted(word(), number(), number(), word(), number(), locality(), word() != 0);
          break;
        case DecisionTag.WARNED:
          listener.warned(word(), number());
          break;
        case DecisionTag.RECALLED:
          listener.recalled(word(), number());
          break;
        case DecisionTag.RAN:
          listener.ran(text());
          break;
        case DecisionTag.REASON:
          listener.reasonChanged(number(), text());
          break;
        case DecisionTag.ACCEPTED:
          listener.accepted(number(), number());
          break;
        case DecisionTag.REJECTED:
          listener.rejected(number(), text());
          break;
        case DecisionTag.CLASS:
          listener.classChanged(number(), text());
          break;
        case DecisionTag.NODE_RESIZED:
          listener.nodeResized(number(), nodeSize(), nodeSize(), word() != 0);
          break;
        case DecisionTag.LARGEST_OFFER:
          listener.largestOffer(word());
          break;
        case DecisionTag.WARNING:
          LOG.warn("The engine {}", text());
          break;
        default:
          throw new IllegalStateException("The engine answered with the unknown tag " + tag);
      }
    }
  }

  private long word() {
    return words[at++];
  }

  private int number() {
    return (int) word();
  }

  /** Memory and vcores only. */
  private Resource nodeSize() {
    return Resource.newInstance(word(), Ints.saturatedCast(word()));
  }

  private NodeType locality() {
    switch (number()) {
      case LocalityCode.HOST:
        return NodeType.NODE_LOCAL;
      case LocalityCode.RACK:
        return NodeType.RACK_LOCAL;
      default:
        return NodeType.OFF_SWITCH;
    }
  }

  private String text() {
    int length = number();
    ByteBuffer bytes = ByteBuffer.allocate(length + Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int read = 0; read < length; read += Long.BYTES) {
      bytes.putLong(word());
    }
    return new String(bytes.array(), 0, length, UTF_8);
  }
}
