package frugal.yarn.queue;

import frugal.yarn.conf.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.security.AccessRequest;
import org.apache.hadoop.yarn.security.AccessType;
import org.apache.hadoop.yarn.security.ConfiguredYarnAuthorizer;
import org.apache.hadoop.yarn.security.Permission;
import org.apache.hadoop.yarn.security.PrivilegedEntity;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;

/**
 * The way to {@code yarn.authorization-provider}, which is told each queue's ACLs and decides who
 * may use it. Hadoop's own goes by those ACLs; another, such as Ranger's, has rules of its own.
 */
final class Authorizer {
  /** Who asks, from where, and for which application. */
  static final class Caller {
    private final UserGroupInformation user;
    private final String address;
    private final List<String> forwardedFor;
    private String applicationId;
    private String applicationName;

    /** The caller of the remote procedure that this thread serves, if it serves one. */
    Caller(UserGroupInformation user) {
      this(user, Server.getRemoteAddress(), null);
    }

    Caller(UserGroupInformation user, String address, List<String> forwardedFor) {
      this.user = user;
      this.address = address;
      this.forwardedFor = forwardedFor;
    }

    Caller about(ApplicationId id, String name) {
      applicationId = id.toString();
      applicationName = name;
      return this;
    }

    private AccessRequest request(QueueACL right, String path) {
      return new AccessRequest(
          entity(path),
          user,
          SchedulerUtils.toAccessType(right),
          applicationId,
          applicationName,
          address,
          forwardedFor);
    }
  }

  private final YarnAuthorizationProvider provider;

  /** What the provider has been told, by path. */
  private Map<String, Map<AccessType, String>> told = Collections.emptyMap();

  Authorizer(Configuration conf) {
    provider = YarnAuthorizationProvider.getInstance(conf);
  }

  /** Whether only the user, the queue and its ACLs count. */
  boolean isHadoops() {
    return provider.getClass() == ConfiguredYarnAuthorizer.class;
  }

  /**
   * Tells the provider of the ACLs that have changed, and empties those of queues that are gone.
   */
  void publish(List<Settings.QueueConfig> queues) {
    Map<String, Map<AccessType, String>> next = new HashMap<>();
    List<Permission> changes = new ArrayList<>();
    for (Settings.QueueConfig queue : queues) {
      Map<AccessType, String> lists = queue.access.lists();
      // A provider forgets no name, and users can make up any number of them.
      if (queue.created && lists.values().stream().allMatch(StringUtils::isBlank)) {
        continue;
      }
      next.put(queue.path, lists);
      if (!lists.equals(told.get(queue.path))) {
        changes.add(permission(queue.path, lists));
      }
    }
    for (String path : told.keySet()) {
      if (!next.containsKey(path)) {
        changes.add(permission(path, Collections.emptyMap()));
      }
    }
    if (!changes.isEmpty()) {
      provider.setPermission(changes, currentUser());
    }
    told = next;
  }

  boolean allows(Caller caller, QueueACL right, String path) {
    return provider.checkPermission(caller.request(right, path));
  }

  /** Whether the ACLs of queues that are yet to be created admit a caller to the last of them. */
  static boolean templatesAllow(Caller caller, QueueACL right, List<Settings.QueueConfig> queues) {
    List<Permission> permissions = new ArrayList<>();
    queues.forEach(queue -> permissions.add(permission(queue.path, queue.access.lists())));
    YarnAuthorizationProvider templates = new ConfiguredYarnAuthorizer();
    templates.setPermission(permissions, caller.user);
    return templates.checkPermission(caller.request(right, queues.get(queues.size() - 1).path));
  }

  private static Permission permission(String path, Map<AccessType, String> lists) {
    Map<AccessType, AccessControlList> acls = new EnumMap<>(AccessType.class);
    for (QueueACL right : QueueACL.values()) {
      AccessType type = SchedulerUtils.toAccessType(right);
      acls.put(type, new AccessControlList(lists.getOrDefault(type, " ")));
    }
    return new Permission(entity(path), acls);
  }

  private static PrivilegedEntity entity(String path) {
    return new PrivilegedEntity(PrivilegedEntity.EntityType.QUEUE, path);
  }

  private static UserGroupInformation currentUser() {
    try {
      return UserGroupInformation.getCurrentUser();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
