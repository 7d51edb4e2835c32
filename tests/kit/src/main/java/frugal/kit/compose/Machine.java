package frugal.bench;

import frugal.bench.results.Board;
import java.nio.file.Path;
import java.util.List;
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

  /** Replaces files in one of its folders with those of a local one. */
  void receive(Path folder, String destination) {
    Command.of("docker", "cp", folder + "/.", container + ":" + destination).output();
  }

  void startYarn(Map<String, String> settings) {
    List<String> options = settings.entrySet().stream().map(setting -> "-D" + setting).toList();
    exec("machine", "start-yarn").with(options).output();
  }

  /** Fails with the end of its YARN daemon's log, if that daemon has died. */
  void requireYarn() {
    exec("machine", "require-yarn").output();
  }

  void stopYarn() {
    exec("machine", "stop-yarn").output();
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

  /** Makes it as slow as its board, but for a link of so many Mbit/s if that is not null. */
  void throttle(Integer linkMbit) {
    Command env = linkMbit == null ? exec("env") : exec("env", "LINK_MBIT=" + linkMbit);
    System.out.print(env.with("machine", "shape").output().indent(2));
    setQuota(cores);
  }

  /** Docker cannot take a quota away, but one of every core does as well. */
  void unthrottle(int allCores) {
    setQuota(allCores);
    exec("machine", "unshape").output();
  }

  /** Gives it a cpufreq policy with the board's range, for an {@link Emulator} to follow. */
  void emulate(Board board) {
    exec("machine", "board", "" + board.lowest().mhz(), "" + board.highest().mhz()).output();
  }

  void setQuota(double quota) {
    Command.of("docker", "update", "--cpus", String.format(Locale.ROOT, "%.4f", quota), container)
        .output();
  }

  double cpuSeconds() {
    return Long.parseLong(exec("machine", "cpu").output()) / 1e6;
  }
}
