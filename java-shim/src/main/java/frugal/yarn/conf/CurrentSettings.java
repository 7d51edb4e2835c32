package frugal.yarn.conf;

import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The settings in force. They are read without a lock, and replaced under the scheduler's. */
public final class CurrentSettings {
  private static final Logger LOG = LoggerFactory.getLogger(CurrentSettings.class);

  private final Consumer<Settings> listener;
  private volatile Settings settings;

  /** The listener hears of the first settings too. */
  public CurrentSettings(Settings first, Consumer<Settings> listener) {
    this.listener = listener;
    replace(first);
  }

  public Settings get() {
    return settings;
  }

  /** Logs each notice that is new. */
  public void replace(Settings next) {
    for (Settings.Notice notice : next.notices) {
      if (settings != null
          && settings.notices.stream().anyMatch(it -> it.text.equals(notice.text))) {
        continue;
      }
      if (notice.isWarning) {
        LOG.warn("{}", notice.text);
      } else {
        LOG.info("{}", notice.text);
      }
    }
    settings = next;
    listener.accept(next);
  }
}
