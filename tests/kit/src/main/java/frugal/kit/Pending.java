package frugal.kit;

import frugal.kit.results.Execution;
import frugal.kit.results.Run;
import frugal.kit.results.Setup;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;

/** A run that is still to be taken. */
public record Pending(Trial trial, Setup setup, int round) {
  public String id() {
    return Run.id(trial, setup.name(), round);
  }

  /** The run, now that it has these figures. See {@link Run} for the rest. */
  public Run taken(
      Map<String, Double> figures, List<Run.Usage> workers, Execution timed, Execution leadIn)
      throws IOException {
    String build = setup.usesFrugal() ? build() : null;
    return new Run(
        trial, setup, round, Instant.now().toString(), build, figures, workers, timed, leadIn);
  }

  /** The start of a digest of Frugal's jar, which holds the library too. */
  private String build() throws IOException {
    var type = ClassLoader.getSystemResource(setup.schedulerFile());
    try (InputStream jar =
        ((JarURLConnection) type.openConnection()).getJarFileURL().openStream()) {
      return DigestUtils.sha256Hex(jar).substring(0, 8);
    }
  }
}
