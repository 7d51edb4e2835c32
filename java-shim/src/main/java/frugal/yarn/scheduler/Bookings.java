package frugal.yarn.scheduler;

import frugal.yarn.queue.Queues;
import java.util.Collection;

/** Tells the engine of running containers that it did not grant as they are. */
final class Bookings {
  private final Queues queues;
  private final Events events;

  /** The engine numbers its grants upwards, so containers that it is told of count downwards. */
  private long lastNumber;

  Bookings(Queues queues, Events events) {
    this.queues = queues;
    this.events = events;
  }

  /** For a container that was recovered or resized. */
  void add(FrugalNode node, Booking booking) {
    node.bookings.put(booking.container.getContainerId(), booking);
    describe(node, booking);
    queues.usageChanged(booking.app.queue);
  }

  void describe(Collection<FrugalNode> nodes) {
    for (FrugalNode node : nodes) {
      node.bookings.values().forEach(booking -> describe(node, booking));
    }
  }

  private void describe(FrugalNode node, Booking booking) {
    booking.number = --lastNumber;
    events.containerRecovered(node, booking);
  }
}
