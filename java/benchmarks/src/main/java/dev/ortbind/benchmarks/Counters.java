package dev.ortbind.benchmarks;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.management.ThreadMXBean;
import dev.ortbind.OrtDevices;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** What a worker can count over some steps. */
final class Counters {
  // Made once, because linking a downcall allocates on both heaps.
  private static final Map<String, LongSupplier> MADE = new HashMap<>();

  private Counters() {}

  static LongSupplier named(String name) {
    return MADE.computeIfAbsent(name, Counters::make);
  }

  private static LongSupplier make(String name) {
    return switch (name) {
      case "nothing" -> () -> 0;
      case "java_heap_bytes" ->
          ((ThreadMXBean) ManagementFactory.getThreadMXBean())::getCurrentThreadAllocatedBytes;
      case "native_allocations" -> {
        var allocations =
            link("LD_PRELOAD", "bench_thread_allocations", FunctionDescriptor.of(JAVA_LONG));
        yield () -> call(allocations);
      }
      case "copied_bytes" -> Counters::copiedBytes;
      case "bus_bytes" -> {
        MethodHandle up = ledger("host_to_device_bytes");
        MethodHandle down = ledger("device_to_host_bytes");
        yield () -> call(up) + call(down);
      }
      case "downloaded_bytes" -> {
        MethodHandle down = ledger("device_to_host_bytes");
        yield () -> call(down);
      }
      default -> throw new IllegalArgumentException("cannot count " + name);
    };
  }

  private static long copiedBytes() {
    var moved = OrtDevices.transfers();
    return moved.hostToHostBytes()
        + moved.hostToDeviceBytes()
        + moved.deviceToHostBytes()
        + moved.deviceToDeviceBytes();
  }

  private static MethodHandle ledger(String line) {
    var count =
        link("ORTBIND_CUDA_SIM", "cuda_sim_count", FunctionDescriptor.of(JAVA_LONG, ADDRESS));
    return MethodHandles.insertArguments(count, 0, Arena.global().allocateFrom(line));
  }

  /** A function of the library that an environment variable names. */
  private static MethodHandle link(String variable, String function, FunctionDescriptor type) {
    SymbolLookup library = SymbolLookup.libraryLookup(System.getenv(variable), Arena.global());
    return Linker.nativeLinker().downcallHandle(library.find(function).orElseThrow(), type);
  }

  private static long call(MethodHandle function) {
    try {
      return (long) function.invokeExact();
    } catch (Throwable failure) {
      throw new IllegalStateException(failure);
    }
  }
}
