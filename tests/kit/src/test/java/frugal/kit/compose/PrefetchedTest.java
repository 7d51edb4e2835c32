package frugal.kit.compose;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class PrefetchedTest {
  @Test
  void theMapsLinesAreAddedUpAndTheirFirstBlocksLeftOut() {
    String lines =
        """
        INFO Frugal prefetch, in bytes: first-block=16 local=30 prefetched=0 late=0 in-vain=0
        INFO Frugal prefetch, in bytes: first-block=16 local=0 prefetched=45 late=25 in-vain=2
        """;
    assertEquals(new Prefetched(32, 30, 45, 25, 2), Prefetched.in(lines).orElseThrow());
    assertEquals(0.75, Prefetched.in(lines).orElseThrow().atHand());
    assertEquals(Optional.empty(), Prefetched.in("\n"));
  }
}
