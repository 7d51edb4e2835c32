package frugal.jni;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns one native engine. No call can overlap or follow the freeing of its handle. */
public final class NativeEngine implements Engine {
  private static final Logger LOG = LoggerFactory.getLogger(NativeEngine.class);

  private long handle;
  private long[] answer = new long[1024];

  public NativeEngine(String settings) throws EngineException {
    handle = Native.open(settings);
  }

  @Override
  public synchronized Decisions step(long now, Batch events, int headroomOf)
      throws EngineException {
    try {
      answer = Native.step(handle, now, headroomOf, events.words(), events.length(), answer);
      return new Decisions(answer, events.resourceTypes);
    } finally {
      events.clear();
    }
  }

  @Override
  public synchronized int suspect() {
    try {
      return (int) Native.suspect(handle);
    } catch (EngineException e) {
      LOG.error("The engine cannot tell which application it was working for", e);
      return Wire.NONE;
    }
  }

  @Override
  public synchronized String report(String topic, String request) throws EngineException {
    return Native.report(handle, topic, request);
  }

  @Override
  public synchronized boolean gather(Survey survey) throws EngineException {
    return Native.gather(handle, survey.handle());
  }

  @Override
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
