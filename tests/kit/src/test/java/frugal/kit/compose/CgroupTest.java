package frugal.kit.compose;

import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A worker's CPU time, from copies of a container's /sys/fs/cgroup. */
class CgroupTest {
  @TempDir Path tree;

  @Test
  void version2CountsMicroseconds() throws IOException {
    write("cpu.stat", "usage_usec 7250000\nuser_usec 6000000\nthrottled_usec 91000000\n");
    assertEquals("7250000", microseconds());
  }

  @Test
  void version1CountsNanoseconds() throws IOException {
    write("cpu/cpu.stat", "nr_periods 480\nnr_throttled 310\nthrottled_time 91000000000\n");
    write("cpuacct/cpuacct.usage", "7250000999\n");
    assertEquals("7250000", microseconds());
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(tree.resolve(name).getParent());
    Files.writeString(tree.resolve(name), text);
  }

  private String microseconds() {
    return Command.of("env", "CGROUP=" + tree, "../../docker/image/bin/machine", "cpu").output();
  }
}
