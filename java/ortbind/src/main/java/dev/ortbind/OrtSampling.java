package dev.ortbind;

import static java.util.stream.Collectors.joining;

import dev.ortbind.internal.Options;
import java.util.Arrays;

/**
 * How one request of an {@link OrtGenerator} chooses its tokens, and when it stops. It is greedy by
 * default. {@code submit} checks the values and copies them.
 *
 * <p>The steps come in this order: bias, allowed tokens, penalties, temperature, top-k, top-p and
 * min-p.
 */
public final class OrtSampling {
  final Options options;

  /** Starts from the defaults. */
  public OrtSampling() {
    options = new Options();
  }

  /** Starts as a copy. */
  public OrtSampling(OrtSampling other) {
    options = other.options.copy();
  }

  /** Limits the answer, which otherwise goes on until {@link OrtGenerator#maxTokens}. */
  public OrtSampling maxNewTokens(int count) {
    return set("max_new_tokens", count);
  }

  /** Divides the logits. 0 is greedy, and the default; with top-k, top-p or min-p that is 1. */
  public OrtSampling temperature(double temperature) {
    return set("temperature", temperature);
  }

  /** Draws from only this many of the likeliest tokens. 0 is no limit. */
  public OrtSampling topK(int count) {
    return set("top_k", count);
  }

  /** Draws from the fewest likeliest tokens whose probabilities add up to this. */
  public OrtSampling topP(double probability) {
    return set("top_p", probability);
  }

  /** Draws only from tokens that have at least this share of the likeliest one's probability. */
  public OrtSampling minP(double share) {
    return set("min_p", share);
  }

  /**
   * For tokens in the prompt or the answer, divides a positive logit and multiplies a negative one.
   * 1 does nothing.
   */
  public OrtSampling repetitionPenalty(double penalty) {
    return set("repetition_penalty", penalty);
  }

  /** Subtracts this from the logit of each token that is in the answer. */
  public OrtSampling presencePenalty(double penalty) {
    return set("presence_penalty", penalty);
  }

  /** Subtracts this from a token's logit for each time that it is in the answer. */
  public OrtSampling frequencyPenalty(double penalty) {
    return set("frequency_penalty", penalty);
  }

  /** Makes the draws repeatable, whatever other requests there are. */
  public OrtSampling seed(long seed) {
    return set("seed", seed);
  }

  /** Adds to one token's logit. Negative infinity bans the token. */
  public OrtSampling logitBias(long token, double bias) {
    return set("logit_bias." + token, bias);
  }

  /** Chooses only among these. */
  public OrtSampling allowedTokens(long... ids) {
    return set("allowed_tokens", list(ids));
  }

  /**
   * Ends the answer before any of these. There are none by default, since a model's file does not
   * name its end token.
   */
  public OrtSampling stopTokens(long... ids) {
    return set("stop_tokens", list(ids));
  }

  /**
   * Adds a sequence before which the answer ends. Tokens that may be its start are held back until
   * that is settled.
   */
  public OrtSampling stopSequence(long... ids) {
    options.add("stop_sequence", list(ids));
    return this;
  }

  /** Reports each token's log-probability, and from 0 to 64 alternatives with theirs. */
  public OrtSampling logProbabilities(int alternatives) {
    return set("log_probabilities", alternatives);
  }

  /**
   * Reuses only the prefixes of requests with the same key, which is empty by default. Give each
   * user their own if the time to the first token must not show what others have asked.
   */
  public OrtSampling prefixKey(String key) {
    return set("prefix_key", key);
  }

  private OrtSampling set(String key, Object value) {
    options.set(key, value);
    return this;
  }

  private static String list(long[] ids) {
    return Arrays.stream(ids).mapToObj(Long::toString).collect(joining(","));
  }
}
