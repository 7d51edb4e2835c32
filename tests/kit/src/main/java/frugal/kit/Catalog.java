package frugal.kit;

import static frugal.kit.KitException.find;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import frugal.kit.results.Json;
import frugal.kit.results.Results;
import frugal.kit.results.Setup;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The one list of set-ups, searches and plans: setups.yaml, which describes each part. */
record Catalog(
    Map<String, ObjectNode> boards,
    Map<String, ObjectNode> setups,
    Map<String, ObjectNode> knobs,
    Map<String, Map<String, List<List<String>>>> searches,
    Map<String, Map<String, String>> found,
    Map<String, List<Step>> plans) {

  static Catalog parse(String text) throws IOException {
    var yaml = new YAMLMapper().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
    return Json.MAPPER.treeToValue(yaml.readTree(text.getBytes(UTF_8)), Catalog.class);
  }

  static Catalog shipped() throws IOException {
    return parse(Resources.text("setups.yaml"));
  }

  /**
   * A name with its knobs, each once, and with a search's name replaced by its winner: the one in
   * the results folder, or else the one on record here.
   */
  String spell(String name, Trial trial, Results results) throws IOException {
    List<String> parts = List.of(name.split(":", -1));
    String base = parts.get(0);
    if (found != null && found.containsKey(base)) {
      Map<String, String> known = found.get(base);
      String usual = known.getOrDefault(trial.cluster(), known.get("any"));
      String winner =
          results
              .winner(trial, base)
              .orElse(known.getOrDefault(trial.cluster() + " " + trial.job(), usual));
      return spell(winner + name.substring(base.length()), trial, results);
    }
    var turned = new LinkedHashMap<String, String>();
    parts.stream().skip(1).forEach(knob -> turned.put(knob.split("=", 2)[0], ":" + knob));
    return base + String.join("", turned.values());
  }

  /** The set-up with a name such as {@code capacity:delay=1:without-slowest}. */
  Setup setup(String name) throws IOException {
    List<String> parts = List.of(name.split(":", -1));
    ObjectNode whole = inherited(parts.get(0)).put("name", name);
    for (String part : parts.subList(1, parts.size())) {
      String[] knob = part.split("=", 2);
      String template = find("knob", knob[0], knobs).toString();
      if (!part.matches(template.contains("$") ? "[^=]+=[\\w.%+-]+" : "[^=]+")) {
        throw new KitException.Usage("'%s' does not suit that knob: %s".formatted(part, template));
      }
      merge(whole, template.replace("$", knob[knob.length - 1].replace('+', ',')));
    }
    if (whole.has("board")) {
      String board = whole.get("board").asText();
      whole.set("board", find("board", board, boards).deepCopy().put("name", board));
    }
    try {
      return Json.MAPPER.treeToValue(whole, Setup.class);
    } catch (JacksonException e) {
      throw new KitException.Usage(name + ": " + e.getOriginalMessage());
    }
  }

  private ObjectNode inherited(String name) throws IOException {
    ObjectNode own = find("set-up", name, setups).deepCopy();
    JsonNode like = own.remove("like");
    return like == null ? own : merge(inherited(like.asText()), own.toString());
  }

  /** Maps are merged, lists are added to, and other values are replaced. */
  private static ObjectNode merge(ObjectNode into, String json) throws IOException {
    return Json.MAPPER.readerForUpdating(into).readValue(json);
  }
}
