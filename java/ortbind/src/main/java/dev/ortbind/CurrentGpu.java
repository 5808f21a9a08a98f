package dev.ortbind;

import dev.ortbind.internal.Errors;
import dev.ortbind.internal.RawDevice;
import dev.ortbind.internal.Scratch;
import java.util.function.LongSupplier;

/**
 * The current GPU of a Java thread.
 *
 * <p>CUDA's belongs to the OS thread, which virtual threads share and change. So a virtual thread's
 * choice is kept here, and is its carrier's only during the calls that read it.
 */
final class CurrentGpu {
  private static final ThreadLocal<Integer> OF_VIRTUAL_THREAD = new ThreadLocal<>();

  private CurrentGpu() {}

  static int get() {
    Integer chosen = OF_VIRTUAL_THREAD.get();
    return chosen != null ? chosen : getNative();
  }

  static void set(int id) {
    if (Thread.currentThread().isVirtual()) {
      with(id, () -> 0); // The core checks the id.
      OF_VIRTUAL_THREAD.set(id);
    } else {
      Errors.check(RawDevice.setCurrentGpu(id));
    }
  }

  /** Makes a raw call that reads the current GPU. It must not park, or the carrier may change. */
  static long apply(LongSupplier call) {
    Integer chosen = OF_VIRTUAL_THREAD.get();
    return chosen == null ? call.getAsLong() : with(chosen, call);
  }

  private static long with(int id, LongSupplier call) {
    int before = getNative();
    Errors.check(RawDevice.setCurrentGpu(id));
    try {
      return call.getAsLong();
    } finally {
      Errors.check(RawDevice.restoreCurrentGpu(before));
    }
  }

  private static int getNative() {
    try (Scratch scratch = Scratch.take()) {
      Errors.check(RawDevice.getCurrentGpu(scratch.out(0)));
      return scratch.getInt(0);
    }
  }
}
