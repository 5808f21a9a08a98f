package dev.ortbind;

import java.util.List;

/**
 * One token of an answer.
 *
 * @param id its number in the model's vocabulary
 * @param logProbability under the model's own distribution, before any temperature, penalty or
 *     filter; NaN without {@link OrtSampling#logProbabilities}
 * @param alternatives the likeliest tokens in its place, the likeliest first
 */
public record OrtToken(long id, float logProbability, List<OrtToken> alternatives) {
  /** Copies the list. */
  public OrtToken {
    alternatives = List.copyOf(alternatives);
  }
}
