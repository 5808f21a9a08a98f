package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawBinding;
import dev.ortbind.internal.Scratch;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** See {@link FlightEvents}. */
@Name("dev.ortbind.Run")
@Label("Model Run")
@Description("A run of a binding or a session. One that was started lasts until it is awaited.")
@Category("ortbind")
@StackTrace(false)
final class RunEvent extends Event {
  /** What JFR shows as "N/A". */
  private static final long UNKNOWN = Long.MIN_VALUE;

  private static final RunEvent PROBE = new RunEvent();

  @Label("Model")
  @Nullable String model;

  @Label("Device")
  @Nullable String device;

  @Label("Succeeded")
  boolean succeeded;

  @Label("Host to Device")
  @DataAmount
  long hostToDeviceBytes;

  @Label("Device to Host")
  @DataAmount
  long deviceToHostBytes;

  private transient @Nullable Handle binding;

  static boolean isWanted() {
    return PROBE.isEnabled();
  }

  static RunEvent start(IoBindingSession session, @Nullable Handle binding) {
    var event = new RunEvent();
    event.model = session.modelName();
    event.device = session.deviceName();
    event.binding = binding;
    event.hostToDeviceBytes = event.count(Abi.COUNTER_HOST_TO_DEVICE_BYTES);
    event.deviceToHostBytes = event.count(Abi.COUNTER_DEVICE_TO_HOST_BYTES);
    event.begin();
    return event;
  }

  void finish(boolean succeeded) {
    end();
    if (shouldCommit()) {
      this.succeeded = succeeded;
      hostToDeviceBytes = since(hostToDeviceBytes, Abi.COUNTER_HOST_TO_DEVICE_BYTES);
      deviceToHostBytes = since(deviceToHostBytes, Abi.COUNTER_DEVICE_TO_HOST_BYTES);
      commit();
    }
  }

  private long since(long before, int counter) {
    long now = count(counter);
    return before == UNKNOWN || now == UNKNOWN ? UNKNOWN : now - before;
  }

  /** Another thread may close the binding during its run, which must not fail for that. */
  private long count(int counter) {
    if (binding == null) {
      return UNKNOWN;
    }
    try (Scratch scratch = Scratch.take()) {
      long error = RawBinding.getCounter(binding.getEvenIfClosed(), counter, scratch.out(0));
      if (Errors.discardIf(error, Abi.CODE_CLOSED)) {
        return UNKNOWN;
      }
      binding.check(error);
      return scratch.getLong(0);
    }
  }
}
