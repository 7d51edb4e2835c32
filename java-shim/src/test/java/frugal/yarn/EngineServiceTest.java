package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.AbstractList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.junit.jupiter.api.Test;

/** Who hears of a change that could not be finished. */
class EngineServiceTest extends Rig {
  private static void fail() {
    throw new IllegalStateException("a fault");
  }

  @Test
  void aCallerDoesAndHadoopsDispatcherDoesNot() throws Exception {
    start();
    node("one", 4 * GB);
    MockAM master = run();

    scheduler.engine().change(EngineServiceTest::fail);
    YarnException told =
        assertThrows(
            YarnException.class, () -> scheduler.engine().changeOrThrow(EngineServiceTest::fail));
    assertContains(told.getMessage(), "a fault");

    List<ResourceRequest> unreadable =
        new AbstractList<ResourceRequest>() {
          @Override
          public ResourceRequest get(int at) {
            throw new IllegalStateException("a fault");
          }

          @Override
          public int size() {
            return 1;
          }
        };
    ApplicationAttemptId id = master.getApplicationAttemptId();
    assertThrows(
        YarnRuntimeException.class,
        () -> scheduler.allocate(id, unreadable, null, null, null, null, null));
    assertEquals(3, logged("could not finish a change"));
    assertEquals(2, ask(master, anywhere(GB, 2)).size());
  }
}
