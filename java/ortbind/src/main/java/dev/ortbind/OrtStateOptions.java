package dev.ortbind;

import dev.ortbind.internal.Options;

/** What {@link OrtIoBinding#bindState} cannot read from the model. */
public final class OrtStateOptions {
  final Options options = new Options();

  /** Starts from the defaults. */
  public OrtStateOptions() {}

  /** Names the axis that grows. By default it is read from the model. */
  public OrtStateOptions growingAxis(int axis) {
    options.set("axis", axis);
    return this;
  }

  /** Says that no axis grows. */
  public OrtStateOptions fixedShape() {
    options.set("axis", "none");
    return this;
  }

  /** Names the batch's axis. By default it is the first free one that does not grow. */
  public OrtStateOptions batchAxis(int axis) {
    options.set("batch_axis", axis);
    return this;
  }

  /** Sets the size of the batch, which is 1 by default. */
  public OrtStateOptions batch(long size) {
    options.set("batch", size);
    return this;
  }

  /** Sets the size of another free dimension. One without a name goes by its axis, as "3". */
  public OrtStateOptions dimension(String name, long size) {
    options.set("dimension", name, size);
    return this;
  }
}
