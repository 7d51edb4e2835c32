package frugal.client;

/** The paths of Frugal's endpoint on the ResourceManager's web server. */
public final class EndpointPaths {
  /** The node report. A node's hardware is posted below it, under the node's id. */
  public static final String NODES = "/frugal/v1/nodes";

  /** A node's activity is posted below this, under its id, and is answered with a lease. */
  public static final String ENERGY = "/frugal/v1/energy";

  public static final String STATUS = "/frugal/v1/status";

  /** Where a job's facts are posted, and later its outcome. */
  public static final String JOBS = "/frugal/v1/jobs";

  public static final String OUTCOMES = JOBS + "/outcomes";

  /** Where a Spark application's stages are posted. */
  public static final String STAGES = JOBS + "/stages";

  private EndpointPaths() {}
}
