package frugal.jni;

/** The engine refused its settings or its input, or it panicked. Only the library throws this. */
public final class EngineException extends Exception {
  private static final long serialVersionUID = 1;

  EngineException(String message) {
    super(message);
  }
}
