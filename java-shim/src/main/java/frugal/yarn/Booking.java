package frugal.yarn;

import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** A guaranteed container, from its grant until its node has the room back. */
final class Booking {
  /** A loan's allocation tags. Its node keeps them, so they outlast a restart. */
  static final Set<String> LOAN_TAGS = Collections.singleton("frugal.loan");

  final RMContainer container;
  final FrugalApp app;
  final boolean master;

  /** The engine's name for it. A rebuild gives it a new one. */
  long number;

  boolean ended;

  Booking(long number, RMContainer container, FrugalApp app, boolean master) {
    this.number = number;
    this.container = container;
    this.app = app;
    this.master = master;
  }

  boolean isLoan() {
    return LOAN_TAGS.equals(container.getAllocationTags());
  }

  /** Whether the engine counts it against its application. */
  boolean isOwned() {
    return !ended && !app.isBarred();
  }
}
