package frugal.replay;

/**
 * A machine. It offers one vcore for each core, and each of {@code n} busy tasks on it runs at
 * {@code speed * min(1, cores / n)}. The scheduler is not told the speed.
 */
public record NodeSpec(String name, int memoryMb, int cores, double speed, int rack) {
  public NodeSpec {
    if (cores < 1 || !(speed > 0)) {
      throw new IllegalArgumentException("node " + name + " needs a core and a speed above 0");
    }
  }

  /** Four cores of speed 1, in rack 0. */
  public NodeSpec(String name, int memoryMb) {
    this(name, memoryMb, 4, 1, 0);
  }
}
