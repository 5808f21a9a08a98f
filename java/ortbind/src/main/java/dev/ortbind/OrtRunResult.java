package dev.ortbind;

import java.util.List;
import java.util.Objects;

/**
 * The outputs of {@link IoBindingSession#runWithBinding}, or of a request to an {@link OrtBatcher}.
 *
 * <p>It lends them until it is closed, and closing one of them does nothing. To keep one for
 * longer, {@linkplain OrtBindValue#retain retain} it.
 */
public final class OrtRunResult implements AutoCloseable {
  private final List<String> names;
  private final OrtBindValue[] values;
  private volatile boolean closed;

  OrtRunResult(List<String> names, OrtBindValue[] values) {
    this.names = names;
    this.values = values;
    for (OrtBindValue value : values) {
      value.handle.lend();
    }
  }

  /** Returns the names of the outputs, in the order in which they were asked for. */
  public List<String> names() {
    requireOpen();
    return names;
  }

  /** Lends an output that is a tensor. */
  public OrtDeviceTensor get(String name) {
    return value(name).asTensor(name, "value(name)");
  }

  /** Lends an output of any kind. */
  public OrtBindValue value(String name) {
    requireOpen();
    int index = names.indexOf(Objects.requireNonNull(name, "name"));
    if (index < 0) {
      throw new OrtBindException(
          OrtBindException.Code.UNKNOWN_NAME,
          "the run fetched no output '%s', only: %s".formatted(name, String.join(", ", names())));
    }
    return values[index];
  }

  /** Closes all outputs. */
  @Override
  public void close() {
    closed = true;
    for (OrtBindValue value : values) {
      value.handle.release();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("this OrtRunResult is closed");
    }
  }
}
