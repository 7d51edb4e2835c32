package frugal.cluster;

import org.apache.hadoop.yarn.security.AccessRequest;
import org.apache.hadoop.yarn.security.ConfiguredYarnAuthorizer;

/** An authorization provider that denies some of what the queues' ACLs allow, as Ranger's may. */
public final class Policies extends ConfiguredYarnAuthorizer {
  /** A user who may use no queue. */
  static final String BARRED = "barred";

  /** A user who alone has any right over an application of the same name. */
  static final String PAYROLL = "payroll";

  @Override
  public boolean checkPermission(AccessRequest request) {
    String user = request.getUser().getShortUserName();
    boolean intrudes = PAYROLL.equals(request.getAppName()) && !user.equals(PAYROLL);
    return !user.equals(BARRED) && !intrudes && super.checkPermission(request);
  }
}
