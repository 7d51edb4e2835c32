package frugal.yarn.conf;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.yarn.security.AccessType;

/** One queue's own ACLs. The authorization provider matches users, except for priorities. */
public final class QueueAcls {
  static final class PriorityRule {
    String acl;
    int highest;
    Integer usual;
  }

  String submitters;
  String administrators;

  /** From the lowest. */
  List<PriorityRule> priorities;

  private final transient Map<String, AccessControlList> parsed = new ConcurrentHashMap<>();

  /** In Hadoop's notation. */
  public Map<AccessType, String> lists() {
    Map<AccessType, String> lists = new EnumMap<>(AccessType.class);
    lists.put(AccessType.SUBMIT_APP, submitters);
    lists.put(AccessType.ADMINISTER_QUEUE, administrators);
    return lists;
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
