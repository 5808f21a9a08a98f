package dev.ortbind;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The outputs of {@link IoBindingSession#runWithBinding}.
 *
 * <p>It lends them until it is closed, and closing one of them does nothing. To keep one for
 * longer, {@linkplain OrtBindValue#retain retain} it.
 */
public final class OrtRunResult implements AutoCloseable {
  private final Map<String, OrtBindValue> values = new LinkedHashMap<>();
  private volatile boolean closed;

  OrtRunResult(OrtIoBinding binding, List<String> names) {
    try {
      for (String name : names) {
        values.computeIfAbsent(name, binding::value).handle.lend();
      }
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  /** Returns the names of the outputs, in the order in which they were asked for. */
  public List<String> names() {
    requireOpen();
    return List.copyOf(values.keySet());
  }

  /** Lends an output that is a tensor. */
  public OrtDeviceTensor get(String name) {
    return value(name).asTensor(name, "value(name)");
  }

  /** Lends an output of any kind. */
  public OrtBindValue value(String name) {
    requireOpen();
    OrtBindValue value = values.get(Objects.requireNonNull(name, "name"));
    if (value == null) {
      throw new OrtBindException(
          OrtBindException.Code.UNKNOWN_NAME,
          "the run fetched no output '%s', only: %s".formatted(name, String.join(", ", names())));
    }
    return value;
  }

  /** Closes all outputs. */
  @Override
  public void close() {
    closed = true;
    for (OrtBindValue value : values.values()) {
      value.handle.release();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("this OrtRunResult is closed");
    }
  }
}
