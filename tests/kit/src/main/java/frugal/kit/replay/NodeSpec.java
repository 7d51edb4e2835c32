package frugal.kit.replay;

/**
 * A machine. Each of {@code n} busy tasks on it runs at {@code speed * min(1, cores / n)}. The
 * scheduler is not told the speed.
 */
public record NodeSpec(String name, int memoryMb, int cores, double speed, int rack, int vcores) {
  public NodeSpec {
    if (cores < 1 || !(speed > 0)) {
      throw new IllegalArgumentException("node " + name + " needs a core and a speed above 0");
    }
  }

  /** One vcore for each core. */
  public NodeSpec(String name, int memoryMb, int cores, double speed, int rack) {
    this(name, memoryMb, cores, speed, rack, cores);
  }

  /** Four cores of speed 1, in rack 0. */
  public NodeSpec(String name, int memoryMb) {
    this(name, memoryMb, 4, 1, 0);
  }
}
