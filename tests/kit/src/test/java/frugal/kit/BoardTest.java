package frugal.kit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.results.Board;
import frugal.kit.results.Board.Step;
import java.util.List;
import org.junit.jupiter.api.Test;

class BoardTest {
  private final Board board =
      new Board("b", 4, List.of(new Step(500, 1, 5), new Step(1000, 2, 7), new Step(2000, 4, 14)));

  @Test
  void aBusyBoardDrawsItsCeilingsPowerAndALightlyLoadedOneIsSlowedByItsGovernor() {
    assertEquals(4, board.watts(0, board.highest()));
    assertEquals(14, board.watts(1, board.highest()));
    assertEquals(7, board.watts(0.5, board.at(1000)));
    assertEquals(4 + 0.2 * 3, board.watts(0.1, board.highest()), 1e-9);
  }
}
