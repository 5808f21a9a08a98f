package dev.ortbind;

import java.util.Objects;

/** A call that was refused or failed. The message names the cause, and the code its kind. */
public final class OrtBindException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The kinds of failure. Later versions may add some. */
  public enum Code {
    /** An argument that no model or device could accept. */
    INVALID_ARGUMENT,
    /** Another call, or a run that has not been waited for, is in the way. */
    BUSY,
    /** The model has no such input or output. */
    UNKNOWN_NAME,
    /** A wrong element type or kind of value, or a number that does not fit its type. */
    TYPE_MISMATCH,
    /** A wrong rank, dimension or size. */
    SHAPE_MISMATCH,
    /** An unbound input, no result to read, or a full cache. */
    INVALID_STATE,
    /** No ONNX Runtime or no core, one that is too old, or two different ones. */
    RUNTIME_UNAVAILABLE,
    /** The device, its driver or its provider is missing. */
    DEVICE_UNAVAILABLE,
    /** The model is missing, unreadable, or refused by ONNX Runtime. */
    INVALID_MODEL,
    /** A strict binding would need a copy. */
    COPY_REFUSED,
    /** Host or device memory ran out, or a limit on it was reached. */
    OUT_OF_MEMORY,
    /** A run was cancelled, or a waiting thread was interrupted. */
    CANCELLED,
    /** A run, or the wait for a pool, took longer than allowed. */
    TIMED_OUT,
    /** The device, the model or this version of ONNX Runtime cannot do it. */
    UNSUPPORTED,
    /** ONNX Runtime or the device failed; the message has theirs. */
    FAILED,
    /** A batcher or generator has no room for the request now. Try again later. */
    QUEUE_FULL
  }

  /** The kind of failure. */
  private final Code code;

  /** Makes an exception of one kind. */
  public OrtBindException(Code code, String message) {
    super(message);
    this.code = Objects.requireNonNull(code, "code");
  }

  /** Returns the kind of failure. */
  public Code code() {
    return code;
  }
}
