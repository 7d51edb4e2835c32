package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.commons.io.IOUtils;

/** One run of the {@code frugal} that {@code make dist} built. */
final class Command {
  final int status;
  final String output;

  Command(Path conf, String... arguments) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(arguments).redirectErrorStream(true);
    builder.command().add(0, Paths.get("../dist/frugal").toAbsolutePath().toString());
    builder.environment().put("HADOOP_CONF_DIR", conf.toString());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    Process process = builder.start();
    output = IOUtils.toString(process.getInputStream(), UTF_8);
    status = process.waitFor();
  }
}
