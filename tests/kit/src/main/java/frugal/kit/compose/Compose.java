package frugal.kit.compose;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Command;
import frugal.kit.KitException;
import frugal.kit.results.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One of the compose files in docker/, seen from a container of the same engine. */
final class Compose {
  private final Command compose;

  Compose(String cluster) {
    String folder = System.getProperty("frugal.docker");
    if (folder == null) {
      throw new KitException.Usage(
          "The benchmark must be on a compose cluster's network: `docker compose run --build --rm"
              + " bench` takes the same arguments. Here, --cluster is local, replay or own.");
    }
    Path file = Path.of(folder, cluster.equals("five") ? "compose.yaml" : cluster + ".yaml");
    if (!Files.exists(file)) {
      throw new KitException.Usage(
          "There is no cluster '%s': %s is missing.".formatted(cluster, file));
    }
    compose = Command.of("docker", "compose", "--file", file.toString());
  }

  /** Starts whatever is not running, and joins its network. */
  void up() {
    stopOtherClusters();
    System.out.println(compose.with("run", "--rm", "--no-TTY", "check").output());
    compose.with("up", "--detach").output();
    // On one network only, this container's name is an address that executors can call back.
    String self = System.getenv("HOSTNAME");
    networks(self).forEach(it -> Command.of("docker", "network", "disconnect", it, self).output());
    networks(container("master"))
        .forEach(it -> Command.of("docker", "network", "connect", it, self).output());
  }

  /** They would hold the ResourceManager's port, and take CPU time. */
  private void stopOtherClusters() {
    String own = compose.with("ps", "--quiet").output();
    Command.of("docker", "ps", "--quiet", "--filter", "label=frugal.machine")
        .output()
        .lines()
        .filter(machine -> !own.contains(machine))
        .forEach(machine -> Command.of("docker", "stop", machine).output());
  }

  private static List<String> networks(String container) {
    String names = "{{range $name, $_ := .NetworkSettings.Networks}}{{println $name}}{{end}}";
    return Command.of("docker", "inspect", "--format", names, container).output().lines().toList();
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
      int offerMb = services.get(name).at("/environment/OFFER_MB").asInt();
      workers.add(
          new Machine(name, container(name), services.get(name).get("cpus").asDouble(), offerMb));
    }
    return workers;
  }

  private String container(String service) {
    return compose.with("ps", "--quiet", service).output();
  }
}
