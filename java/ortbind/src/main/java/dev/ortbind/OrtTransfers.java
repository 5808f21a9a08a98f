package dev.ortbind;

import dev.ortbind.internal.Abi;
import java.util.function.IntToLongFunction;

/**
 * The bytes that ortbind has copied so far. Copies inside a model's graph are not counted.
 *
 * @param hostToDeviceBytes uploaded
 * @param deviceToHostBytes downloaded
 * @param deviceToDeviceBytes copied on a device, or between two
 * @param hostToHostBytes copied on the host, to and from Java's arrays included. JDK 21 copies
 *     those twice.
 */
public record OrtTransfers(
    long hostToDeviceBytes,
    long deviceToHostBytes,
    long deviceToDeviceBytes,
    long hostToHostBytes) {

  /** Returns what was copied since an earlier reading. */
  public OrtTransfers minus(OrtTransfers earlier) {
    return new OrtTransfers(
        hostToDeviceBytes - earlier.hostToDeviceBytes,
        deviceToHostBytes - earlier.deviceToHostBytes,
        deviceToDeviceBytes - earlier.deviceToDeviceBytes,
        hostToHostBytes - earlier.hostToHostBytes);
  }

  static OrtTransfers read(IntToLongFunction counters, long stagedBytes) {
    return new OrtTransfers(
        counters.applyAsLong(Abi.COUNTER_HOST_TO_DEVICE_BYTES),
        counters.applyAsLong(Abi.COUNTER_DEVICE_TO_HOST_BYTES),
        counters.applyAsLong(Abi.COUNTER_DEVICE_TO_DEVICE_BYTES),
        counters.applyAsLong(Abi.COUNTER_HOST_TO_HOST_BYTES) + stagedBytes);
  }
}
