package frugal.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.bench.results.BenchException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Another program, with its arguments. */
record Command(List<String> words) {
  static Command of(String... words) {
    return new Command(List.of(words));
  }

  Command with(String... more) {
    return with(List.of(more));
  }

  Command with(List<String> more) {
    return new Command(Stream.concat(words.stream(), more.stream()).toList());
  }

  /** Runs it and returns what it printed. If it fails, what it complained of is in the error. */
  String output() {
    Process process = start(new ProcessBuilder(words));
    var errors =
        CompletableFuture.supplyAsync(
            () -> text(process.getErrorStream()), task -> new Thread(task).start());
    String output = text(process.getInputStream());
    requireSuccess(process, errors.join());
    return output;
  }

  /** Runs it for the user to watch. */
  void show() {
    requireSuccess(start(new ProcessBuilder(words).inheritIO()), "see above.");
  }

  boolean succeeds() {
    try {
      output();
      return true;
    } catch (BenchException e) {
      return false;
    }
  }

  private static Process start(ProcessBuilder builder) {
    try {
      return builder.start();
    } catch (IOException e) {
      throw new BenchException(e.getMessage(), e);
    }
  }

  private void requireSuccess(Process process, String errors) {
    if (process.onExit().join().exitValue() != 0) {
      throw new BenchException(
          "`%s` failed: %s".formatted(String.join(" ", words), errors.strip()));
    }
  }

  private static String text(InputStream stream) {
    try (stream) {
      return new String(stream.readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
