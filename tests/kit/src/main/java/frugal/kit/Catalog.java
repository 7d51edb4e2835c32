package frugal.bench;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import frugal.bench.results.BenchException;
import frugal.bench.results.Json;
import frugal.bench.results.Run;
import frugal.bench.results.Setup;
import frugal.bench.results.Standings;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The set-ups and plans of docker/setups.yaml. */
final class Catalog {
  private record Document(
      Map<String, ObjectNode> boards,
      Map<String, ObjectNode> setups,
      Map<String, Map<String, String>> bestNative,
      Map<String, List<Step>> plans) {}

  private final Document document;
  private final Map<String, Setup> setups = new LinkedHashMap<>();

  private Catalog(Document document) throws IOException {
    this.document = document;
    var resolved = new LinkedHashMap<String, ObjectNode>();
    for (var entry : document.setups().entrySet()) {
      ObjectNode own = entry.getValue().put("name", entry.getKey());
      JsonNode like = own.remove("like");
      if (own.has("board")) {
        String board = own.get("board").asText();
        own.set("board", find("board", board, document.boards()).put("name", board));
      }
      ObjectNode whole =
          like == null
              ? own
              : Json.MAPPER
                  .readerForUpdating(
                      find("earlier set-up", like.asText(), resolved)
                          .deepCopy()
                          .<ObjectNode>without(own.has("board") ? "board" : ""))
                  .readValue(own);
      if (!whole.hasNonNull("scheduler")) {
        throw new BenchException("The set-up '%s' names no scheduler.".formatted(entry.getKey()));
      }
      resolved.put(entry.getKey(), whole);
      setups.put(entry.getKey(), Json.MAPPER.treeToValue(whole, Setup.class));
    }
  }

  static Catalog read(Path file) throws IOException {
    var yaml = new YAMLMapper().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
    try {
      return new Catalog(Json.MAPPER.treeToValue(yaml.readTree(file.toFile()), Document.class));
    } catch (JacksonException e) {
      throw new BenchException(file + ": " + e.getMessage(), e);
    }
  }

  List<Step> plan(String name) {
    return find("plan", name, document.plans());
  }

  /** The set-ups that some names stand for. Which is best native depends on the runs so far. */
  List<Setup> select(List<String> names, Trial trial, List<Run> saved) {
    if (trial.cluster().equals(OwnCluster.NAME)) {
      return List.of(Setup.asConfigured());
    }
    var selected = new ArrayList<Setup>();
    for (String name : names) {
      switch (name) {
        case "candidates" ->
            setups.values().stream().filter(Setup::candidate).forEach(selected::add);
        case "best-native" -> selected.add(find("set-up", bestNative(trial, saved), setups));
        default -> selected.add(find("set-up", name, setups));
      }
    }
    return selected.stream().distinct().toList();
  }

  private String bestNative(Trial trial, List<Run> saved) {
    return Standings.of(trial, saved)
        .bestNative()
        .map(best -> best.setup().name())
        .orElseGet(
            () ->
                find(
                    "best native for",
                    trial.job(),
                    find("best native for", trial.cluster(), document.bestNative())));
  }

  static <T> T find(String kind, String name, Map<String, T> known) {
    T found = known.get(name);
    if (found == null) {
      throw new BenchException(
          "There is no %s '%s'. Choose from: %s."
              .formatted(kind, name, String.join(", ", known.keySet())));
    }
    return found;
  }
}
