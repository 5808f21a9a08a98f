package dev.ortbind.text;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;

/** The exceptions of this package. */
final class Failures {
  private Failures() {}

  static OrtBindException invalidArgument(String message) {
    return new OrtBindException(Code.INVALID_ARGUMENT, message);
  }

  static OrtBindException invalidModel(String message) {
    return new OrtBindException(Code.INVALID_MODEL, message);
  }

  static OrtBindException unsupported(String message) {
    return new OrtBindException(Code.UNSUPPORTED, message);
  }

  static OrtBindException damaged(String file, String how) {
    return invalidModel(file + " is damaged: " + how);
  }

  static OrtBindException damaged(String file, Exception cause) {
    // Gson's second line is a link to its manual.
    String how = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    return causedBy(cause, damaged(file, how));
  }

  static OrtBindException causedBy(Throwable cause, OrtBindException failure) {
    failure.initCause(cause);
    return failure;
  }

  static int requirePositive(String name, int value) {
    if (value <= 0) {
      throw invalidArgument(name + " must be positive, not " + value);
    }
    return value;
  }
}
