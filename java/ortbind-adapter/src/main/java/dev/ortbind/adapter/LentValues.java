package dev.ortbind.adapter;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtNativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes {@code OrtValue}s that keep a tensor's memory alive until ONNX Runtime releases them.
 *
 * <p>An official tensor over a mere buffer could not say when it is closed, so the memory would
 * have to wait for the garbage collector.
 */
final class LentValues {
  // Slots of OrtApi, which never move.
  private static final MethodHandle GET_ERROR_MESSAGE =
      function(2, FunctionDescriptor.of(ADDRESS, ADDRESS));
  private static final MethodHandle RELEASE_STATUS =
      function(93, FunctionDescriptor.ofVoid(ADDRESS));
  private static final MethodHandle CREATE_TENSOR_WITH_DATA_AND_DELETER =
      function(
          292,
          FunctionDescriptor.of(
              ADDRESS, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_INT, ADDRESS));

  // A deleter is an OrtAllocator of version 1: the version, then Alloc, Free and Info.
  private static final int DELETER_SLOTS = 4;
  private static final int FREE_SLOT = 2;
  private static final int INFO_SLOT = 3;
  private static final MemorySegment FREE =
      callback("free", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS));
  private static final MemorySegment INFO =
      callback("info", FunctionDescriptor.of(ADDRESS, ADDRESS));

  private static final MemorySegment HOST_MEMORY = hostMemory();

  /** By their deleter. As a key, that stays reachable, and so allocated. */
  private static final Map<MemorySegment, OrtDeviceTensor> LENT = new ConcurrentHashMap<>();

  private LentValues() {}

  /** Returns an {@code OrtValue*} over a numeric host tensor, for the caller to release. */
  static MemorySegment lend(OrtDeviceTensor tensor) {
    MemorySegment deleter =
        Arena.ofAuto().allocate(MemoryLayout.sequenceLayout(DELETER_SLOTS, ADDRESS));
    deleter.set(JAVA_INT, 0, 1);
    deleter.setAtIndex(ADDRESS, FREE_SLOT, FREE);
    deleter.setAtIndex(ADDRESS, INFO_SLOT, INFO);
    OrtDeviceTensor retained = tensor.retain();
    LENT.put(deleter, retained);
    try {
      return create(deleter, retained);
    } catch (RuntimeException failure) {
      free(deleter, MemorySegment.NULL);
      throw failure;
    }
  }

  private static MemorySegment create(MemorySegment deleter, OrtDeviceTensor tensor) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment data = tensor.view(arena);
      // ONNX Runtime refuses a null pointer, which an empty tensor may have.
      MemorySegment start = data.byteSize() == 0 ? deleter : data;
      long[] shape = tensor.shape();
      MemorySegment dimensions =
          arena.allocate(MemoryLayout.sequenceLayout(shape.length, JAVA_LONG));
      dimensions.copyFrom(MemorySegment.ofArray(shape));
      MemorySegment value = arena.allocate(ADDRESS);
      check(
          (MemorySegment)
              CREATE_TENSOR_WITH_DATA_AND_DELETER.invokeExact(
                  deleter,
                  start,
                  data.byteSize(),
                  dimensions,
                  (long) shape.length,
                  tensor.elementType().onnxNumber(),
                  value));
      return value.get(ADDRESS, 0);
    } catch (RuntimeException | Error failure) {
      throw failure;
    } catch (Throwable impossible) {
      throw new LinkageError("a downcall threw a checked exception", impossible);
    }
  }

  private static void check(MemorySegment status) throws Throwable {
    if (status.address() != 0) {
      var text = (MemorySegment) GET_ERROR_MESSAGE.invokeExact(status);
      String message = readText(text.reinterpret(Long.MAX_VALUE));
      RELEASE_STATUS.invokeExact(status);
      throw new OrtBindException(OrtBindException.Code.FAILED, message);
    }
  }

  // JDK 21 and later ones have no method for this in common.
  private static String readText(MemorySegment text) {
    long length = 0;
    while (text.get(JAVA_BYTE, length) != 0) {
      length++;
    }
    return new String(text.asSlice(0, length).toArray(JAVA_BYTE), UTF_8);
  }

  @SuppressWarnings("UnusedVariable") // The signature is OrtAllocator's.
  private static void free(MemorySegment deleter, MemorySegment data) {
    OrtDeviceTensor tensor = LENT.remove(deleter);
    if (tensor != null) {
      tensor.close();
    }
  }

  @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // ONNX Runtime calls it.
  private static MemorySegment info(MemorySegment deleter) {
    return HOST_MEMORY;
  }

  private static MemorySegment hostMemory() {
    try (var cpu = OrtDeviceMemorySpec.createCpu()) {
      return cpu.nativePointer();
    }
  }

  private static MethodHandle function(int slot, FunctionDescriptor signature) {
    MemorySegment api = OrtNativeLibrary.nativeApi().reinterpret(ADDRESS.byteSize() * (slot + 1L));
    return Linker.nativeLinker().downcallHandle(api.getAtIndex(ADDRESS, slot), signature);
  }

  private static MemorySegment callback(String name, FunctionDescriptor signature) {
    try {
      MethodHandle method =
          MethodHandles.lookup().findStatic(LentValues.class, name, signature.toMethodType());
      return Linker.nativeLinker().upcallStub(method, signature, Arena.global());
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError(name, impossible);
    }
  }
}
