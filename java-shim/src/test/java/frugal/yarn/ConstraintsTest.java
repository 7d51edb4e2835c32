package frugal.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singleton;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.NODE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTagWithNamespace;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.nodeAttribute;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.nodePartition;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.RACK;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.cardinality;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.delayedOr;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.or;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetIn;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNodeAttribute;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNotIn;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.timedOpportunitiesConstraint;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeOpCode;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.AbstractConstraint;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.junit.jupiter.api.Test;

/** Scheduling requests. Hadoop checks each grant against the constraint again, and Rig its log. */
final class ConstraintsTest extends Rig {
  private static final AbstractConstraint APART = targetNotIn(NODE, allocationTag("db"));

  private MockNM one;
  private long lastRequest;

  private MockAM begin(String handler) throws Exception {
    conf.set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, handler);
    conf.set(YarnConfiguration.FS_NODE_ATTRIBUTE_STORE_ROOT_DIR, confDir.toUri() + "/attributes");
    conf.set("yarn.scheduler.frugal.node-class.two", "slow");
    start();
    one = node("one", 8 * GB);
    node("two", 8 * GB);
    node("three", 8 * GB);
    return run();
  }

  private static AllocateResponse send(
      MockAM master, long id, int count, String tag, AbstractConstraint constraint)
      throws Exception {
    SchedulingRequest request =
        SchedulingRequest.newBuilder()
            .priority(Priority.newInstance(TASKS))
            .allocationRequestId(id)
            .allocationTags(singleton(tag))
            .placementConstraintExpression(constraint == null ? null : constraint.build())
            .resourceSizing(ResourceSizing.newInstance(count, Resource.newInstance(GB, 1)))
            .build();
    return master.allocate(
        AllocateRequest.newBuilder().schedulingRequests(singletonList(request)).build());
  }

  private List<Container> ask(MockAM master, int count, String tag, AbstractConstraint constraint)
      throws Exception {
    return send(master, ++lastRequest, count, tag, constraint).getAllocatedContainers();
  }

  @Test
  void antiAffinityGivesOneToANodeThroughARebuildAndExplainsTheRest() throws Exception {
    MockAM master = begin("scheduler");
    List<Container> granted = ask(master, 4, "db", APART);
    assertEquals(asList("one", "three", "two"), hosts(granted));
    assertEquals(singleton("db"), granted.get(0).getAllocationTags());

    logged("will be rebuilt");
    EngineFaults.panic(scheduler, null);
    assertEquals(emptyList(), ask(master));
    assertContains(app(master).getCurrentAppAttempt().getDiagnostics(), "placement constraint");

    Container onOne =
        granted.stream().filter(it -> it.getNodeId().equals(one.getNodeId())).findAny().get();
    launch(one, onOne);
    exit(one, onOne, 0);
    assertEquals(singletonList("one"), hosts(ask(master)));
  }

  @Test
  void attributesAndTheFrugalityClassChooseNodes() throws Exception {
    MockAM master = begin("scheduler");
    NodeAttribute java = NodeAttribute.newInstance("java", NodeAttributeType.STRING, "17");
    rm.getRMContext()
        .getNodeAttributesManager()
        .addNodeAttributes(singletonMap("three", singleton(java)));
    // A node's class is published at the next tick, which a new engine has at once.
    logged("will be rebuilt");
    EngineFaults.panic(scheduler, null);
    rm.drainEvents();

    AbstractConstraint slow =
        targetNodeAttribute(NODE, NodeAttributeOpCode.EQ, nodeAttribute("frugal/class", "slow"));
    AbstractConstraint old =
        targetNodeAttribute(NODE, NodeAttributeOpCode.NE, nodeAttribute("java", "17"));
    assertEquals(asList("two", "two"), hosts(ask(master, 2, "a", slow)));
    assertEquals(0, hosts(ask(master, 8, "b", old)).stream().filter("three"::equals).count());
  }

  @Test
  void countsAlternativesAndOtherApplicationsAreMet() throws Exception {
    MockAM master = begin("scheduler");
    List<String> home = hosts(ask(master, 1, "db", null));
    AbstractConstraint beside =
        or(targetIn(NODE, allocationTag("absent")), targetIn(NODE, allocationTag("db")));
    assertEquals(home, hosts(ask(master, 1, "cache", beside)));
    assertEquals(3, ask(master, 5, "web", cardinality(RACK, 0, 2, "web")).size());

    MockAM other = run();
    assertEquals(emptyList(), ask(other, 1, "x", targetIn(NODE, allocationTag("db"))));
    assertEquals(
        home,
        hosts(ask(other, 1, "y", targetIn(NODE, allocationTagWithNamespace("not-self", "db")))));
  }

  @Test
  void aGangsPeersCountAgainstEachOther() throws Exception {
    begin("scheduler");
    node("four", 64 * GB);
    MockAM master = master(submit(job().withApplicationTags(singleton("frugal.gang=4"))));
    assertEquals(asList("four", "one", "three", "two"), hosts(ask(master, 4, "db", APART)));
  }

  @Test
  void underThePlacementProcessorRequestsAddUp() throws Exception {
    MockAM master = begin("placement-processor");
    assertEquals(3, send(master, 1, 4, "db", APART).getAllocatedContainers().size());
    send(master, 1, 1, "db", APART);
    node("four", 8 * GB);
    node("five", 8 * GB);
    assertEquals(asList("five", "four"), hosts(ask(master)));
  }

  @Test
  void whatIsNotSupportedOrNotAllowedComesBackRejected() throws Exception {
    MockAM master = begin("scheduler");
    for (AbstractConstraint constraint :
        asList(
            delayedOr(timedOpportunitiesConstraint(APART, 3)),
            targetIn("datacentre", allocationTag("db")),
            targetIn(NODE, allocationTagWithNamespace("nobody", "db")),
            targetIn(NODE, nodeAttribute("java", "17")),
            targetIn(NODE, nodePartition("no-such-label")))) {
      AllocateResponse answer = send(master, ++lastRequest, 1, "db", constraint);
      assertEquals(emptyList(), answer.getAllocatedContainers());
      assertEquals(1, answer.getRejectedSchedulingRequests().size(), constraint.toString());
    }
    assertEquals(1, logged("does not support constraints with delays"));
  }
}
