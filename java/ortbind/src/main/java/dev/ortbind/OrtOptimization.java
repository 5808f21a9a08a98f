package dev.ortbind;

/** How far ONNX Runtime rewrites a model's graph when it loads it. */
public enum OrtOptimization {
  /** Not at all. */
  NONE,
  /** Folds constants and drops redundant nodes. */
  BASIC,
  /** Also fuses nodes. */
  EXTENDED,
  /** Also changes layouts to suit this machine: the default. */
  ALL
}
