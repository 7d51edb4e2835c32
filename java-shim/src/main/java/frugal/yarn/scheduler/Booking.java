package frugal.yarn.scheduler;

import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** A guaranteed container, from its grant until its node has the room back. */
final class Booking {
  /** A loan's allocation tag. Its node keeps it, so it outlasts a restart. */
  static final String LOAN_TAG = "frugal.loan";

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
    return tags().contains(LOAN_TAG);
  }

  Set<String> tags() {
    Set<String> tags = container.getAllocationTags();
    return tags == null ? Collections.emptySet() : tags;
  }

  /** Whether the engine counts it against its application. */
  boolean isOwned() {
    return !ended && !app.isBarred();
  }
}
