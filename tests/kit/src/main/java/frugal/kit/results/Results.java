package frugal.kit.results;

import com.fasterxml.jackson.core.JacksonException;
import frugal.kit.KitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A folder of saved runs. Each is a file of its own, so an interruption loses only the last. */
public record Results(Path folder) {
  /** A folder that an earlier benchmark wrote. */
  public static Results existing(Path folder) {
    if (!Files.isDirectory(folder.resolve("runs"))) {
      throw new KitException(folder + " holds no benchmark runs.");
    }
    return new Results(folder);
  }

  public boolean has(String id) {
    return Files.exists(file(id));
  }

  public Run run(String id) throws IOException {
    return read(file(id));
  }

  public void save(Run run) throws IOException {
    Path partial = Files.createDirectories(folder.resolve("runs")).resolve("partial");
    Json.MAPPER.writerWithDefaultPrettyPrinter().writeValue(partial.toFile(), run);
    Files.move(partial, file(run.id()), StandardCopyOption.ATOMIC_MOVE);
  }

  /** Every run, oldest first. */
  public List<Run> runs() throws IOException {
    var runs = new ArrayList<Run>();
    if (Files.isDirectory(folder.resolve("runs"))) {
      try (var files = Files.newDirectoryStream(folder.resolve("runs"), "*.json")) {
        for (Path file : files) {
          runs.add(read(file));
        }
      }
    }
    runs.sort(Comparator.comparing(Run::taken));
    return runs;
  }

  /** Sets a run aside, so that it leaves the table and the next benchmark takes it again. */
  public void discard(Run run) throws IOException {
    Path aside = Files.createDirectories(folder.resolve("discarded"));
    Files.move(
        file(run.id()), aside.resolve(run.id() + "-" + run.taken().replace(":", "") + ".json"));
  }

  /** The set-up that a search found for a trial, if it has ended. */
  public Optional<String> winner(Trial trial, String search) throws IOException {
    Path file = folder.resolve("found").resolve(trial.id() + "-" + search);
    return Files.exists(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
  }

  public void saveWinner(Trial trial, String search, String setup) throws IOException {
    Path found = Files.createDirectories(folder.resolve("found"));
    Files.writeString(found.resolve(trial.id() + "-" + search), setup + "\n");
  }

  private Path file(String id) {
    return folder.resolve("runs").resolve(id + ".json");
  }

  private static Run read(Path file) throws IOException {
    try {
      Run run = Json.MAPPER.readValue(file.toFile(), Run.class);
      if (run == null || run.figures() == null) {
        throw new KitException(file + " is not a saved run: it has no figures.");
      }
      return run;
    } catch (JacksonException e) {
      throw new KitException(file + " is not a saved run: " + e.getOriginalMessage());
    }
  }
}
