package frugal.jni;

import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;

/** Owns the library's reading of the settings. Any number of threads may ask it at a time. */
public final class NativeResolver {
  private final ReadWriteLock lock = new ReentrantReadWriteLock();
  private long handle;

  /** Reads these settings, in place of any before. */
  public void configure(String settings) {
    try {
      replace(Native.openResolver(settings));
    } catch (EngineException e) {
      throw failure(e);
    }
  }

  /** The request and the answer are JSON. */
  public String resolve(String topic, String request) {
    lock.readLock().lock();
    try {
      return Native.resolve(handle, topic, request);
    } catch (EngineException e) {
      throw failure(e);
    } finally {
      lock.readLock().unlock();
    }
  }

  public void close() {
    replace(0);
  }

  private void replace(long next) {
    lock.writeLock().lock();
    try {
      long last = handle;
      handle = next;
      Native.closeResolver(last);
    } catch (EngineException e) {
      throw failure(e);
    } finally {
      lock.writeLock().unlock();
    }
  }

  private static YarnRuntimeException failure(EngineException cause) {
    return new YarnRuntimeException(
        "Frugal cannot apply its settings: " + cause.getMessage(), cause);
  }
}
