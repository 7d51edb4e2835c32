package frugal.kit.compose;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.kit.results.Board;
import frugal.kit.results.Execution;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Turns one worker's frequency ceiling into its CPU quota, and meters it by its {@link Board}. */
final class Emulator {
  private record Sample(double seconds, double cpuSeconds, Board.Step ceiling) {}

  private final Machine worker;
  private final Board board;
  private final Process watch;
  private final CompletableFuture<Void> following;
  private final List<Sample> samples = new ArrayList<>();

  Emulator(Machine worker, Board board) throws IOException {
    this.worker = worker;
    this.board = board;
    watch = new ProcessBuilder(worker.exec("machine", "watch").words()).start();
    following = CompletableFuture.runAsync(this::follow, task -> new Thread(task).start());
  }

  private void follow() {
    watch.inputReader(UTF_8).lines().map(line -> line.split(" ", -1)).forEach(this::take);
  }

  private void take(String[] words) {
    Board.Step ceiling = board.at(Integer.parseInt(words[2]) / 1000);
    Board.Step before =
        samples.isEmpty() ? board.highest() : samples.get(samples.size() - 1).ceiling;
    if (!ceiling.equals(before)) {
      worker.setQuota(worker.cores() * board.partOfFullSpeed(ceiling));
    }
    samples.add(new Sample(Double.parseDouble(words[0]), Long.parseLong(words[1]) / 1e6, ceiling));
  }

  /** Waits for its last sample, and fails if any was lost. */
  void stop() throws IOException {
    watch.getOutputStream().close();
    following.join();
  }

  /** What it used from a job's submission to its finish. It must have been stopped. */
  double joules(Execution job) {
    double from = Instant.parse(job.submitted()).toEpochMilli() / 1000.0;
    double joules = 0;
    for (int i = 1; i < samples.size(); i++) {
      Sample start = samples.get(i - 1);
      Sample end = samples.get(i);
      double within = Math.min(end.seconds, from + job.seconds()) - Math.max(start.seconds, from);
      double cores = (end.cpuSeconds - start.cpuSeconds) / (end.seconds - start.seconds);
      joules += Math.max(0, within) * board.watts(cores / worker.cores(), start.ceiling);
    }
    return joules;
  }
}
