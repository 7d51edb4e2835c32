package frugal.kit.compose;

import frugal.kit.Command;
import frugal.kit.results.Board;
import java.util.Locale;
import java.util.Map;

/**
 * A container of the compose cluster, driven through docker/image/bin/machine.
 *
 * @param cores its CPU quota
 * @param offerMb the memory that it has for YARN's containers; 0 if none is set
 */
record Machine(String name, String container, double cores, int offerMb) {
  Machine withCores(double quota) {
    return new Machine(name, container, quota, offerMb);
  }

  Command exec(String... words) {
    return Command.of("docker", "exec", "--interactive", container).with(words);
  }

  String machine(String... words) {
    return exec("machine").with(words).output();
  }

  /** Gives it the benchmark's own build. That takes a second; a new image would restart HDFS. */
  void receiveFrugal() {
    Command.of("docker", "cp", "/opt/frugal/.", container + ":/opt/frugal").output();
  }

  void copyOut(String folder, String destination) {
    Command.of("docker", "cp", container + ":" + folder + "/.", destination).output();
  }

  void startYarn(Map<String, String> settings) {
    exec("machine", "start-yarn")
        .with(settings.entrySet().stream().map(it -> "-D" + it).toList())
        .output();
  }

  /** Whether no container runs, and its agent has built an archive from every list of classes. */
  boolean hasArchivedAll() {
    String script =
        "! pgrep -f '[M]RAppMaster|[Y]arnChild' && cd /data/yarn"
            + " && [ -z \"$(find logs -name frugal-classes.list -mmin -0.1)\" ]"
            + " && ! ls -t local/frugal | grep -E -m1 'classes$|jsa$' | grep classes";
    return exec("sh", "-c", script).succeeds();
  }

  /** The lines with some text in the logs of an application's containers. */
  String logged(String application, String text) {
    String script = "grep -rhsF \"$1\" \"/data/yarn/logs/$2\" || true";
    return exec("sh", "-c", script, "sh", text, application).output();
  }

  /** Makes it as slow as its board, but for a link of so many Mbit/s if that is not 0. */
  void throttle(int linkMbit) {
    Command env = linkMbit == 0 ? exec("env") : exec("env", "LINK_MBIT=" + linkMbit);
    System.out.print(env.with("machine", "shape").output().indent(2));
    setQuota(cores);
  }

  /** Docker cannot take a quota away, but one of every core does as well. */
  void unthrottle(int allCores) {
    setQuota(allCores);
    machine("unshape");
  }

  /** Gives it a cpufreq policy with the board's range, for an {@link Emulator} to follow. */
  void emulate(Board board) {
    machine("board", "" + board.lowest().mhz(), "" + board.highest().mhz());
  }

  void setQuota(double quota) {
    Command.of("docker", "update", "--cpus", String.format(Locale.ROOT, "%.4f", quota), container)
        .output();
  }
}
