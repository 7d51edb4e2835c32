package frugal.cluster;

/** A failure whose message is all that the user needs to see. */
final class ClusterException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  ClusterException(String message) {
    super(message);
  }
}
