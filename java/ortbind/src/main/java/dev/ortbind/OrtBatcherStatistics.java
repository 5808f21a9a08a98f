package dev.ortbind;

import dev.ortbind.internal.Texts;
import java.util.Map;
import java.util.Optional;

/**
 * What an {@link OrtBatcher} has done since it was built, its warm-up left out.
 *
 * <p>A request's tokens are its rows times its length. The length is the extent of the axis that is
 * padded, or else the product of the free dimensions of its first input, other than the rows.
 *
 * @param requests the queue, and what has become of the requests
 * @param batchRows the rows of each batch; its count is the number of batches
 * @param waitingMicros for each request, the time from entering the queue until its run began
 * @param runningMicros for each batch, the time to put it together, run it and take it apart
 * @param tokens those that the requests had
 * @param paddedTokens those that the model ran on
 * @param retriedBatches those whose requests were run again, each alone
 * @param bestBatchTokens the size of batch that timings say is best; 0 until there are some
 * @param unbatchedBecause why each request runs alone, if it does
 * @param unpaddedBecause why only equal lengths share a batch although padding was asked for
 */
public record OrtBatcherStatistics(
    OrtRequestCounts requests,
    OrtDistribution batchRows,
    OrtDistribution waitingMicros,
    OrtDistribution runningMicros,
    long tokens,
    long paddedTokens,
    long retriedBatches,
    long bestBatchTokens,
    Optional<String> unbatchedBecause,
    Optional<String> unpaddedBecause) {

  /** Returns the share of what the model ran on that was padding, from 0 to 1. */
  public double paddingShare() {
    return paddedTokens == 0 ? 0 : (double) (paddedTokens - tokens) / paddedTokens;
  }

  static OrtBatcherStatistics of(Map<String, String> pairs) {
    return new OrtBatcherStatistics(
        OrtRequestCounts.of(pairs),
        OrtDistribution.of(pairs, "batch_rows"),
        OrtDistribution.of(pairs, "waiting_us"),
        OrtDistribution.of(pairs, "running_us"),
        Texts.number(pairs, "tokens"),
        Texts.number(pairs, "padded_tokens"),
        Texts.number(pairs, "retried_batches"),
        Texts.number(pairs, "best_batch_tokens"),
        reason(pairs, "unbatched_because"),
        reason(pairs, "unpadded_because"));
  }

  private static Optional<String> reason(Map<String, String> pairs, String key) {
    return Optional.ofNullable(pairs.get(key)).filter(text -> !text.isEmpty());
  }
}
