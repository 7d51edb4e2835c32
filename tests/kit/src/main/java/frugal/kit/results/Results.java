package frugal.bench.results;

import com.fasterxml.jackson.core.JacksonException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A folder of saved runs. Each is a file of its own, so an interruption loses only the last. */
public record Results(Path folder) {
  /** A folder that an earlier benchmark wrote. */
  public static Results existing(Path folder) {
    if (!Files.isDirectory(folder.resolve("runs"))) {
      throw new BenchException(folder + " holds no benchmark runs.");
    }
    return new Results(folder);
  }

  public boolean has(String id) {
    return Files.exists(file(id));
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
    runs.sort(Comparator.comparing(run -> run.timed().submitted()));
    return runs;
  }

  /** Sets a run aside, so that it leaves the table and the next benchmark takes it again. */
  public void discard(Run run) throws IOException {
    Path aside = Files.createDirectories(folder.resolve("discarded"));
    Files.move(file(run.id()), aside.resolve(run.id() + "-" + run.timed().application() + ".json"));
  }

  public Path log(String name) throws IOException {
    return Files.createDirectories(folder.resolve("logs")).resolve(name);
  }

  private Path file(String id) {
    return folder.resolve("runs").resolve(id + ".json");
  }

  private static Run read(Path file) throws IOException {
    try {
      Run run = Json.MAPPER.readValue(file.toFile(), Run.class);
      if (run == null || run.timed() == null) {
        throw new BenchException(file + " is not a saved run: it has no timed job.");
      }
      return run;
    } catch (JacksonException e) {
      throw new BenchException(file + " is not a saved run: " + e.getOriginalMessage(), e);
    }
  }
}
