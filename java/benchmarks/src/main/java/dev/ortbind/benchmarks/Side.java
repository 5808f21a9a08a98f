package dev.ortbind.benchmarks;

/**
 * One way of doing some work, for one thread. A side is made from its {@link Settings} by
 * reflection, and keeps what it opens until the process ends.
 */
interface Side {
  /** The operation that is timed. */
  void step() throws Exception;

  /** What the steps have computed, to be compared with the other sides. */
  float[] result() throws Exception;

  /** Nanoseconds: the 99th percentile of the last step's requests, or NaN if it has no callers. */
  default double slowLatency() {
    return Double.NaN;
  }
}
