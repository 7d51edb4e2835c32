package frugal.yarn.web;

import java.util.HashMap;
import java.util.Map;

/** Counts each address's calls within one second of the clock. */
public final class CallLimit {
  public static final int MOST_A_SECOND = 200;

  private final Map<String, Integer> calls = new HashMap<>();
  private long second;

  public synchronized boolean admits(String address, long nowMs) {
    if (nowMs / 1000 != second) {
      second = nowMs / 1000;
      calls.clear();
    }
    return calls.merge(address, 1, Integer::sum) <= MOST_A_SECOND;
  }
}
