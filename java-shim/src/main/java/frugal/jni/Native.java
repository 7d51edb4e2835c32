package frugal.jni;

/** Every method of {@code libfrugal.so}. {@link NativeLibrary#load} comes before any of them. */
public final class Native {

  private Native() {}

  static native String version();

  /** Interprets the operator's settings, or says why Frugal cannot run under them. */
  public static native String configure(String facts) throws EngineException;

  /** The name of the configuration store that holds the queues, or null, as JSON. */
  public static native String configurationStore(String facts) throws EngineException;

  /** Reads those settings for {@link #resolve}, and returns their handle. */
  static native long openResolver(String facts) throws EngineException;

  /** Answers a question on one of the topics in {@code resolver.rs}. */
  static native String resolve(long handle, String topic, String request) throws EngineException;

  static native void closeResolver(long handle) throws EngineException;

  /** Returns the handle of a new, empty engine. */
  static native long open(String facts) throws EngineException;

  /** Books a batch of events and schedules. Returns {@code answer}, or a longer array. */
  static native long[] step(
      long handle, long now, int headroomOf, long[] batch, int length, long[] answer)
      throws EngineException;

  /** After a panic, the application that the engine was working for. */
  static native long suspect(long handle) throws EngineException;

  /** A report on one of the topics in {@code session.rs}. The request and the answer are JSON. */
  static native String report(long handle, String topic, String request) throws EngineException;

  static native void close(long handle) throws EngineException;

  /** Returns the handle of a report on one of the topics in {@code survey.rs}. */
  static native long openSurvey(String topic, String subject) throws EngineException;

  static native boolean gather(long handle, long survey) throws EngineException;

  static native String takeSurvey(long survey) throws EngineException;

  static native void closeSurvey(long survey) throws EngineException;

  /** The markup of the Scheduler page's body, from these reports. */
  public static native String drawPage(
      String request, String status, String nodes, String history, String timeline)
      throws EngineException;

  /** Probes this machine. Returns the next watch, whose {@code facts} are the post. */
  public static native String probe(String situation, String watch) throws EngineException;

  /** Follows this machine's energy, or takes a lease. Returns the next pacer, with its post. */
  public static native String pace(long now, String setting, String pacer, String lease)
      throws EngineException;

  /** Returns the next schedule of the class archive. */
  public static native String scheduleArchive(String look, String schedule) throws EngineException;

  /** Returns the part of a node's post that the engine takes, or says what is wrong with it. */
  public static native String readPost(String post) throws EngineException;

  /** The advice for a user's job. */
  public static native String tune(String user, String job, String cluster, String measures)
      throws EngineException;

  /** The measures with one more job's outcome. */
  public static native String measure(String user, String outcome, String cluster, String measures)
      throws EngineException;

  /** The text of the file of what is learned. */
  public static native String store(String engine, String measures) throws EngineException;

  /** What is to be used of such a text, or why it cannot be. */
  public static native String load(String text) throws EngineException;

  /** The same for the file of ended jobs. */
  public static native String loadHistory(String text) throws EngineException;
}
