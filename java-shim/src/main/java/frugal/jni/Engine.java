package frugal.jni;

/** One scheduling engine. After it has thrown from a step, only its suspect is of use. */
public interface Engine {
  /** Hands over the events and forgets them. The decisions are valid until the next step. */
  Decisions step(long now, Batch events, int headroomOf) throws EngineException;

  /** The number of the application that a panic is blamed on, or {@link Wire#NONE}. */
  int suspect();

  /** A report on one of the topics in {@code session.rs}. The request and the answer are JSON. */
  String report(String topic, String request) throws EngineException;

  /** Gathers a survey's next slice, and says whether that completes it. */
  boolean gather(Survey survey) throws EngineException;

  void close();
}
