package frugal.kit.compose;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Command;
import frugal.kit.KitException;
import frugal.kit.Pending;
import frugal.kit.Processes;
import frugal.kit.Testbed;
import frugal.kit.client.Client;
import frugal.kit.client.Jobs;
import frugal.kit.results.Execution;
import frugal.kit.results.Json;
import frugal.kit.results.Records;
import frugal.kit.results.Run;
import frugal.kit.results.Setup;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A compose cluster. HDFS stays up, every cold run gets new YARN daemons, and the workers are as
 * slow as their boards only while a job runs.
 */
public final class ComposeTestbed implements Testbed {
  private static final int CONTAINER_MB = 512;

  /** A job that takes longer than this for each 250 MB of its input has hung. */
  private static final Duration LIMIT = Duration.ofMinutes(20);

  /** Daemons that use less than this share of a core have finished starting. */
  private static final double QUIET = 0.1;

  private final Processes clients;
  private final Path logs;
  private final Path records;
  private final Machine master;
  private final List<Machine> workers;
  private final int allCores;
  private final Jobs jobs;
  private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
  private final Set<Trial> prepared = new HashSet<>();

  /** The run that the present daemons served last, if it succeeded. */
  private Run served;

  public ComposeTestbed(String name, Processes clients, Path logs, Path records)
      throws IOException {
    this.clients = clients;
    this.logs = logs;
    this.records = records;
    var compose = new Compose(name);
    allCores = Integer.parseInt(Command.of("docker", "info", "--format", "{{.NCPU}}").output());
    compose.up();
    master = compose.master();
    workers = compose.workers();
    unthrottle();
    master.receiveFrugal();
    workers.parallelStream().forEach(Machine::receiveFrugal);
    // A cluster's settings may differ from the image's.
    master.copyOut("/opt/hadoop/conf", System.getenv("HADOOP_CONF_DIR"));
    jobs = new Jobs(clients);
    clients.await("start HDFS", () -> jobs.hasDataNodes(workers.size()));
  }

  /** This machine writes it. Having no DataNode, it favours no worker with the first replicas. */
  private void prepare(Trial trial) throws IOException {
    double least = workers.stream().mapToDouble(Machine::cores).min().orElseThrow();
    List<String> slowest =
        workers.stream().filter(it -> it.cores() == least).map(Machine::name).toList();
    jobs.prepare(
        trial,
        Map.of("mapreduce.framework.name", "local", Client.SLOWEST, String.join(",", slowest)));
  }

  @Override
  public Run measure(Pending run) throws IOException {
    if (!prepared.contains(run.trial())) {
      System.out.println("  preparing the input");
      prepare(run.trial());
      prepared.add(run.trial());
    }
    try {
      Execution before = served != null && warms(served, run) ? served.timed() : null;
      served = null;
      served = take(run, before);
      return served;
    } finally {
      unthrottle();
      String log = master.exec("cat", "/data/logs/resourcemanager.log").output();
      Files.writeString(logs.resolve(run.id() + ".log"), log);
    }
  }

  /** Whether {@code next} is to be warm, and {@code last} will do as the run before it. */
  private static boolean warms(Run last, Pending next) {
    Function<Setup, List<?>> daemonsAndHook =
        it ->
            Arrays.asList(
                it.yarnSite(1), it.nodes(), it.board(), it.job().get("mapreduce.framework.name"));
    // A deadline is reckoned from a run that was not paced.
    boolean isYardstick =
        last.setup().deadline() == null && last.setup().job().equals(next.setup().job());
    return next.setup().warm()
        && last.trial().equals(next.trial())
        && daemonsAndHook.apply(last.setup()).equals(daemonsAndHook.apply(next.setup()))
        && (next.setup().deadline() == null || isYardstick);
  }

  /** Takes a run. {@code leadIn} is the one that has warmed the daemons for it, or null. */
  private Run take(Pending run, Execution leadIn) throws IOException {
    Setup setup = run.setup();
    List<Machine> taking = setup.nodes().among(workers, Machine::cores);
    var machines = new ArrayList<>(workers);
    if (leadIn == null) {
      restartYarn(setup, taking);
      // A stock scheduler learns nothing from a warm-up, which can then go at full speed.
      if (setup.usesFrugal() || !setup.warm()) {
        throttle(setup, taking);
      }
      if (setup.leadIn() != null) {
        leadIn = slowDuringLeadIn(run, machines);
      } else if (setup.warm()) {
        runJobs(run, null);
        unthrottle();
        leadIn = jobs.validate(run.trial());
      }
    }
    if (setup.warm()) {
      System.out.println("  waiting for the class archives");
      clients.await(
          "build its class archives",
          () -> taking.stream().allMatch(Machine::hasArchivedAll) && quiet());
      throttle(setup, taking);
    }
    return time(run, machines, leadIn);
  }

  private Run time(Pending run, List<Machine> machines, Execution leadIn) throws IOException {
    List<Double> before = cpuSeconds();
    var emulators = new ArrayList<Emulator>();
    try {
      for (Machine worker : run.setup().board() == null ? List.<Machine>of() : workers) {
        emulators.add(new Emulator(worker, run.setup().board()));
      }
      runJobs(run, leadIn);
    } finally {
      for (Emulator emulator : emulators) {
        emulator.stop();
      }
    }
    List<Double> after = cpuSeconds();
    unthrottle();

    System.out.println("  checking the output");
    Execution timed = jobs.validate(run.trial());
    if (!timed.scheduler().equals(run.setup().scheduler())) {
      throw new KitException("The scheduler was " + timed.scheduler() + ".");
    }
    jobs.save(Records.emptied(records, run.id()));
    Map<String, Double> figures = timed.figures();
    emulators.forEach(it -> figures.merge("Modelled J", it.joules(timed), Double::sum));
    String application = timed.jobs().get(0).application();
    Prefetched.in(
            workers.parallelStream()
                .map(it -> it.logged(application, Prefetched.MARK))
                .collect(Collectors.joining("\n")))
        .ifPresent(it -> it.addTo(figures));
    var usage = new ArrayList<Run.Usage>();
    for (int i = 0; i < machines.size(); i++) {
      usage.add(
          new Run.Usage(
              machines.get(i).name(), machines.get(i).cores(), after.get(i) - before.get(i)));
    }
    return run.taken(figures, usage, timed, leadIn);
  }

  /** Runs the job once untimed, and replaces the fastest machine by what is left of it. */
  private Execution slowDuringLeadIn(Pending run, List<Machine> machines) throws IOException {
    Setup.LeadIn leadIn = run.setup().leadIn();
    Machine fastest = Collections.max(machines, Comparator.comparingDouble(Machine::cores));
    Machine slowed = fastest.withCores(fastest.cores() * leadIn.fastestKeeps());
    machines.set(machines.indexOf(fastest), slowed);
    var due =
        new CompletableFuture<Void>()
            .completeOnTimeout(null, leadIn.cutAfterSeconds(), TimeUnit.SECONDS);
    var cut = due.thenRun(() -> slowed.setQuota(slowed.cores()));
    try {
      runJobs(run, null);
    } finally {
      due.complete(null);
      cut.join();
    }
    // The quotas stay, so that the scheduler sees no change between the two jobs.
    return jobs.validate(run.trial());
  }

  /** A deadline is reckoned from {@code before}, unless that is null. */
  private void runJobs(Pending run, Execution before) throws IOException {
    var settings = new HashMap<>(run.setup().job());
    if (run.setup().deadline() != null && before != null) {
      long ms = Math.round(1000 * run.setup().deadline() * before.seconds());
      settings.put("mapreduce.job.tags", "frugal.deadline=" + ms + "ms");
    }
    long bytes = jobs.files().system().getContentSummary(Jobs.input(run.trial())).getLength();
    double size = Math.max(run.trial().scale(), bytes / 250e6);
    Instant start = Instant.now();
    var ticks = ticker.scheduleAtFixedRate(() -> showProgress(start), 20, 20, TimeUnit.SECONDS);
    try {
      jobs.run(run.trial(), settings, LIMIT.multipliedBy(Math.max(1, Math.round(size))));
    } finally {
      ticks.cancel(false);
    }
  }

  private void showProgress(Instant start) {
    String state;
    try {
      state = jobs.progress();
    } catch (IOException e) {
      state = e.toString();
    }
    System.out.printf("  %4d s  %s%n", Duration.between(start, Instant.now()).toSeconds(), state);
  }

  private void throttle(Setup setup, List<Machine> taking) throws IOException {
    workers.parallelStream().forEach(worker -> worker.throttle(setup.nodes().linkMbit()));
    if (setup.nodes().agent() && setup.usesFrugal()) {
      // Nodes can join some seconds before the ResourceManager answers this.
      Command nodes = master.exec("sh", "-c", "frugal nodes --json || echo {}");
      clients.await(
          "report its quotas", () -> showsQuotas(Json.MAPPER.readTree(nodes.output()), taking));
    }
  }

  private void unthrottle() {
    workers.parallelStream().forEach(worker -> worker.unthrottle(allCores));
  }

  private void restartYarn(Setup setup, List<Machine> taking) throws IOException {
    System.out.println("  restarting YARN");
    workers.parallelStream().forEach(worker -> worker.machine("stop-yarn"));
    Map<String, String> settings = setup.yarnSite(taking.size());
    settings.put(
        "yarn.nodemanager.aux-services",
        "mapreduce_shuffle" + (setup.nodes().agent() ? ",frugal" : ""));
    if (setup.usesFrugal()) {
      settings.put("yarn.scheduler.frugal.container-log", "/tmp/containers.jsonl");
    }
    if (setup.board() != null) {
      workers.parallelStream().forEach(worker -> worker.emulate(setup.board()));
      settings.put("yarn.nodemanager.frugal.root", "/run/board");
      settings.put("yarn.nodemanager.frugal.profile", setup.board().name());
      settings.put("yarn.nodemanager.frugal.pace", "true");
    }
    master.startYarn(settings);
    int offerMb = setup.nodes().offerMb();
    taking.parallelStream()
        .forEach(it -> it.startYarn(sized(settings, offerMb > 0 ? offerMb : it.offerMb())));
    clients.await(
        "start YARN",
        () -> {
          master.machine("require-yarn");
          taking.forEach(worker -> worker.machine("require-yarn"));
          return jobs.hasNodeManagers(taking.size());
        });
    clients.await("go quiet", this::quiet);
  }

  private static Map<String, String> sized(Map<String, String> settings, int offerMb) {
    var sized = new HashMap<>(settings);
    if (offerMb > 0) {
      sized.putIfAbsent("yarn.nodemanager.resource.memory-mb", "" + offerMb);
      sized.putIfAbsent(
          "yarn.nodemanager.resource.cpu-vcores", "" + Math.max(1, offerMb / CONTAINER_MB));
    }
    return sized;
  }

  private boolean quiet() {
    long start = System.nanoTime();
    List<Double> before = cpuSeconds();
    LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
    List<Double> after = cpuSeconds();
    double allowed = QUIET * (System.nanoTime() - start) / 1e9;
    return IntStream.range(0, workers.size()).allMatch(i -> after.get(i) - before.get(i) < allowed);
  }

  private List<Double> cpuSeconds() {
    return workers.parallelStream().map(it -> Long.parseLong(it.machine("cpu")) / 1e6).toList();
  }

  /** Whether the output of {@code frugal nodes --json} gives each of these workers its quota. */
  static boolean showsQuotas(JsonNode nodes, List<Machine> workers) {
    var quotas = new HashMap<String, Double>();
    for (JsonNode node : nodes.findParents("hardware")) {
      String host = node.path("name").asText().replaceFirst(":\\d+$", "");
      quotas.put(host, node.at("/hardware/cpu_quota").asDouble());
    }
    return workers.stream()
        .allMatch(it -> Math.abs(quotas.getOrDefault(it.name(), 0.0) - it.cores()) < 0.005);
  }

  /** Leaves the last run's daemons up, so that what they learned can be looked at. */
  @Override
  public void close() {
    ticker.shutdownNow();
    workers.parallelStream().forEach(worker -> worker.throttle(0));
  }
}
