package dev.ortbind.internal;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;

/** Turns the core's errors into exceptions. */
public final class Errors {
  private Errors() {}

  /**
   * Throws for the result of a raw call, unless it succeeded. If memory ran out, it first frees the
   * handles that were forgotten, so that a later call may succeed.
   */
  public static void check(long error) {
    if (error != 0) {
      throw afterRelief(toException(error));
    }
  }

  /** If the result of a raw call is an error of this code, frees it and returns true. */
  public static boolean discardIf(long error, int code) {
    if (error == 0 || RawError.getCode(error) != code) {
      return false;
    }
    RawError.free(error);
    return true;
  }

  public static OrtBindException invalid(String message) {
    return new OrtBindException(Code.INVALID_ARGUMENT, message);
  }

  /** Frees the error. */
  static RuntimeException toException(long error) {
    try {
      int number = RawError.getCode(error);
      String message = Texts.read(RawError.getMessage(error));
      return number == Abi.CODE_CLOSED
          ? new IllegalStateException(message)
          : new OrtBindException(code(number), message);
    } finally {
      RawError.free(error);
    }
  }

  private static RuntimeException afterRelief(RuntimeException failure) {
    if (failure instanceof OrtBindException known && known.code() == Code.OUT_OF_MEMORY) {
      MemoryPressure.relieve();
    }
    return failure;
  }

  private static Code code(int number) {
    return switch (number) {
      case Abi.CODE_INVALID_ARGUMENT -> Code.INVALID_ARGUMENT;
      case Abi.CODE_BUSY -> Code.BUSY;
      case Abi.CODE_UNKNOWN_NAME -> Code.UNKNOWN_NAME;
      case Abi.CODE_TYPE_MISMATCH -> Code.TYPE_MISMATCH;
      case Abi.CODE_SHAPE_MISMATCH -> Code.SHAPE_MISMATCH;
      case Abi.CODE_INVALID_STATE -> Code.INVALID_STATE;
      case Abi.CODE_RUNTIME_UNAVAILABLE -> Code.RUNTIME_UNAVAILABLE;
      case Abi.CODE_DEVICE_UNAVAILABLE -> Code.DEVICE_UNAVAILABLE;
      case Abi.CODE_INVALID_MODEL -> Code.INVALID_MODEL;
      case Abi.CODE_COPY_REFUSED -> Code.COPY_REFUSED;
      case Abi.CODE_OUT_OF_MEMORY -> Code.OUT_OF_MEMORY;
      case Abi.CODE_CANCELLED -> Code.CANCELLED;
      case Abi.CODE_TIMED_OUT -> Code.TIMED_OUT;
      case Abi.CODE_UNSUPPORTED -> Code.UNSUPPORTED;
      case Abi.CODE_QUEUE_FULL -> Code.QUEUE_FULL;
      default -> Code.FAILED;
    };
  }
}
