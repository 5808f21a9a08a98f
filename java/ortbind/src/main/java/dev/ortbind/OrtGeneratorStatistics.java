package dev.ortbind;

import dev.ortbind.internal.Texts;
import java.util.Map;

/** A snapshot of what an {@link OrtGenerator} has done since it was built. */
public final class OrtGeneratorStatistics {
  // Not a record, whose constructor would have to change with each new figure.
  private final Map<String, String> pairs;

  OrtGeneratorStatistics(Map<String, String> pairs) {
    this.pairs = pairs;
  }

  /** Returns the size of the queue, and how the requests have ended. */
  public OrtRequestCounts requests() {
    return OrtRequestCounts.of(pairs);
  }

  /** Returns the requests that are being prefilled or decoded. */
  public long slotsInUse() {
    return Texts.number(pairs, "slots_in_use");
  }

  /** Returns the tokens in the prompts of the requests that got a slot. */
  public long promptTokens() {
    return Texts.number(pairs, "prompt_tokens");
  }

  /** Returns the prompt tokens that prefix reuse skipped. */
  public long cachedTokens() {
    return Texts.number(pairs, "cached_tokens");
  }

  /** Returns the tokens of all answers, stop tokens included. */
  public long generatedTokens() {
    return Texts.number(pairs, "generated_tokens");
  }

  /** Returns the requests for which prefix reuse skipped any token. */
  public long prefixHits() {
    return Texts.number(pairs, "prefix_hits");
  }

  /** Returns the size of the sequences that are kept for reuse. */
  public long prefixCacheBytes() {
    return Texts.number(pairs, "prefix_cache_bytes");
  }

  /** Returns the decode steps that replayed a CUDA graph. */
  public long graphReplays() {
    return Texts.number(pairs, "graph_replays");
  }

  /** Returns the time spent on steps. */
  public long busyMicros() {
    return Texts.number(pairs, "busy_us");
  }

  /** Returns the generated tokens for each second of steps, prefill included; 0 before any. */
  public double tokensPerSecond() {
    return busyMicros() == 0 ? 0 : generatedTokens() * 1e6 / busyMicros();
  }

  /** Returns the requests in each decode step. */
  public OrtDistribution batchRows() {
    return OrtDistribution.of(pairs, "batch_rows");
  }

  /** Returns the time from submitting each request to its first token. */
  public OrtDistribution firstTokenMicros() {
    return OrtDistribution.of(pairs, "first_token_us");
  }

  /** Returns the time from each token of an answer to the next. */
  public OrtDistribution betweenTokensMicros() {
    return OrtDistribution.of(pairs, "between_tokens_us");
  }

  @Override
  public String toString() {
    return "OrtGeneratorStatistics" + pairs;
  }
}
