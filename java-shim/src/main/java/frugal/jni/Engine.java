package frugal.jni;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns one native engine. No call can overlap or follow the freeing of its handle. */
public final class Engine {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  private long handle;
  private long[] answer = new long[1024];

  public Engine(String settings) throws EngineException {
    handle = Native.open(settings);
  }

  /** Hands over the events and forgets them. The answer is valid until the next step. */
  public synchronized Decisions step(long now, Batch events, int headroomOf)
      throws EngineException {
    try {
      answer = Native.step(handle, now, headroomOf, events.words(), events.length(), answer);
      return new Decisions(answer, events.resourceTypes);
    } finally {
      events.clear();
    }
  }

  /** The number of the application that a panic is blamed on, or {@link Native#NONE}. */
  public synchronized int suspect() {
    try {
      return (int) Native.suspect(handle);
    } catch (EngineException e) {
      LOG.error("The engine cannot tell which application it was working for", e);
      return Native.NONE;
    }
  }

  public synchronized String report(String topic, String request) throws EngineException {
    return Native.report(handle, topic, request);
  }

  public synchronized void close() {
    long closing = handle;
    handle = 0;
    try {
      Native.close(closing);
    } catch (EngineException e) {
      LOG.error("The engine could not be freed", e);
    }
  }
}
