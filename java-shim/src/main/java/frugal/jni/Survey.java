package frugal.jni;

/** Owns a report that one engine gathers in slices. For one thread. */
public final class Survey implements AutoCloseable {
  private long handle;

  /** The topics are in {@code survey.rs}. The subject is an application's id, or empty. */
  public Survey(String topic, String subject) throws EngineException {
    handle = Native.openSurvey(topic, subject);
  }

  long handle() {
    return handle;
  }

  /** What has been gathered since this was last called, as JSON. It needs no engine. */
  public String take() throws EngineException {
    return Native.takeSurvey(handle);
  }

  @Override
  public void close() throws EngineException {
    long closing = handle;
    handle = 0;
    Native.closeSurvey(closing);
  }
}
