package frugal.bench;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.bench.results.BenchException;
import frugal.bench.results.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One of the compose files in docker/. */
final class Compose {
  private final Command compose;

  Compose(Path folder, String cluster) {
    Path file = folder.resolve(cluster.equals("five") ? "compose.yaml" : cluster + ".yaml");
    if (!Files.exists(file)) {
      throw new BenchException(
          "There is no cluster '%s'. Choose from: five, equal, thirteen, unsized, own."
              .formatted(cluster));
    }
    compose =
        Stream.of(Command.of("docker", "compose"), Command.of("docker-compose"))
            .filter(command -> command.with("version").succeeds())
            .findFirst()
            .orElseThrow(
                () ->
                    new BenchException(
                        "Neither `docker compose` nor `docker-compose` is installed."))
            .with("--file", file.toString());
  }

  /** Starts whatever is not running, after building the image if there is none. */
  void up() {
    if (!Command.of("docker", "image", "inspect", "frugal-cluster").succeeds()) {
      compose.with("build").show();
    }
    compose.with("run", "--rm", "--no-TTY", "check").show();
    compose.with("up", "--detach").output();
  }

  Machine master() {
    return new Machine("master", container("master"), 0, 0);
  }

  List<Machine> workers() throws IOException {
    JsonNode services =
        Json.MAPPER.readTree(compose.with("config", "--format", "json").output()).get("services");
    var workers = new ArrayList<Machine>();
    for (int i = 1; services.has("worker" + i); i++) {
      String name = "worker" + i;
      JsonNode service = services.get(name);
      workers.add(
          new Machine(
              name,
              container(name),
              service.get("cpus").asDouble(),
              service.at("/environment/OFFER_MB").asInt()));
    }
    return workers;
  }

  private String container(String service) {
    return compose.with("ps", "--quiet", service).output();
  }
}
