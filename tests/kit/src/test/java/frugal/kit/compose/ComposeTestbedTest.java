package frugal.kit.compose;

import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.Runs;
import frugal.kit.results.Json;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ComposeTestbedTest {
  @Test
  void slowestWorkersAreLeftOutOnlyWhereSomeAreFaster() {
    var fast = new Machine("fast", "", 0.6, 0);
    var slow = new Machine("slow", "", 0.15, 0);
    var nodes = Runs.setup("fair:without-slowest").nodes();
    assertEquals(List.of(fast), nodes.among(List.of(slow, fast, slow), Machine::cores));
    assertEquals(List.of(slow, slow), nodes.among(List.of(slow, slow), Machine::cores));
  }

  @Test
  void agentIsAwaitedUntilItReportsTheQuotaInForce() throws IOException {
    assertEquals(
        List.of(false, false, true),
        List.of(shows("null"), shows("{\"cpu_quota\": 2}"), shows("{\"cpu_quota\": 0.6}")));
  }

  private static boolean shows(String hardware) throws IOException {
    String nodes = "[{\"name\": \"worker1:4321\", \"hardware\": %s}]".formatted(hardware);
    return ComposeTestbed.showsQuotas(
        Json.MAPPER.readTree(nodes), List.of(new Machine("worker1", "", 0.6, 0)));
  }
}
