package dev.ortbind.text;

/** What a text is for, which chooses the prompt that an embedder puts before it. */
public enum OrtTextKind {
  /** Gets the model's default prompt. Most models have none. */
  PLAIN,
  /** What is searched for. */
  QUERY,
  /** What is searched in. */
  DOCUMENT
}
