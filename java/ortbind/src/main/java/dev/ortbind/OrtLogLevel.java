package dev.ortbind;

/** The least severe messages that ONNX Runtime writes to standard error. */
public enum OrtLogLevel {
  /** Everything, including where each node was placed. */
  VERBOSE,
  /** Progress. */
  INFO,
  /** Warnings. */
  WARNING,
  /** Errors, which are also thrown. */
  ERROR,
  /** Next to nothing: the default. */
  FATAL
}
