package dev.ortbind;

/** Why an answer of an {@link OrtGenerator} ended. Later versions may add some. */
public enum OrtFinishReason {
  /** The model chose one of {@link OrtSampling#stopTokens}. */
  STOP_TOKEN,
  /** The model completed an {@link OrtSampling#stopSequence}. */
  STOP_SEQUENCE,
  /** It reached {@link OrtSampling#maxNewTokens}. */
  MAX_NEW_TOKENS,
  /** The prompt and the answer together reached {@link OrtGenerator#maxTokens}. */
  MAX_TOKENS,
  /** It was cancelled or closed, or its generator was closed. */
  CANCELLED,
  /** Its time-out passed. */
  TIMED_OUT,
  /** Anything else went wrong; {@link OrtGeneration#await} throws the cause. */
  FAILED
}
