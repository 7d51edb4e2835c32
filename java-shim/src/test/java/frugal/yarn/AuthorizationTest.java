package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.AccessRequest;
import org.apache.hadoop.yarn.security.AccessType;
import org.apache.hadoop.yarn.security.ConfiguredYarnAuthorizer;
import org.apache.hadoop.yarn.security.Permission;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Another {@code yarn.authorization-provider} is told and asked what a stock scheduler would. */
class AuthorizationTest extends QueueRig {
  /** Like Ranger's: a policy of its own comes first, and the queues' ACLs settle the rest. */
  public static final class Provider extends ConfiguredYarnAuthorizer {
    private final Map<String, Boolean> policies = new ConcurrentHashMap<>();
    private final List<String> questions = new CopyOnWriteArrayList<>();
    private final Map<String, String> acls = new ConcurrentHashMap<>();

    @Override
    public void setPermission(List<Permission> permissions, UserGroupInformation user) {
      for (Permission permission : permissions) {
        Map<AccessType, String> lists = new TreeMap<>();
        permission.getAcls().forEach((type, acl) -> lists.put(type, acl.getAclString()));
        acls.put(permission.getTarget().getName(), lists.toString());
      }
      super.setPermission(permissions, user);
    }

    @Override
    public boolean checkPermission(AccessRequest request) {
      String subject = request.getUser().getUserName() + " in " + request.getEntity().getName();
      String id = request.getAppId();
      questions.add(
          String.format(
              "%s: %s of %s %s from %s %s",
              subject,
              request.getAccessType(),
              id == null ? null : id.substring(id.lastIndexOf('_')),
              request.getAppName(),
              request.getRemoteAddress(),
              request.getForwardedAddresses()));
      return policies.getOrDefault(subject, super.checkPermission(request));
    }
  }

  @BeforeEach
  void chooseTheProvider() {
    YarnAuthorizationProvider.destroy();
    conf.set(YarnConfiguration.YARN_AUTHORIZATION_PROVIDER, Provider.class.getName());
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, true);
    conf.set(YarnConfiguration.YARN_ADMIN_ACL, " ");
  }

  private Provider provider() {
    return (Provider) YarnAuthorizationProvider.getInstance(conf);
  }

  private void queues(String submitters) throws IOException {
    capacityFile(
        "root.acl_submit_applications= ",
        "root.acl_administer_queue=ops",
        "root.queues=open,closed,teams",
        "root.open.capacity=1w",
        "root.open.acl_submit_applications=" + submitters,
        "root.closed.capacity=1w",
        "root.teams.capacity=1w",
        "root.teams.auto-queue-creation-v2.enabled=true",
        "root.teams.auto-queue-creation-v2.parent-template.acl_submit_applications=lead",
        "root.teams.auto-queue-creation-v2.leaf-template.acl_submit_applications=member");
  }

  @Test
  void frugalTellsAndAsksWhatCapacityDoes() throws Exception {
    queues("*");
    YarnConfiguration ofStock = new YarnConfiguration(conf);
    ofStock.set(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName());
    rm = new MockRM(ofStock, null, false, false);
    rm.start();
    List<String> expected = play();
    rm.stop();

    YarnAuthorizationProvider.destroy();
    queues("*");
    start();
    assertEquals(String.join("\n", expected), String.join("\n", play()));
  }

  /** Returns all that the provider heard. */
  private List<String> play() throws Exception {
    Provider provider = provider();
    provider.questions.add(new TreeMap<>(provider.acls).toString());
    provider.policies.put("barred in root.open", false);
    provider.policies.put("guest in root.closed", true);
    provider.policies.put("guest in root.teams.guests", true);
    provider.policies.put("ops in root.closed", false);

    assertDenied(() -> submitAs("barred", named("open")));
    assertDenied(() -> submitAs("owner", named("closed")));
    RMApp guarded = submitAs("guest", named("closed"));
    RMApp app = submitAs("owner", named("open"));

    assertDenied(() -> moveAs("owner", app, "closed"));
    assertDenied(() -> killAs("ops", guarded));
    assertFalse(isShownTo("ops", guarded));
    assertTrue(isShownTo("ops", app));
    List<String> proxies = Arrays.asList("10.0.0.1", "10.0.0.2");
    UserGroupInformation ops = UserGroupInformation.createRemoteUser("ops");
    assertTrue(
        rm.getQueueACLsManager()
            .checkAccess(ops, QueueACL.ADMINISTER_QUEUE, app, "10.0.0.3", proxies));
    assertFalse(rm.getResourceScheduler().checkAccess(ops, QueueACL.ADMINISTER_QUEUE, "closed"));
    moveAs("guest", guarded, "open");

    queues("newcomer");
    rm.getAdminService().refreshQueues();
    provider.questions.add(new TreeMap<>(provider.acls).toString());
    assertDenied(() -> submitAs("owner", named("open")));
    submitAs("newcomer", named("open"));

    assertDenied(() -> submitAs("owner", named("root.teams.own")));
    assertDenied(() -> submitAs("lead", named("root.teams.own")));
    submitAs("guest", named("root.teams.guests"));
    submitAs("member", named("root.teams.own"));
    submitAs("lead", named("root.teams.red.nightly"));

    killAs("ops", app);
    return provider.questions;
  }

  @Test
  void itHearsOfTheApplicationBeforeTheSchedulerStarts() throws Exception {
    queues("*");
    rm = new MockRM(conf, null, false, false);
    RMApp app = mock(RMApp.class);
    when(app.getApplicationId()).thenReturn(ApplicationId.newInstance(1, 7));
    when(app.getName()).thenReturn("recovered");
    when(app.getQueue()).thenReturn("open");
    UserGroupInformation ops = UserGroupInformation.createRemoteUser("ops");
    rm.getQueueACLsManager().checkAccess(ops, QueueACL.ADMINISTER_QUEUE, app, "10.0.0.3", null);
    assertEquals(
        Arrays.asList("ops in root.open: ADMINISTER_QUEUE of _0007 recovered from 10.0.0.3 null"),
        provider().questions);
  }

  @Test
  void underFairsQueuesItDecidesEvenWithAclsOff() throws Exception {
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, false);
    fairFile("<allocations><queue name='etl'/></allocations>");
    start();
    provider().policies.put("barred in root.etl", false);
    provider().policies.put("barred in root.made", false);
    assertDenied(() -> submitAs("barred", "etl"));
    assertDenied(() -> submitAs("barred", "made"));
    assertEquals("root.other", submitAs("barred", "other").getQueue());
  }

  @Test
  void underFairsQueuesItsDenialOfAParentStopsACreation() throws Exception {
    fairFile("<allocations><queue name='teams' type='parent'/></allocations>");
    start();
    provider().policies.put("barred in root.teams", false);
    assertDenied(() -> submitAs("barred", "teams.own"));
    assertEquals("root.teams.own", submitAs("owner", "teams.own").getQueue());
  }

  @Test
  void theAclOfARemovedQueueDoesNotAdmitToOneThatIsCreatedInItsPlace() throws Exception {
    List<String> parent =
        Arrays.asList(
            "root.acl_submit_applications= ",
            "root.acl_administer_queue= ",
            "root.auto-queue-creation-v2.enabled=true",
            "root.default.capacity=1w");
    capacityFile(
        with(
            parent,
            "root.queues=default,old",
            "root.old.capacity=1w",
            "root.old.acl_submit_applications=owner"));
    start();
    killAs("owner", submitAs("owner", "root.old"));
    capacityFile(with(parent, "root.queues=default"));
    rm.getAdminService().refreshQueues();
    assertDenied(() -> submitAs("owner", "root.old"));
  }

  private static String[] with(List<String> lines, String... more) {
    return Stream.concat(lines.stream(), Arrays.stream(more)).toArray(String[]::new);
  }

  private ApplicationSubmissionContext named(String queue) throws Exception {
    ApplicationSubmissionContext job = submission(queue);
    job.setApplicationName("for " + queue);
    return job;
  }

  private void killAs(String user, RMApp app) throws Exception {
    KillApplicationRequest kill = KillApplicationRequest.newInstance(app.getApplicationId());
    as(user, () -> rm.getClientRMService().forceKillApplication(kill));
    awaitState(app, RMAppState.KILLED);
  }

  private boolean isShownTo(String user, RMApp app) throws Exception {
    GetApplicationReportRequest view =
        GetApplicationReportRequest.newInstance(app.getApplicationId());
    // Hadoop gives others a report without its figures.
    return as(user, () -> rm.getClientRMService().getApplicationReport(view))
            .getApplicationReport()
            .getApplicationResourceUsageReport()
            .getNumUsedContainers()
        >= 0;
  }

  private static void assertDenied(Executable deed) {
    assertContains(assertThrows(YarnException.class, deed).toString(), "AccessControlException");
  }
}
