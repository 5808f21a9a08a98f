package dev.ortbind;

import dev.ortbind.internal.Texts;
import java.util.Map;

/**
 * A summary of many measurements, such as waiting times. All is 0 until there is one.
 *
 * <p>A percentile is never too low, and at most a sixteenth too high.
 *
 * @param count how many there were
 * @param sum their total
 * @param p50 the median
 * @param p90 the 90th percentile
 * @param p99 the 99th percentile
 * @param max the largest
 */
public record OrtDistribution(long count, long sum, long p50, long p90, long p99, long max) {
  /** Returns the mean, or 0 if there were none. */
  public double mean() {
    return count == 0 ? 0 : (double) sum / count;
  }

  static OrtDistribution of(Map<String, String> pairs, String name) {
    return new OrtDistribution(
        Texts.number(pairs, name + "_count"),
        Texts.number(pairs, name + "_sum"),
        Texts.number(pairs, name + "_p50"),
        Texts.number(pairs, name + "_p90"),
        Texts.number(pairs, name + "_p99"),
        Texts.number(pairs, name + "_max"));
  }
}
