package frugal.kit.workload;

import frugal.kit.KitException;
import frugal.kit.client.Client;
import java.io.IOException;

/** Tez's examples. */
final class Tez {
  /** The tasks of a vertex that reads a shuffle. */
  static final int PARTITIONS = 4;

  private Tez() {}

  /** Runs one to its end. */
  static void example(Client client, String name, Object... arguments) throws IOException {
    String home = System.getenv("TEZ_HOME");
    if (home == null) {
      throw new KitException("Set TEZ_HOME to the folder of Tez's jars.");
    }
    client
        .tool(home + "/*:" + home + "/lib/*", "org.apache.tez.examples." + name, arguments)
        .requireSuccess();
  }
}
