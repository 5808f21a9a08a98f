package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Jdk;
import dev.ortbind.internal.MemoryPressure;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.RawTensor;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.LongAdder;

/**
 * Elements in an array, a buffer or a segment, on their way into or out of a tensor.
 *
 * <p>Heap memory goes to the core in a critical call, with no copy. That stalls the collector, so
 * it is only for a copy on the host that need not wait. Any other is staged in native memory, as
 * every copy is on JDK 21.
 *
 * @param count of elements, or of bytes where there is no conversion
 */
record HostData(MemorySegment segment, int conversion, int type, long count) {
  /** The {@code first} that asks for a whole tensor. */
  static final long WHOLE = -1;

  // The heap grows about as fast as tensors this small, so the collector finds them unprompted.
  private static final long TINY_BYTES = 512;

  private static final LongAdder STAGED_BYTES = new LongAdder();

  static HostData of(float[] data) {
    return typed(MemorySegment.ofArray(data), Abi.TYPE_FLOAT32, data.length);
  }

  static HostData of(double[] data) {
    return typed(MemorySegment.ofArray(data), Abi.TYPE_FLOAT64, data.length);
  }

  static HostData of(long[] data) {
    return typed(MemorySegment.ofArray(data), Abi.TYPE_INT64, data.length);
  }

  static HostData of(int[] data) {
    return typed(MemorySegment.ofArray(data), Abi.TYPE_INT32, data.length);
  }

  static HostData of(short[] data) {
    return typed(MemorySegment.ofArray(data), Abi.TYPE_INT16, data.length);
  }

  static HostData of(byte[] data) {
    return typed(MemorySegment.ofArray(data), Abi.TYPE_INT8, data.length);
  }

  /** FFM cannot address a {@code boolean[]}, so this is a copy. */
  static HostData copyOf(boolean[] data) {
    byte[] bytes = new byte[data.length];
    for (int i = 0; i < data.length; i++) {
      bytes[i] = (byte) (data[i] ? 1 : 0);
    }
    countStaged(bytes.length);
    return typed(MemorySegment.ofArray(bytes), Abi.TYPE_BOOL, bytes.length);
  }

  static HostData raw(MemorySegment bytes) {
    return new HostData(bytes, Abi.CONVERSION_BYTES, Abi.TYPE_UINT8, bytes.byteSize());
  }

  static HostData typed(MemorySegment segment, int type, long count) {
    return new HostData(segment, Abi.CONVERSION_WIDTH, type, count);
  }

  /** The copies that this module makes itself, which the core cannot count. */
  static long stagedBytes() {
    return STAGED_BYTES.sum();
  }

  static void countStaged(long bytes) {
    STAGED_BYTES.add(bytes);
  }

  static void readBooleans(OrtDeviceTensor tensor, long first, boolean[] target) {
    byte[] bytes = new byte[target.length];
    typed(MemorySegment.ofArray(bytes), Abi.TYPE_BOOL, bytes.length).readFrom(tensor, first);
    for (int i = 0; i < bytes.length; i++) {
      target[i] = bytes[i] != 0;
    }
    countStaged(bytes.length);
  }

  HostData byValue() {
    return new HostData(segment, Abi.CONVERSION_VALUE, type, count);
  }

  /** A host tensor of the data's own type, one-dimensional if there is no shape. */
  OrtDeviceTensor toTensor(long[] shape) {
    return toTensor(type, shape.length == 0 ? new long[] {count} : shape);
  }

  OrtDeviceTensor toScalar() {
    return toTensor(type, new long[0]);
  }

  OrtDeviceTensor toTensor(int tensorType, long[] shape) {
    OnnxRuntime.load();
    if (segment.byteSize() > TINY_BYTES) {
      MemoryPressure.check();
    }
    CopyEvent event = FlightEvents.copy();
    var tensor =
        new OrtDeviceTensor(
            Anchor.NONE,
            scratch -> {
              MemorySegment dimensions = scratch.shape(shape);
              MemorySegment out = scratch.out(0);
              int rank = shape.length;
              if (Jdk.PASSES_HEAP_MEMORY && !segment.isNative()) {
                // A new tensor in ordinary host memory has nothing to wait for.
                return RawTensor.createCritical(
                    0, tensorType, dimensions, rank, conversion, type, segment, count, out);
              }
              MemorySegment data = segment;
              if (!data.isNative()) {
                data = scratch.copyOf(segment);
                countStaged(data.byteSize());
              }
              return RawTensor.create(
                  0, tensorType, dimensions, rank, conversion, type, data, count, out);
            });
    if (event != null) {
      event.finishWrite(tensor, segment.byteSize());
    }
    return tensor;
  }

  void writeTo(OrtDeviceTensor tensor) {
    CopyEvent event = FlightEvents.copy();
    long number = tensor.handle.get();
    MemorySegment hold = tensor.anchor.hold();
    if (segment.isNative()) {
      tensor.handle.check(RawTensor.write(number, conversion, type, segment, count, hold));
    } else if (!allowsCriticalCall(tensor)
        || !wasCopied(tensor, RawTensor.tryWrite(number, conversion, type, segment, count, hold))) {
      try (Scratch scratch = Scratch.take()) {
        MemorySegment staged = scratch.copyOf(segment);
        tensor.handle.check(RawTensor.write(number, conversion, type, staged, count, hold));
        countStaged(staged.byteSize());
      }
    }
    if (event != null) {
      event.finishWrite(tensor, segment.byteSize());
    }
  }

  void readFrom(OrtDeviceTensor tensor, long first) {
    CopyEvent event = FlightEvents.copy();
    long number = tensor.handle.get();
    MemorySegment hold = tensor.anchor.hold();
    if (segment.isNative()) {
      tensor.handle.check(RawTensor.read(number, first, conversion, type, segment, count, hold));
    } else if (!allowsCriticalCall(tensor)
        || !wasCopied(
            tensor, RawTensor.tryRead(number, first, conversion, type, segment, count, hold))) {
      try (Scratch scratch = Scratch.take()) {
        MemorySegment staged = scratch.allocate(segment.byteSize(), 8);
        tensor.handle.check(RawTensor.read(number, first, conversion, type, staged, count, hold));
        segment.copyFrom(staged);
        countStaged(staged.byteSize());
      }
    }
    if (event != null) {
      event.finishRead(tensor, segment.byteSize());
    }
  }

  private static boolean allowsCriticalCall(OrtDeviceTensor tensor) {
    return Jdk.PASSES_HEAP_MEMORY
        && !tensor.anchor.hasDeleter()
        && tensor.info().isHostAccessible();
  }

  /** Checks the result of a critical copy, and returns false if it would have had to wait. */
  private static boolean wasCopied(OrtDeviceTensor tensor, long error) {
    if (Errors.discardIf(error, Abi.CODE_BUSY)) {
      return false;
    }
    tensor.handle.check(error);
    return true;
  }
}
