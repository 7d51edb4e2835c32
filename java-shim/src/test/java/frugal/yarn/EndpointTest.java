package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpServer;
import frugal.client.EndpointClient;
import frugal.client.EndpointPaths;
import frugal.client.NodeProof;
import frugal.jni.Json;
import frugal.yarn.agent.NodeManagerStatus;
import frugal.yarn.agent.NodeReporter;
import frugal.yarn.web.Endpoint;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.impl.pb.MasterKeyPBImpl;
import org.apache.hadoop.yarn.server.resourcemanager.AdminService;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The endpoint on a real web server, the agent's thread against it, and the class attribute. */
class EndpointTest extends Rig {
  private static final String HERE = "127.0.0.1";
  private static final String NODE = HERE + ":1234";

  /** An address reserved for documentation. It is only compared; nothing is sent there. */
  private static final String ELSEWHERE = "192.0.2.7";

  private static final String FACTS = "{\"memory_mb\": 512}";

  @TempDir Path machine;
  private final String web = HERE + ":" + NetUtils.getFreeSocketPort();
  private final AtomicInteger strangersCalls = new AtomicInteger();
  private Thread agent;
  private HttpServer stranger;
  private volatile MasterKey agentsKey;

  @BeforeEach
  void serveTheWeb() {
    conf.setBoolean("mockrm.webapp.enabled", true);
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, web);
    conf.set(YarnConfiguration.FS_NODE_ATTRIBUTE_STORE_ROOT_DIR, confDir + "/attributes");
  }

  @AfterEach
  void stopHelpers() throws InterruptedException {
    if (agent != null) {
      agent.interrupt();
      agent.join();
    }
    if (stranger != null) {
      stranger.stop(0);
    }
  }

  @Test
  void onlyANodeCanPostItsOwnFacts() throws Exception {
    start();
    node(HERE, GB);
    node(ELSEWHERE, GB);
    String other = ELSEWHERE + ":1234";
    MasterKey guessed = new MasterKeyPBImpl();
    guessed.setBytes(ByteBuffer.allocate(8));

    assertRefused("403, The post is not signed", NODE, FACTS, "");
    assertRefused("403", NODE, FACTS, NodeProof.sign(guessed, NODE, FACTS.getBytes(UTF_8)));
    assertRefused("403", NODE, FACTS, proof(NODE, "{}"));
    assertRefused("403", NODE, FACTS, proof(other, FACTS));
    assertRefused("403, 127.0.0.1 is not an address of", other, FACTS, proof(other, FACTS));
    assertRefused("409", HERE + ":1", FACTS, proof(HERE + ":1", FACTS));
    assertFalse(report().toString().contains("512"));

    post(NODE, FACTS, proof(NODE, FACTS));
    assertEquals(512, reportedMb());
  }

  @Test
  void aBadPostIsRefusedWithItsCause() throws Exception {
    start();
    node(HERE, GB);
    String huge = StringUtils.rightPad(FACTS, Endpoint.LONGEST_POST_BYTES + 1);
    String absurd = "{\"cpu_quota\": -2}";

    assertRefused("413", NODE, huge, proof(NODE, huge));
    assertRefused("400, malformed post: cpu_quota is -2", NODE, absurd, proof(NODE, absurd));
    assertRefused("400, malformed post", NODE, "<xml>", proof(NODE, "<xml>"));
    assertRefused("400, A node's id is HOST:PORT", "portless", FACTS, "");
    assertEquals(404, open("/frugal/v2/nodes").getResponseCode());
    assertEquals(0, scheduler.engine().rebuilds());
  }

  @Test
  void theResourceManagersOwnLoginGuardsTheEndpoint() throws Exception {
    conf.setBoolean("hadoop.http.authentication.simple.anonymous.allowed", false);
    start();
    node(HERE, GB);

    assertEquals(401, open(EndpointPaths.NODES).getResponseCode());
    post(NODE, FACTS, proof(NODE, FACTS));
    assertEquals(512, reportedMb());
  }

  @Test
  void aJobsFactsAreAnsweredWithAdviceOrWithWhatIsWrong() throws Exception {
    start();
    node("a", GB);
    node("b", GB);
    String wrong =
        "{'settings': [{'key': 'mapreduce.frugal.disable', 'value': 'x', 'source': ''}]}";
    try (EndpointClient client = new EndpointClient(conf)) {
      String advice = client.post(EndpointPaths.JOBS, "{}".getBytes(UTF_8), "");
      assertContains(advice, "a master of 1536 MB could never run");
      byte[] body = wrong.replace('\'', '"').getBytes(UTF_8);
      IOException refusal =
          assertThrows(IOException.class, () -> client.post(EndpointPaths.JOBS, body, ""));
      assertContains(refusal.getMessage(), "400", "neither all nor one of sizes");
    }
  }

  @Test
  void aBoardWithTheShippedSizeOffersWhatItHasAndIsToldHowToTakePart() throws Exception {
    start();
    MockNM board = node(HERE, Resource.newInstance(8 * GB, 8));
    startAgent(1024);
    await(() -> offeredMb() == 384);
    assertContains(report().toString(), "offers 384 MB and not 8192", "minimum-allocation-mb");
    assertEquals(
        GB,
        board.nodeHeartbeat(true).getResource().getMemorySize(),
        "or it could not register again");

    install(4096);
    await(() -> offeredMb() == 3072);
    assertEquals(
        3072,
        rm.getRMContext().getRMNodes().get(board.getNodeId()).getTotalCapability().getMemorySize());
  }

  @Test
  void aSizeFromRmadminStands() throws Exception {
    start();
    node(HERE, Resource.newInstance(6 * GB, 8));
    startAgent(4096);
    await(() -> reportedMb() == 4096);
    install(2048);
    await(() -> reportedMb() == 2048);
    rm.drainEvents();
    assertEquals(6 * GB, offeredMb());
  }

  @Test
  void factsSurviveARebuildAndBothKeysServeDuringARoll() throws Exception {
    start();
    node(HERE, GB);
    rm.getRMContext().getNMTokenSecretManager().rollMasterKey();
    MasterKey next = rm.getRMContext().getNMTokenSecretManager().getNextKey();
    post(NODE, "{}", proof(NODE, "{}"));
    post(NODE, FACTS, NodeProof.sign(next, NODE, FACTS.getBytes(UTF_8)));

    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged("engine failed"));
    assertEquals(512, reportedMb());
  }

  @Test
  void theAgentWaitsForItsNodeAndFollowsAChangeAndANewRegistration() throws Exception {
    start();
    startAgent(2048);
    await(() -> logged("is not registered") > 0);
    rm.unRegisterNode(awaitFacts(2048));
    rm.drainEvents();

    awaitFacts(2048);
    install(1024);
    await(() -> reportedMb() == 1024);
  }

  @Test
  void theAgentFindsTheActiveManagerAndPostsAgainAfterAFailover() throws Exception {
    conf.setBoolean(YarnConfiguration.RM_HA_ENABLED, true);
    conf.setBoolean(YarnConfiguration.AUTO_FAILOVER_ENABLED, false);
    conf.set(YarnConfiguration.RM_HA_IDS, "other,this");
    conf.set(YarnConfiguration.RM_HA_ID, "this");
    String other = startStranger();
    for (String key : YarnConfiguration.getServiceAddressConfKeys(conf)) {
      conf.set(key + ".other", other);
      conf.set(key + ".this", key.equals(YarnConfiguration.RM_WEBAPP_ADDRESS) ? web : HERE + ":0");
    }
    start();
    AdminService admin = rm.getRMContext().getRMAdminService();
    StateChangeRequestInfo byHand = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
    logged("cannot report");

    admin.transitionToActive(byHand);
    startAgent(2048);
    awaitFacts(2048);

    admin.transitionToStandby(byHand);
    admin.transitionToActive(byHand);
    scheduler = (FrugalScheduler) rm.getResourceScheduler();
    agentsKey = key();
    awaitFacts(2048);
  }

  @Test
  void againstAnotherSchedulerTheAgentWarnsOnce() throws Exception {
    start();
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, startStranger());
    startAgent(2048);
    await(() -> strangersCalls.get() > 18);
    assertEquals(1, logged("runs another scheduler, or another version of Frugal"));
  }

  @Test
  void theClassIsAnAttributeBesideTheOperatorsOwn() throws Exception {
    conf.set("yarn.scheduler.frugal.node-class.chosen", "gpu");
    heartbeatEvery(50);
    start();
    NodeAttributesManager attributes = rm.getRMContext().getNodeAttributesManager();
    for (String prefix : new String[] {"rm.yarn.io", "nm.yarn.io"}) {
      NodeAttribute own = NodeAttribute.newInstance(prefix, "class", NodeAttributeType.STRING, "a");
      attributes.replaceNodeAttributes(
          prefix, Collections.singletonMap("small", Collections.singleton(own)));
    }

    MockNM small = node("small", GB);
    awaitClass(small, "fast");
    node("large", 256 * GB);
    awaitClass(small, "slow");
    assertEquals("frugal/class=slow nm.yarn.io/class=a rm.yarn.io/class=a", attributes("small"));
    awaitClass(node("chosen", GB), "gpu");
  }

  private void awaitClass(MockNM node, String name) throws Exception {
    await(
        () -> {
          beat(node);
          return attributes(node.getNodeId().getHost()).contains("frugal/class=" + name);
        });
  }

  private String attributes(String host) {
    Set<NodeAttribute> all =
        rm.getRMContext().getNodeAttributesManager().getAttributesForNode(host).keySet();
    return all.stream()
        .map(
            it ->
                String.format(
                    "%s/%s=%s",
                    it.getAttributeKey().getAttributePrefix(),
                    it.getAttributeKey().getAttributeName(),
                    it.getAttributeValue()))
        .sorted()
        .collect(Collectors.joining(" "));
  }

  /** Starts a web server that knows no Frugal, and returns its address. */
  private String startStranger() throws IOException {
    stranger = HttpServer.create(NetUtils.createSocketAddr(HERE, 0), 0);
    stranger.createContext(
        "/",
        call -> {
          strangersCalls.incrementAndGet();
          call.sendResponseHeaders(404, -1);
          call.close();
        });
    stranger.start();
    return HERE + ":" + stranger.getAddress().getPort();
  }

  private void startAgent(int memoryMb) throws IOException {
    install(memoryMb);
    agentsKey = key();
    Configuration node = new Configuration(conf);
    node.set(NodeManagerStatus.ROOT, machine.toString());
    node.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 10);
    agent =
        new Thread(
            new NodeReporter(
                node, NodeId.fromString(NODE), () -> agentsKey, () -> new NodeManagerStatus(node)));
    agent.start();
  }

  private void install(int memoryMb) throws IOException {
    Path draft = Files.createDirectories(machine.resolve("proc")).resolve("draft");
    Files.write(draft, ("MemTotal: " + memoryMb * 1024 + " kB").getBytes(UTF_8));
    Files.move(draft, draft.resolveSibling("meminfo"), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Registers the agent's node, and waits for its facts. */
  private MockNM awaitFacts(int memoryMb) throws Exception {
    MockNM node = node(HERE, GB);
    await(() -> reportedMb() == memoryMb);
    return node;
  }

  private MasterKey key() {
    return rm.getRMContext().getNMTokenSecretManager().getCurrentKey();
  }

  private String proof(String node, String body) {
    return NodeProof.sign(key(), node, body.getBytes(UTF_8));
  }

  private void post(String node, String body, String proof) throws Exception {
    try (EndpointClient client = new EndpointClient(conf)) {
      client.post(EndpointPaths.NODES + "/" + node, body.getBytes(UTF_8), proof);
    }
  }

  private void assertRefused(String answer, String node, String body, String proof) {
    IOException refusal = assertThrows(IOException.class, () -> post(node, body, proof));
    assertContains(refusal.getMessage(), "status " + answer);
  }

  private HttpURLConnection open(String path) throws IOException {
    return (HttpURLConnection) URI.create("http://" + web + path).toURL().openConnection();
  }

  private JsonObject report() throws IOException {
    String json =
        IOUtils.toString(open(EndpointPaths.NODES + "?user.name=u").getInputStream(), UTF_8);
    return Json.GSON.fromJson(json, JsonObject.class);
  }

  private JsonObject firstNode() throws IOException {
    return report().getAsJsonArray("nodes").get(0).getAsJsonObject();
  }

  private int offeredMb() throws IOException {
    return firstNode().get("memory_mb").getAsInt();
  }

  /** The memory in the first node's facts, or 0 without any. */
  private int reportedMb() throws IOException {
    JsonElement facts = firstNode().get("hardware");
    return facts.isJsonNull() ? 0 : facts.getAsJsonObject().get("memory_mb").getAsInt();
  }
}
