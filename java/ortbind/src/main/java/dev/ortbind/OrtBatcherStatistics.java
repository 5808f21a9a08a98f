package dev.ortbind;

import dev.ortbind.internal.Texts;
import java.util.Map;
import java.util.Optional;

/**
 * A snapshot of what an {@link OrtBatcher} has done since it was built, its warm-up left out.
 *
 * <p>A request's tokens are its rows times its length. The length is the extent of the axis that is
 * padded, or else the product of the free dimensions of its first input, other than the rows.
 */
public final class OrtBatcherStatistics {
  // Not a record, whose constructor would have to change with each new figure.
  private final Map<String, String> pairs;

  OrtBatcherStatistics(Map<String, String> pairs) {
    this.pairs = pairs;
  }

  /** Returns the size of the queue, and how the requests have ended. */
  public OrtRequestCounts requests() {
    return OrtRequestCounts.of(pairs);
  }

  /** Returns the rows of each batch. Its count is the number of batches. */
  public OrtDistribution batchRows() {
    return OrtDistribution.of(pairs, "batch_rows");
  }

  /** Returns each request's time from entering the queue until its run began. */
  public OrtDistribution waitingMicros() {
    return OrtDistribution.of(pairs, "waiting_us");
  }

  /** Returns the time to put each batch together, run it and take it apart. */
  public OrtDistribution runningMicros() {
    return OrtDistribution.of(pairs, "running_us");
  }

  /** Returns the tokens that the requests had. */
  public long tokens() {
    return Texts.number(pairs, "tokens");
  }

  /** Returns the tokens that the model ran on, padding included. */
  public long paddedTokens() {
    return Texts.number(pairs, "padded_tokens");
  }

  /** Returns the share of what the model ran on that was padding, from 0 to 1. */
  public double paddingShare() {
    return paddedTokens() == 0 ? 0 : (double) (paddedTokens() - tokens()) / paddedTokens();
  }

  /** Returns the batches whose requests were run again, each alone. */
  public long retriedBatches() {
    return Texts.number(pairs, "retried_batches");
  }

  /** Returns the size of batch that timings say is best; 0 until there are some. */
  public long bestBatchTokens() {
    return Texts.number(pairs, "best_batch_tokens");
  }

  /** Returns why each request runs alone, if it does. */
  public Optional<String> unbatchedBecause() {
    return reason("unbatched_because");
  }

  /** Returns why only equal lengths share a batch although padding was asked for. */
  public Optional<String> unpaddedBecause() {
    return reason("unpadded_because");
  }

  @Override
  public String toString() {
    return "OrtBatcherStatistics" + pairs;
  }

  private Optional<String> reason(String key) {
    return Optional.ofNullable(pairs.get(key)).filter(text -> !text.isEmpty());
  }
}
