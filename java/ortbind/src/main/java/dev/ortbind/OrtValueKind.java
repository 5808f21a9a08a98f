package dev.ortbind;

import dev.ortbind.internal.Abi;

/** What a model's input or output is. */
public enum OrtValueKind {
  /** An {@link OrtDeviceTensor}. */
  TENSOR,
  /** An {@link OrtSequence}. */
  SEQUENCE,
  /** An {@link OrtMap}. */
  MAP,
  /** An {@link OrtOptional}. */
  OPTIONAL,
  /** A sparse or opaque value, which cannot be bound. */
  UNSUPPORTED;

  static OrtValueKind of(int number) {
    return switch (number) {
      case Abi.KIND_TENSOR -> TENSOR;
      case Abi.KIND_SEQUENCE -> SEQUENCE;
      case Abi.KIND_MAP -> MAP;
      case Abi.KIND_OPTIONAL -> OPTIONAL;
      default -> UNSUPPORTED;
    };
  }
}
