package dev.ortbind.text;

/** What an embedder or a reranker does with a text that has more tokens than the model takes. */
public enum OrtLongText {
  /**
   * Leaves out the tokens past the limit, as sentence-transformers does. The result says how many,
   * the model counts such texts, and a warning is logged for the 1st, the 10th, the 100th and so
   * on.
   */
  TRUNCATE,
  /** Fails that text with {@code INVALID_ARGUMENT}. */
  REFUSE,
  /**
   * Runs it in consecutive parts. An embedding is the mean of theirs, weighted by their tokens; a
   * score is the highest of theirs.
   */
  SPLIT
}
