package dev.ortbind.programs;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.ElementType.UINT8;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtNativeLibrary;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Forgets and holds native memory beside an idle heap, and prints what it saw as NAME=NUMBER. */
public final class NativePressure {
  private static final long MEGABYTE = 1 << 20;
  private static final Logger LEAKS = Logger.getLogger("dev.ortbind");

  private NativePressure() {}

  public static void main(String[] arguments) {
    LEAKS.setLevel(Level.OFF);
    try (var session =
        IoBindingSession.builder(Path.of(arguments[0])).device(arguments[1]).open()) {
      forgetUnderALimit(session);
      forgetResults(session);
      holdAndClose();
      holdAtALimit(session.memorySpec());
    }
  }

  private static void forgetUnderALimit(IoBindingSession session) {
    OrtDeviceMemorySpec memory = session.memorySpec();
    memory.setLimit(4 * MEGABYTE);
    System.out.println(
        "refused=" + refusals(20, () -> OrtDeviceTensor.allocate(memory, UINT8, MEGABYTE)));
    if (!memory.isHostAccessible()) {
      // The device is full of forgotten tensors, and a run must allocate to upload its input.
      try (var binding = new OrtIoBinding(session);
          var x = OrtDeviceTensor.of(new float[4])) {
        binding.bindInput("x", x);
        System.out.println("failedRuns=" + refusals(3, binding::run));
      }
    }
    memory.setLimit(0);
  }

  private static void forgetResults(IoBindingSession session) {
    long peak = 0;
    try (var binding = new OrtIoBinding(session);
        var x = OrtDeviceTensor.allocate(session.memorySpec(), FLOAT32, MEGABYTE)) {
      binding.bindInput("x", x);
      for (int i = 0; i < 150; i++) {
        binding.run();
        binding.output("y");
        peak = Math.max(peak, OrtNativeLibrary.liveBytes());
      }
    }
    System.out.println("peakMegabytes=" + peak / MEGABYTE);
  }

  /** 4 GB of zeros, which take no real memory until they are written. */
  private static void holdAndClose() {
    try (var cpu = OrtDeviceMemorySpec.createCpu()) {
      long before = collections();
      for (int round = 0; round < 10; round++) {
        List<OrtDeviceTensor> held = new ArrayList<>();
        for (int i = 0; i < 64; i++) {
          held.add(OrtDeviceTensor.allocate(cpu, UINT8, 64 * MEGABYTE));
          LockSupport.parkNanos(200_000); // Growth is only looked at once in a millisecond.
        }
        held.forEach(OrtDeviceTensor::close);
      }
      System.out.println("collectionsWhileHolding=" + (collections() - before));
    }
  }

  private static void holdAtALimit(OrtDeviceMemorySpec memory) {
    memory.setLimit(1);
    long before = collections();
    int refused = refusals(200, () -> OrtDeviceTensor.allocate(memory, UINT8, MEGABYTE));
    System.out.println("refusedAtTheLimit=" + refused);
    System.out.println("collectionsAtTheLimit=" + (collections() - before));
  }

  private static int refusals(int attempts, Runnable call) {
    int refusals = 0;
    for (int i = 0; i < attempts; i++) {
      try {
        call.run();
      } catch (OrtBindException failure) {
        if (failure.code() != OrtBindException.Code.OUT_OF_MEMORY) {
          throw failure;
        }
        refusals++;
      }
    }
    return refusals;
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }
}
