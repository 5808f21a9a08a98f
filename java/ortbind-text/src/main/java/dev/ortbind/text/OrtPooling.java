package dev.ortbind.text;

/** How the vectors of a text's tokens become one. */
public enum OrtPooling {
  /** Their mean. */
  MEAN,
  /** That of the first token, often called CLS. */
  FIRST,
  /** That of the last token. */
  LAST
}
