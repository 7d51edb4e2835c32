package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.Command;
import frugal.kit.Resources;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import frugal.kit.local.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A release archive, unpacked outside the checkout. {@code release/try} names another one. */
class ArchiveIT {
  /** The root of an ARM64 system, for QEMU to run the archive in; or else empty. */
  private static final String ARM64 = System.getProperty("frugal.arm64", "");

  private static final Command EMULATOR =
      ARM64.isEmpty() ? Command.of() : Command.of("qemu-aarch64-static", "-L", ARM64);

  @TempDir Path folder;

  @Test
  void itInstallsRunsAJobAndLeavesHadoopAsItWas() throws IOException {
    Command.of("tar", "-xf", archive(), "-C", folder.toString(), "--strip-components=1").output();
    var setup = new Setup("archive", Hadoop.V3_4_2);
    setup.resourceManagerFiles.clear();
    setup.nodes = List.of(new Node("localhost", "127.0.0.1", 2048, 4));
    try (Cluster cluster = Cluster.install(setup)) {
      if (!ARM64.isEmpty()) {
        // The JVM would start programs through an ARM64 helper, which the kernel cannot run.
        setup.resourceManagerJava =
            EMULATOR
                .with(ARM64 + "/usr/lib/jvm/java-17-openjdk-arm64/bin/java")
                .with("-Djdk.lang.Process.launchMechanism=FORK")
                .with(cluster.files().javaOptions());
      }
      Path hadoop = cluster.files().path("hadoop").toRealPath();
      Path conf = cluster.files().path("conf");
      Command.of("cp", "--archive", hadoop.toString(), conf.toString(), folder.toString()).output();

      frugal(cluster, "install", hadoop.toString());
      frugal(cluster, "check", conf.toString());
      cluster.startDaemons();
      assertEquals(hadoop + "/lib/native/libfrugal.so", cluster.requireFrugal());
      // Only Frugal's scheduler answers this, and only its agent gives that source.
      cluster.await("report its hardware", () -> frugal(cluster, "nodes").contains("(agent)"));
      var words = Words.write(cluster.hdfs(), "words", 1, 10);
      cluster.runExample("wordcount", words.input(), words.output());
      words.check();
      assertTrue(frugal(cluster, "status").contains("root"));
      cluster.kill(cluster.nodeManager("localhost"));
      cluster.kill(cluster.resourceManager());

      frugal(cluster, "uninstall", hadoop.toString());
      for (Path tree : List.of(hadoop, conf)) {
        String before = folder.resolve(tree.getFileName()).toString();
        Command.of("diff", "--recursive", "--no-dereference", before, tree.toString()).output();
      }
    }
  }

  private static String archive() throws IOException {
    String named = System.getProperty("frugal.archive");
    if (named != null) {
      return named;
    }
    String own = "frugal-*-linux-%s.tar.gz".formatted(Command.of("uname", "-m").output());
    try (var found = Files.newDirectoryStream(Resources.PROJECT.resolve("dist"), own)) {
      return found.iterator().next().toString();
    }
  }

  private String frugal(Cluster cluster, String... arguments) throws IOException {
    return Agents.output(cluster, EMULATOR.with(folder + "/frugal").with(arguments));
  }
}
