package dev.ortbind;

import static dev.ortbind.internal.Texts.number;

import java.util.Map;

/**
 * What an {@link OrtGenerator} has done since it was built.
 *
 * @param requests the queue, and how the requests have ended
 * @param slotsInUse the requests that are being prefilled or decoded now
 * @param promptTokens of the requests that got a slot
 * @param cachedTokens those of them that prefix reuse skipped
 * @param generatedTokens stop tokens included
 * @param prefixHits the requests that skipped any token
 * @param prefixCacheBytes what the sequences that are kept for reuse take now
 * @param graphReplays the decode steps that replayed a CUDA graph
 * @param busyMicros the time spent on steps
 * @param batchRows the requests in each decode step
 * @param firstTokenMicros from submitting a request to its first token
 * @param betweenTokensMicros from each token of an answer to the next
 */
public record OrtGeneratorStatistics(
    OrtRequestCounts requests,
    long slotsInUse,
    long promptTokens,
    long cachedTokens,
    long generatedTokens,
    long prefixHits,
    long prefixCacheBytes,
    long graphReplays,
    long busyMicros,
    OrtDistribution batchRows,
    OrtDistribution firstTokenMicros,
    OrtDistribution betweenTokensMicros) {

  /** Returns the generated tokens for each second of steps, prefill included; 0 before any. */
  public double tokensPerSecond() {
    return busyMicros == 0 ? 0 : generatedTokens * 1e6 / busyMicros;
  }

  static OrtGeneratorStatistics of(Map<String, String> pairs) {
    return new OrtGeneratorStatistics(
        OrtRequestCounts.of(pairs),
        number(pairs, "slots_in_use"),
        number(pairs, "prompt_tokens"),
        number(pairs, "cached_tokens"),
        number(pairs, "generated_tokens"),
        number(pairs, "prefix_hits"),
        number(pairs, "prefix_cache_bytes"),
        number(pairs, "graph_replays"),
        number(pairs, "busy_us"),
        OrtDistribution.of(pairs, "batch_rows"),
        OrtDistribution.of(pairs, "first_token_us"),
        OrtDistribution.of(pairs, "between_tokens_us"));
  }
}
