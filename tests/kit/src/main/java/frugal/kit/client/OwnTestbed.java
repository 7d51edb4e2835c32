package frugal.kit.client;

import frugal.kit.KitException;
import frugal.kit.Pending;
import frugal.kit.Processes;
import frugal.kit.Testbed;
import frugal.kit.results.Execution;
import frugal.kit.results.Run;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The cluster that HADOOP_CONF_DIR describes. Jobs are submitted to it, and nothing is changed. */
public final class OwnTestbed implements Testbed {
  private static final Duration NO_LIMIT = Duration.ofDays(365);

  private final Jobs jobs;
  private final Set<Trial> prepared = new HashSet<>();

  public OwnTestbed(Processes clients) throws IOException {
    if (ClassLoader.getSystemResource("yarn-site.xml") == null) {
      throw new KitException.Usage("Set HADOOP_CONF_DIR to the folder with your yarn-site.xml.");
    }
    jobs = new Jobs(clients);
  }

  @Override
  public Run measure(Pending run) throws IOException {
    if (prepared.add(run.trial())) {
      jobs.prepare(run.trial(), Map.of());
    }
    jobs.run(run.trial(), Map.of(), NO_LIMIT);
    Execution timed = jobs.validate(run.trial());
    return run.taken(timed.figures(), List.of(), timed, null);
  }
}
