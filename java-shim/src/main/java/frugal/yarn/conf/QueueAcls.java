package frugal.yarn.conf;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.yarn.api.records.QueueACL;

/** Matches users against the ACLs that the library found to hold for one queue. */
public final class QueueAcls {
  static final class PriorityRule {
    String acl;
    int highest;
    Integer usual;
  }

  List<String> submitters;
  List<String> administrators;

  /** From the lowest. */
  List<PriorityRule> priorities;

  private final transient Map<String, AccessControlList> parsed = new ConcurrentHashMap<>();

  public boolean admits(QueueACL right, UserGroupInformation user) {
    List<String> acls = right == QueueACL.SUBMIT_APPLICATIONS ? submitters : administrators;
    return acls.stream().anyMatch(acl -> isIn(acl, user));
  }

  public boolean allows(int priority, UserGroupInformation user) {
    return priorities.isEmpty()
        || priorities.stream().anyMatch(rule -> priority <= rule.highest && isIn(rule.acl, user));
  }

  /** The priority of this user's applications that name none, by the lowest rule; or null. */
  public Integer usualPriority(UserGroupInformation user) {
    Optional<PriorityRule> rule = priorities.stream().filter(it -> isIn(it.acl, user)).findFirst();
    return rule.map(it -> it.usual).orElse(null);
  }

  private boolean isIn(String acl, UserGroupInformation user) {
    return parsed.computeIfAbsent(acl, it -> new AccessControlList(it)).isUserAllowed(user);
  }
}
