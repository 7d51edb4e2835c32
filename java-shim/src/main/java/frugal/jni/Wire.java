// Generated from rust-core/jni/src/wire/tags.rs by `UPDATE_EXPECT=1 cargo test -p frugal-jni`.
package frugal.jni;

/** The numbers that both sides of the bridge know. */
public final class Wire {
  public static final String RELEASE = "0.1.0";

  /** What the library that belongs to this jar gives as its version. */
  static final String VERSION = "0.1.0, protocol 11";

  /** Stands for an absent id or time. */
  public static final int NONE = -1;

  public static final class EventTag {
    public static final int CLOCK = 1;
    public static final int PARTITION_DECLARED = 2;
    public static final int NODE_ADDED = 3;
    public static final int NODE_CHANGED = 4;
    public static final int NODE_HEARTBEAT = 5;
    public static final int NODE_REMOVED = 6;
    public static final int APP_ADDED = 7;
    public static final int APP_PRIORITISED = 8;
    public static final int APP_HEARTBEAT = 9;
    public static final int ATTEMPT_ENDED = 10;
    public static final int APP_REMOVED = 11;
    public static final int ASKED = 12;
    public static final int ASKED_AT = 13;
    public static final int BLACKLISTED = 14;
    public static final int CONTAINER_RECOVERED = 15;
    public static final int CONTAINER_ENDED = 16;
    public static final int CONTAINER_VACATED = 17;
    public static final int RECOVERY = 18;
    public static final int NODE_PROBED = 20;
    public static final int APP_MOVED = 21;
    public static final int REQUEUED = 22;
    public static final int NODE_DESCRIBED = 23;
    public static final int NODES_AILING = 24;
    public static final int CONSTRAINED = 25;
    public static final int CONTAINER_TAGGED = 26;
    public static final int APP_SUCCEEDED = 27;
    public static final int SIZE_POSTED = 28;
    public static final int SIZE_REGISTERED = 29;
    public static final int SIZE_ASKED = 30;

    private EventTag() {}
  }

  public static final class DecisionTag {
    public static final int GRANTED = 1;
    public static final int REASON = 2;
    public static final int ACCEPTED = 3;
    public static final int REJECTED = 4;
    public static final int WARNING = 5;
    public static final int CLASS = 6;
    public static final int RECALLED = 7;
    public static final int RAN = 8;
    public static final int WARNED = 9;
    public static final int NODE_RESIZED = 10;
    public static final int LARGEST_OFFER = 11;

    private DecisionTag() {}
  }

  public static final class OutcomeCode {
    public static final int SUCCEEDED = 0;
    public static final int FAILED = 1;
    public static final int INTERRUPTED = 2;

    private OutcomeCode() {}
  }

  public static final class OriginCode {
    public static final int NODE_MANAGER = 0;
    public static final int FRUGAL = 1;
    public static final int OPERATOR = 2;

    private OriginCode() {}
  }

  public static final class LocalityCode {
    public static final int HOST = 0;
    public static final int RACK = 1;
    public static final int ANY = 2;

    private LocalityCode() {}
  }

  private Wire() {}
}
