package frugal.prefetch;

import java.io.InterruptedIOException;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.FSDataInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fetches chunks in order, on a thread of its own, a bounded way ahead of their one reader.
 *
 * <p>It promises nothing. The chunks are held softly, so the map can have all of its heap, and any
 * failure only ends the fetching. The reader then reads the chunk itself.
 */
final class Fetcher {
  private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);

  private final long[] starts;

  /** The chunk at {@code starts[i]} is in slot {@code i % ring.size()}. */
  private final List<SoftReference<Chunk>> ring;

  /** The index that the reader is at. Slots of earlier ones may be filled again. */
  private int reading;

  /** How many have been fetched. */
  private int fetched;

  private long fetchedBytes;
  private boolean stopped;

  /**
   * Starts nothing yet.
   *
   * @param starts of the chunks to fetch, ascending
   * @param slots the most that are held at once
   */
  Fetcher(long[] starts, int slots) {
    this.starts = starts;
    int used = Math.max(1, Math.min(slots, starts.length));
    ring = new ArrayList<>(Collections.nCopies(used, new SoftReference<>(null)));
  }

  void start(Callable<FSDataInputStream> source) {
    if (starts.length > 0) {
      Thread thread = new Thread(() -> fetch(source), "frugal-prefetch");
      thread.setDaemon(true);
      thread.start();
    }
  }

  private void fetch(Callable<FSDataInputStream> source) {
    try (FSDataInputStream in = source.call()) {
      for (int at = 0; at < starts.length && awaitSlot(at); at++) {
        Chunk spare = held(at);
        Chunk chunk = spare == null ? new Chunk() : spare;
        chunk.fill(in, starts[at]);
        publish(chunk);
      }
    } catch (Exception | OutOfMemoryError e) {
      LOG.warn("Frugal stops prefetching, and the map reads for itself. {}", e.toString());
    } finally {
      stop();
    }
  }

  private synchronized boolean awaitSlot(int at) throws InterruptedException {
    while (!stopped && at >= reading + ring.size()) {
      wait();
    }
    return !stopped;
  }

  private synchronized Chunk held(int at) {
    return ring.get(at % ring.size()).get();
  }

  private synchronized void publish(Chunk chunk) {
    ring.set(fetched % ring.size(), new SoftReference<>(chunk));
    fetched++;
    fetchedBytes += chunk.length;
    notifyAll();
  }

  /** Whether a chunk that is to be fetched has been. */
  synchronized boolean hasFetched(long start) {
    return Arrays.binarySearch(starts, start) < fetched;
  }

  /** Waits for a chunk, which is then good until the next call. Null if it will not come. */
  synchronized Chunk take(long start) throws InterruptedIOException {
    int at = Arrays.binarySearch(starts, start);
    if (at < reading) {
      return null;
    }
    reading = at;
    notifyAll();
    try {
      while (!stopped && at >= fetched) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for input");
    }
    return at < fetched ? held(at) : null;
  }

  synchronized long fetchedBytes() {
    return fetchedBytes;
  }

  /** The thread ends after the chunk that it is fetching. */
  synchronized void stop() {
    stopped = true;
    notifyAll();
  }
}
