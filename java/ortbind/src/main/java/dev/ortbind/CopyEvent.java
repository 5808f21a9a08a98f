package dev.ortbind;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** See {@link FlightEvents}. */
@Name("dev.ortbind.Copy")
@Label("Tensor Copy")
@Description("A copy of numbers between two tensors, or between a tensor and Java's own data")
@Category("ortbind")
@StackTrace(false)
final class CopyEvent extends Event {
  /** In place of a memory's name: an array, a buffer or a segment. */
  private static final String JAVA = "java";

  private static final CopyEvent PROBE = new CopyEvent();

  @Label("Source")
  @Nullable String source;

  @Label("Target")
  @Nullable String target;

  @Label("Size")
  @DataAmount
  long bytes;

  @Label("Asynchronous")
  @Description("The duration is only that of starting the copy")
  boolean asynchronous;

  static boolean isWanted() {
    return PROBE.isEnabled();
  }

  static CopyEvent start() {
    var event = new CopyEvent();
    event.begin();
    return event;
  }

  void finishWrite(OrtDeviceTensor tensor, long bytes) {
    finish(JAVA, memoryOf(tensor), bytes);
  }

  void finishRead(OrtDeviceTensor tensor, long bytes) {
    finish(memoryOf(tensor), JAVA, bytes);
  }

  void finishCopy(OrtDeviceTensor from, OrtDeviceTensor to) {
    TensorInfo written = infoOf(to);
    finish(memoryOf(from), memoryOf(to), written == null ? Long.MIN_VALUE : written.bytes);
  }

  private void finish(@Nullable String source, @Nullable String target, long bytes) {
    this.source = source;
    this.target = target;
    this.bytes = bytes;
    commit();
  }

  private static @Nullable String memoryOf(OrtDeviceTensor tensor) {
    TensorInfo info = infoOf(tensor);
    return info == null ? null : info.memoryName();
  }

  /** Another thread may close a tensor during its copy, which must not fail for that. */
  private static @Nullable TensorInfo infoOf(OrtDeviceTensor tensor) {
    try {
      return tensor.info();
    } catch (IllegalStateException closed) {
      return null;
    }
  }
}
