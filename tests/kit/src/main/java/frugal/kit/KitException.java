package frugal.kit;

import java.util.Map;
import java.util.TreeMap;

/** A failure whose message tells the user all that is known. */
public class KitException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The command line asked for what cannot be. */
  public static final class Usage extends KitException {
    private static final long serialVersionUID = 1;

    public Usage(String message) {
      super(message);
    }
  }

  public KitException(String message) {
    super(message);
  }

  /** The value that has this name, or a refusal that lists the names. */
  public static <T> T find(String kind, String name, Map<String, T> known) {
    if (!known.containsKey(name)) {
      String names = String.join(", ", new TreeMap<>(known).keySet());
      throw new Usage("There is no %s '%s'. Choose from: %s.".formatted(kind, name, names));
    }
    return known.get(name);
  }
}
