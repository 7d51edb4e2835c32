package frugal.bench;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.bench.Step.Pending;
import frugal.bench.client.Client;
import frugal.bench.client.ClientProcess;
import frugal.bench.results.BenchException;
import frugal.bench.results.Execution;
import frugal.bench.results.Json;
import frugal.bench.results.Prefetched;
import frugal.bench.results.Results;
import frugal.bench.results.Run;
import frugal.bench.results.Setup;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A compose cluster. HDFS stays up, every cold run gets new YARN daemons, and the workers are as
 * slow as their boards only while a job runs.
 */
final class ComposeCluster implements Cluster {
  private static final int CONTAINER_MB = 512;

  /** At scale 1, a job that takes longer than this has hung. */
  private static final int LIMIT_MINUTES = 20;

  /** Daemons that use less than this share of a core have finished starting. */
  private static final double QUIET = 0.1;

  private final Results results;
  private final Machine master;
  private final List<Machine> workers;
  private final int allCores;
  private final String build;
  private final ClientProcess process;
  private final Client client;

  /** The run that the present daemons served last, if it succeeded. */
  private Pending served;

  private Execution lastTimed;
  private final Path spark;

  ComposeCluster(Path folder, String name, Results results) throws IOException {
    this.results = results;
    spark = folder.resolveSibling("target/frameworks/pypi/pyspark/jars");
    var compose = new Compose(folder, name);
    allCores = Integer.parseInt(Command.of("docker", "info", "--format", "{{.NCPU}}").output());
    compose.up();
    master = compose.master();
    workers = compose.workers();
    Waiting.forAll(workers, worker -> worker.unthrottle(allCores));

    // Copying takes a second; a new image would restart HDFS.
    Path dist = folder.resolveSibling("dist");
    if (Files.exists(dist.resolve("libfrugal.so"))) {
      master.receive(dist, "/opt/frugal");
      Waiting.forAll(workers, worker -> worker.receive(dist, "/opt/frugal"));
    }
    build =
        master
            .exec("sh", "-c", "cd /opt/frugal && cat frugal-yarn.jar libfrugal.so | sha256sum")
            .output()
            .substring(0, 8);

    master.exec("rm", "-rf", "/opt/bench").output();
    master.receive(folder.resolve("bench/target/lib"), "/opt/bench");
    String classPath = "/opt/bench/*:" + master.exec("hadoop", "classpath").output();
    Command java =
        master.exec(
            "java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx512m", "-cp", classPath);
    process = new ClientProcess(java.words(), results.log("client.log"));
    client = process.client();
    Waiting.until("HDFS to start", () -> client.hasDataNodes(workers.size()));
  }

  /** The master writes it. Having no DataNode, it favours no worker with the first replicas. */
  @Override
  public void prepare(Trial trial) throws IOException {
    if (trial.job().startsWith("spark")) {
      installSpark();
    }
    List<Machine> faster = withoutSlowest(workers);
    String slowest =
        workers.stream()
            .filter(it -> !faster.contains(it))
            .map(Machine::name)
            .collect(joining(","));
    client.generate(trial, Map.of("mapreduce.framework.name", "local", Client.SLOWEST, slowest));
    // Otherwise the first run alone would pay for warming up newly started DataNodes.
    client.readInput(trial);
  }

  private void installSpark() {
    if (!Files.isDirectory(spark)) {
      throw new BenchException(spark + " is missing. tests/cluster/frameworks/fetch fills it.");
    }
    Stream.concat(Stream.of(master), workers.stream())
        .filter(machine -> !machine.exec("test", "-d", "/opt/spark").succeeds())
        .forEach(machine -> machine.receive(spark, "/opt/spark"));
  }

  @Override
  public Run measure(Pending run) throws IOException {
    try {
      Pending before = served;
      served = null;
      Run measured = take(run, before != null && before.warms(run));
      served = run;
      lastTimed = measured.timed();
      return measured;
    } finally {
      Waiting.forAll(workers, worker -> worker.unthrottle(allCores));
      Files.writeString(
          results.log(run.id() + ".log"),
          master.exec("cat", "/data/logs/resourcemanager.log").output());
    }
  }

  private Run take(Pending run, boolean isWarmed) throws IOException {
    Setup setup = run.setup();
    List<Machine> taking = setup.withoutSlowest() ? withoutSlowest(workers) : workers;
    var machines = new ArrayList<>(workers);
    Execution leadIn = isWarmed ? lastTimed : null;
    if (!isWarmed) {
      restartYarn(setup, taking);
      // A stock scheduler learns nothing from a warm-up, which can then go at full speed.
      if (setup.usesFrugal() || !setup.warm()) {
        throttle(setup, taking);
      }
      if (setup.leadIn() != null) {
        leadIn = leadIn(run, machines);
      } else if (setup.warm()) {
        leadIn = warmUp(run);
      }
    }
    if (setup.warm()) {
      Waiting.until(
          "the class archives", () -> taking.stream().allMatch(Machine::hasArchivedAll) && quiet());
      throttle(setup, taking);
    }

    List<Double> before = cpuSeconds();
    var emulators = new ArrayList<Emulator>();
    try {
      for (Machine worker : setup.board() == null ? List.<Machine>of() : workers) {
        emulators.add(new Emulator(worker, setup.board()));
      }
      runJob(run, run.jobSettings(leadIn));
    } finally {
      for (Emulator emulator : emulators) {
        emulator.stop();
      }
      emulators.forEach(Emulator::await);
    }
    List<Double> after = cpuSeconds();

    Waiting.forAll(workers, worker -> worker.unthrottle(allCores));
    Execution timed = client.validate(run.trial());
    if (!timed.scheduler().equals(setup.scheduler())) {
      throw new BenchException(
          "The scheduler was %s, not %s.".formatted(timed.scheduler(), setup.scheduler()));
    }
    List<Run.Usage> usage =
        IntStream.range(0, machines.size())
            .mapToObj(
                i ->
                    new Run.Usage(
                        machines.get(i).name(),
                        machines.get(i).cores(),
                        after.get(i) - before.get(i)))
            .toList();
    Double joules =
        emulators.isEmpty() ? null : emulators.stream().mapToDouble(it -> it.joules(timed)).sum();
    return new Run(
        run.trial(),
        setup,
        run.round(),
        setup.usesFrugal() ? build : null,
        usage,
        timed,
        leadIn,
        joules,
        prefetched(timed.application()));
  }

  private Prefetched prefetched(String application) {
    List<String> lines = Waiting.fromAll(workers, it -> it.logged(application, Prefetched.MARK));
    return Prefetched.in(String.join("\n", lines));
  }

  private void throttle(Setup setup, List<Machine> taking) throws IOException {
    Waiting.forAll(workers, worker -> worker.throttle(setup.linkMbit()));
    if (setup.agent() && setup.usesFrugal()) {
      Waiting.until("the agents to report their quotas", () -> showsQuotas(nodes(), taking));
    }
  }

  /** Runs the job once untimed, and lets the agents build their archives at full speed. */
  private Execution warmUp(Pending run) throws IOException {
    runJob(run, run.jobSettings(null));
    Waiting.forAll(workers, worker -> worker.unthrottle(allCores));
    return client.validate(run.trial());
  }

  /** Runs the job once untimed, and replaces the fastest machine by what is left of it. */
  private Execution leadIn(Pending run, List<Machine> machines) throws IOException {
    Setup.LeadIn leadIn = run.setup().leadIn();
    Machine fastest = Collections.max(machines, Comparator.comparingDouble(Machine::cores));
    Machine slowed = fastest.withCores(fastest.cores() * leadIn.fastestKeeps());
    machines.set(machines.indexOf(fastest), slowed);

    var due =
        new CompletableFuture<Void>()
            .completeOnTimeout(null, leadIn.cutAfterSeconds(), TimeUnit.SECONDS);
    var cut = due.thenRun(() -> slowed.setQuota(slowed.cores()));
    try {
      runJob(run, run.jobSettings(null));
    } finally {
      due.complete(null);
      Waiting.join(cut);
    }
    // The quotas stay, so that the scheduler sees no change between the two jobs.
    return client.validate(run.trial());
  }

  private void runJob(Pending run, Map<String, String> settings) throws IOException {
    client.run(run.trial(), settings, Math.round(LIMIT_MINUTES * Math.max(1, run.trial().scale())));
  }

  private void restartYarn(Setup setup, List<Machine> taking) throws IOException {
    Waiting.forAll(workers, Machine::stopYarn);
    var settings = new HashMap<>(setup.yarn());
    settings.put("yarn.resourcemanager.scheduler.class", setup.scheduler());
    settings.put(
        "yarn.nodemanager.aux-services",
        setup.agent() ? "mapreduce_shuffle,frugal" : "mapreduce_shuffle");
    if (setup.board() != null) {
      Waiting.forAll(workers, worker -> worker.emulate(setup.board()));
      settings.put("yarn.nodemanager.frugal.root", "/run/board");
      settings.put("yarn.nodemanager.frugal.profile", setup.board().name());
      settings.put("yarn.nodemanager.frugal.pace", "true");
    }
    master.startYarn(settings);
    Waiting.forAll(
        taking,
        worker ->
            worker.startYarn(
                sized(settings, setup.offerMb() == null ? worker.offerMb() : setup.offerMb())));
    Waiting.until(
        "YARN to start",
        () -> {
          master.requireYarn();
          taking.forEach(Machine::requireYarn);
          return client.hasNodeManagers(taking.size());
        });
    Waiting.until("the daemons to go quiet", this::quiet);
  }

  private static Map<String, String> sized(Map<String, String> settings, int offerMb) {
    if (offerMb == 0) {
      return settings;
    }
    var sized = new HashMap<>(settings);
    sized.putIfAbsent("yarn.nodemanager.resource.memory-mb", "" + offerMb);
    sized.putIfAbsent(
        "yarn.nodemanager.resource.cpu-vcores", "" + Math.max(1, offerMb / CONTAINER_MB));
    return sized;
  }

  private boolean quiet() {
    long start = System.nanoTime();
    List<Double> before = cpuSeconds();
    Waiting.pause();
    List<Double> after = cpuSeconds();
    double allowed = QUIET * (System.nanoTime() - start) / 1e9;
    return IntStream.range(0, workers.size()).allMatch(i -> after.get(i) - before.get(i) < allowed);
  }

  private List<Double> cpuSeconds() {
    return Waiting.fromAll(workers, Machine::cpuSeconds);
  }

  private JsonNode nodes() throws IOException {
    try {
      return Json.MAPPER.readTree(master.exec("frugal", "nodes", "--json").output());
    } catch (BenchException e) {
      // Nodes can join some seconds before the ResourceManager calls itself active.
      if (e.getMessage().contains("is not active")) {
        return Json.MAPPER.createObjectNode();
      }
      throw e;
    }
  }

  /** Whether the output of {@code frugal nodes --json} gives each of these workers its quota. */
  static boolean showsQuotas(JsonNode nodes, List<Machine> workers) {
    var quotas = new HashMap<String, Double>();
    for (JsonNode node : nodes.findParents("hardware")) {
      String host = node.path("name").asText().replaceFirst(":\\d+$", "");
      quotas.put(host, node.at("/hardware/cpu_quota").asDouble());
    }
    return workers.stream()
        .allMatch(
            worker -> Math.abs(quotas.getOrDefault(worker.name(), 0.0) - worker.cores()) < 0.005);
  }

  /** Where all are equal, none is the slowest. */
  static List<Machine> withoutSlowest(List<Machine> workers) {
    double least = workers.stream().mapToDouble(Machine::cores).min().orElseThrow();
    List<Machine> faster = workers.stream().filter(worker -> worker.cores() > least).toList();
    return faster.isEmpty() ? workers : faster;
  }

  /** Leaves the last run's daemons up, so that what they learned can be looked at. */
  @Override
  public void close() throws IOException {
    process.close();
    Waiting.forAll(workers, worker -> worker.throttle(null));
  }
}
