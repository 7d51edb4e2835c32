package frugal.kit.replay.throughput;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.ObjectName;

/** This process's memory. Its whole heap is resident from the start, so that part is constant. */
record Size(double liveHeapKb, double residentKb) {
  /** After a full collection, and with the C library's free pages given back. */
  static Size now() throws IOException, JMException {
    ManagementFactory.getMemoryMXBean().gc();
    long live = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
    ManagementFactory.getPlatformMBeanServer().invoke(commands, "systemTrimNativeHeap", null, null);
    String resident =
        Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1");
    return new Size(live / 1024.0, Long.parseLong(resident));
  }
}
