package frugal.kit.local;

import java.util.List;

/** A NodeManager. Each has a host name and loopback address of its own, as a real machine would. */
public record Node(String host, String address, int memoryMb, int vcores) {
  /** For an amount that is left to Hadoop's default, or to the agent. */
  public static final int UNSET = -1;

  public static final List<Node> ALL =
      List.of(
          new Node("large", "127.0.0.2", 2048, 4),
          new Node("medium", "127.0.0.3", 1024, 2),
          new Node("small", "127.0.0.4", 512, 1));
}
