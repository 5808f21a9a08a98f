package dev.ortbind.cuda;

import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.testing.Fixtures;
import dev.ortbind.testing.Segments;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Arrays;

/** The CUDA runtime as a user's program would call it, and the controls in cuda_sim.h. */
@SuppressWarnings("restricted")
final class Cuda {
  static final boolean SIMULATED = Fixtures.TARGET.equals("cuda-sim");

  private static final int NON_BLOCKING = 1;
  private static final int DIRECTION_FROM_ADDRESSES = 4;

  // The target puts the real library or the simulator on the search path.
  private static final SymbolLookup LIBRARY = findRuntime();

  private Cuda() {}

  private static SymbolLookup findRuntime() {
    try {
      return SymbolLookup.libraryLookup("libcudart.so.12", Arena.global());
    } catch (IllegalArgumentException absent) {
      return SymbolLookup.libraryLookup("libcudart.so.13", Arena.global());
    }
  }

  static int gpuCount() {
    return out("cudaGetDeviceCount").get(JAVA_INT, 0);
  }

  static int currentGpu() {
    return out("cudaGetDevice").get(JAVA_INT, 0);
  }

  /** Allocates on the current GPU until the test ends. */
  static MemorySegment allocate(long bytes) {
    MemorySegment result = Arena.ofAuto().allocate(ADDRESS);
    call("cudaMalloc", result, bytes);
    MemorySegment address = result.get(ADDRESS, 0);
    own(() -> call("cudaFree", address));
    return address;
  }

  /** Makes a non-blocking stream that lives until the test ends. */
  static MemorySegment stream() {
    MemorySegment result = Arena.ofAuto().allocate(ADDRESS);
    call("cudaStreamCreateWithFlags", result, NON_BLOCKING);
    MemorySegment stream = result.get(ADDRESS, 0);
    own(() -> call("cudaStreamDestroy", stream));
    return stream;
  }

  static void copy(MemorySegment target, MemorySegment source, long bytes, MemorySegment stream) {
    call("cudaMemcpyAsync", target, source, bytes, DIRECTION_FROM_ADDRESSES, stream);
  }

  static void await(MemorySegment stream) {
    call("cudaStreamSynchronize", stream);
  }

  /** Calls a function of the simulator, or on a real GPU does nothing. */
  static void control(String name, Object... arguments) {
    if (SIMULATED) {
      invoke("cuda_sim_" + name, JAVA_LONG, arguments);
    }
  }

  static long ledger(String line) {
    return (long) invoke("cuda_sim_count", JAVA_LONG, line);
  }

  /** A real GPU has no ledger to check. */
  static void assertLedger(String line, long expected) {
    if (SIMULATED) {
      assertThat(ledger(line)).as(line).isEqualTo(expected);
    }
  }

  private static MemorySegment out(String name) {
    MemorySegment result = Arena.ofAuto().allocate(JAVA_INT);
    call(name, result);
    return result;
  }

  private static void call(String name, Object... arguments) {
    assertThat(invoke(name, JAVA_INT, arguments)).as(name).isEqualTo(0);
  }

  private static Object invoke(String name, MemoryLayout result, Object... arguments) {
    Object[] values =
        Arrays.stream(arguments)
            .map(each -> each instanceof String text ? Segments.text(Arena.ofAuto(), text) : each)
            .toArray();
    MemoryLayout[] layouts = Arrays.stream(values).map(Cuda::layout).toArray(MemoryLayout[]::new);
    try {
      return Linker.nativeLinker()
          .downcallHandle(LIBRARY.find(name).orElseThrow(), FunctionDescriptor.of(result, layouts))
          .invokeWithArguments(values);
    } catch (Throwable thrown) {
      throw new LinkageError(name, thrown);
    }
  }

  private static MemoryLayout layout(Object value) {
    return switch (value) {
      case Integer unused -> JAVA_INT;
      case Long unused -> JAVA_LONG;
      default -> ADDRESS;
    };
  }
}
