package frugal.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A program that soon ends, with its arguments. */
public record Command(List<String> words) {
  public static Command of(String... words) {
    return new Command(List.of(words));
  }

  public Command with(String... more) {
    return with(List.of(more));
  }

  public Command with(List<String> more) {
    return new Command(Stream.concat(words.stream(), more.stream()).toList());
  }

  /** Runs it and returns what it printed. If it fails, what it complained of is in the error. */
  public String output() {
    try {
      Path errors = Files.createTempFile("frugal-", ".err");
      Process process = new ProcessBuilder(words).redirectError(errors.toFile()).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
      int status = process.onExit().join().exitValue();
      String all = output + "\n" + Files.readString(errors);
      Files.delete(errors);
      if (status != 0) {
        throw new KitException("`%s` failed: %s".formatted(String.join(" ", words), all.strip()));
      }
      return output;
    } catch (IOException e) {
      throw new KitException(e.getMessage());
    }
  }

  public boolean succeeds() {
    try {
      output();
      return true;
    } catch (KitException e) {
      return false;
    }
  }
}
