package dev.ortbind;

import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.MemoryPressure;
import dev.ortbind.internal.RawTensor;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A tensor in host or device memory. Its type and shape are fixed; its elements can change.
 *
 * <p>Every method that returns a tensor gives a new handle, for the caller to close.
 *
 * <p>Copies to and from Java work wherever the tensor lives, in row-major order, and each checks
 * type and size. An array or typed buffer goes with the {@linkplain ElementType types of its own
 * width}, and floats also convert to and from the 16-bit floats. Segments and {@code ByteBuffer}s
 * are raw bytes in the machine's order, whatever the buffer's {@code order()} says. A buffer is
 * used from its position to its limit, and neither moves.
 */
public final class OrtDeviceTensor extends TensorCopies {
  private @Nullable TensorInfo info; // Immutable, so a race only reads it twice.

  OrtDeviceTensor(Handle handle, Anchor anchor) {
    super(handle, anchor);
  }

  OrtDeviceTensor(Anchor anchor, Scratch.Call opener) {
    this(blankHandle(), anchor);
    handle.open(opener);
  }

  /** Allocates a tensor of zeros, or of empty strings. With no shape it is a scalar. */
  public static OrtDeviceTensor allocate(
      OrtDeviceMemorySpec spec, ElementType type, long... shape) {
    OrtDeviceTensor tensor = allocateIn(spec.handle.get(), type.onnxNumber(), shape);
    spec.handle.keepAlive();
    return tensor;
  }

  /** Copies an array into a float32 host tensor, one-dimensional if there is no shape. */
  public static OrtDeviceTensor of(float[] data, long... shape) {
    return HostData.of(data).toTensor(shape);
  }

  /** Copies an array into a float64 host tensor, one-dimensional if there is no shape. */
  public static OrtDeviceTensor of(double[] data, long... shape) {
    return HostData.of(data).toTensor(shape);
  }

  /** Copies an array into an int64 host tensor, one-dimensional if there is no shape. */
  public static OrtDeviceTensor of(long[] data, long... shape) {
    return HostData.of(data).toTensor(shape);
  }

  /** Copies an array into an int32 host tensor, one-dimensional if there is no shape. */
  public static OrtDeviceTensor of(int[] data, long... shape) {
    return HostData.of(data).toTensor(shape);
  }

  /** Copies an array into an int16 host tensor, one-dimensional if there is no shape. */
  public static OrtDeviceTensor of(short[] data, long... shape) {
    return HostData.of(data).toTensor(shape);
  }

  /** Copies an array into an int8 host tensor, one-dimensional if there is no shape. */
  public static OrtDeviceTensor of(byte[] data, long... shape) {
    return HostData.of(data).toTensor(shape);
  }

  /** Copies an array into a bool host tensor, one-dimensional if there is no shape. */
  public static OrtDeviceTensor of(boolean[] data, long... shape) {
    return HostData.copyOf(data).toTensor(shape);
  }

  /** Copies an array into a string tensor, one-dimensional if there is no shape. */
  public static OrtDeviceTensor of(String[] data, long... shape) {
    return StringTensors.create(data, shape.length == 0 ? new long[] {data.length} : shape);
  }

  /**
   * Copies what remains of a typed buffer into a host tensor of its type, one-dimensional if there
   * is no shape. A {@code ByteBuffer} needs {@link #of(ByteBuffer, ElementType, long...)}.
   */
  public static OrtDeviceTensor of(Buffer data, long... shape) {
    if (data instanceof ByteBuffer) {
      throw Errors.invalid("a ByteBuffer is raw bytes: name their type with of(data, type, shape)");
    }
    return Buffers.source(data).toTensor(shape);
  }

  /** Copies the raw bytes that remain in a buffer into a host tensor; no shape is a scalar. */
  public static OrtDeviceTensor of(ByteBuffer data, ElementType type, long... shape) {
    return of(MemorySegment.ofBuffer(data), type, shape);
  }

  /** Copies raw bytes into a host tensor; no shape is a scalar. */
  public static OrtDeviceTensor of(MemorySegment data, ElementType type, long... shape) {
    return HostData.raw(data).toTensor(type.onnxNumber(), shape);
  }

  /** Makes a float32 host tensor with no dimensions. */
  public static OrtDeviceTensor scalar(float value) {
    return HostData.of(new float[] {value}).toScalar();
  }

  /** Makes a float64 host tensor with no dimensions. */
  public static OrtDeviceTensor scalar(double value) {
    return HostData.of(new double[] {value}).toScalar();
  }

  /** Makes an int64 host tensor with no dimensions. */
  public static OrtDeviceTensor scalar(long value) {
    return HostData.of(new long[] {value}).toScalar();
  }

  /** Makes an int32 host tensor with no dimensions. */
  public static OrtDeviceTensor scalar(int value) {
    return HostData.of(new int[] {value}).toScalar();
  }

  /** Makes a bool host tensor with no dimensions. */
  public static OrtDeviceTensor scalar(boolean value) {
    return HostData.copyOf(new boolean[] {value}).toScalar();
  }

  /** Makes a string tensor with no dimensions. */
  public static OrtDeviceTensor scalar(String value) {
    return StringTensors.create(new String[] {value}, new long[0]);
  }

  /**
   * Uses a native segment as a host tensor, with no copy. For a direct buffer, wrap {@link
   * MemorySegment#ofBuffer}.
   *
   * <p>The segment must have exactly the tensor's size and be aligned to its elements. A read-only
   * one is an input only. It stays reachable, and its arena cannot close during a run or copy; once
   * that has closed, using the tensor throws {@link IllegalStateException}. Work that outlasts its
   * call, such as {@link OrtIoBinding#runAsync}, refuses memory of a confined or shared arena.
   */
  public static OrtDeviceTensor wrap(MemorySegment data, ElementType type, long... shape) {
    return ForeignMemory.wrap(0, data, data.byteSize(), type, shape);
  }

  /**
   * Uses memory that other code allocated, such as a device pointer from {@code cudaMalloc}, with
   * no copy. It must stay valid until this tensor and every binding that holds it are closed, which
   * can only be checked if the segment has an arena's scope.
   *
   * @param spec where the memory is
   * @param address its start, as a segment of any size
   * @param bytes its size, which must be the tensor's
   */
  public static OrtDeviceTensor wrap(
      OrtDeviceMemorySpec spec,
      MemorySegment address,
      long bytes,
      ElementType type,
      long... shape) {
    OrtDeviceTensor tensor = ForeignMemory.wrap(spec.handle.get(), address, bytes, type, shape);
    spec.handle.keepAlive();
    return tensor;
  }

  /**
   * Uses the data of an {@code OrtValue*} tensor of the loaded ONNX Runtime, which must outlive
   * this tensor and every binding that holds it. Only strings are copied.
   */
  public static OrtDeviceTensor wrapNative(MemorySegment ortValue) {
    return ForeignMemory.wrapNative(ortValue);
  }

  /**
   * Takes over a {@code DLManagedTensorVersioned*} (DLPack 1.x), with no copy, and calls its
   * deleter after the last use. Work on it must have finished. If it is refused, as a strided one
   * is, it stays the caller's.
   */
  public static OrtDeviceTensor importDlpack(MemorySegment managed) {
    return ForeignMemory.importDlpack(managed);
  }

  /** Returns the type of the elements. */
  public ElementType elementType() {
    return info().type;
  }

  /** Returns the dimensions; none for a scalar. */
  public long[] shape() {
    return info().shape.clone();
  }

  /** Returns the product of the dimensions. */
  public long elementCount() {
    return info().elementCount();
  }

  /** Returns the size of a numeric tensor's memory. */
  public long byteSize() {
    return info().bytes;
  }

  /** Returns where it lives, as a name for {@link OrtDeviceMemorySpec#of}. */
  public String memoryName() {
    return info().memoryName();
  }

  /** Returns whether it lives in ordinary or pinned host memory. */
  public boolean isHostAccessible() {
    return info().isHostAccessible();
  }

  /** Returns whether it can only be an input. */
  public boolean isReadOnly() {
    return info().isReadOnly();
  }

  /**
   * Returns the tensor's own host memory, kept alive until an arena closes, even if the tensor is
   * closed first. It waits for transfers in flight; later access is the caller's to order against
   * runs and transfers. Device memory is refused, and so is wrapped memory of another arena that
   * could close first.
   */
  public MemorySegment view(Arena arena) {
    return ForeignMemory.view(this, arena);
  }

  /**
   * Returns the address on the device, as a segment of size 0, valid while the tensor lives. It is
   * an error for host memory, and for devices whose buffers have no address (WebGPU, DirectML).
   */
  public MemorySegment devicePointer() {
    return handle.fetchPointer(RawTensor::getDeviceData);
  }

  /** Returns a {@code DLManagedTensorVersioned*}. The memory lives until its deleter is called. */
  public MemorySegment exportDlpack() {
    return ForeignMemory.exportDlpack(this);
  }

  /** Copies the elements into a tensor of the same type and shape, in any memory. */
  public void copyTo(OrtDeviceTensor target) {
    CopyEvent event = FlightEvents.copy();
    long error =
        RawTensor.copy(handle.get(), target.handle.get(), anchor.hold(), target.anchor.hold());
    target.handle.keepAlive();
    handle.check(error);
    if (event != null) {
      event.finishCopy(this, target);
    }
  }

  /** Replaces the elements with those of a tensor of the same type and shape, in any memory. */
  public void copyFrom(OrtDeviceTensor source) {
    source.copyTo(this);
  }

  /**
   * Like {@link #copyTo(OrtDeviceTensor)}, but between pinned memory and a GPU, or on GPUs, it
   * returns at once and overlaps with runs. Later runs and copies on either tensor come after it.
   */
  public OrtTransfer copyToAsync(OrtDeviceTensor target) {
    CopyEvent event = FlightEvents.copy();
    var transfer = new OrtTransfer(this, target);
    if (event != null) {
      event.asynchronous = true;
      event.finishCopy(this, target);
    }
    return transfer;
  }

  /** Returns a new tensor in a memory, with the same contents. */
  public OrtDeviceTensor copy(OrtDeviceMemorySpec spec) {
    return copying(
        scratch -> {
          long error =
              RawTensor.clone(handle.get(), spec.handle.get(), scratch.out(0), anchor.hold());
          spec.handle.keepAlive();
          return handle.after(error);
        });
  }

  /** Returns the same memory under another shape, with no copy. One dimension may be -1. */
  public OrtDeviceTensor reshape(long... shape) {
    return new OrtDeviceTensor(
        anchor,
        scratch ->
            handle.after(
                RawTensor.reshape(
                    handle.get(), scratch.shape(shape), shape.length, scratch.out(0))));
  }

  /**
   * Returns a copy of part of one axis, in the same memory.
   *
   * @param axis counted from the last if negative
   * @param start the first index
   * @param end the index after the last
   */
  public OrtDeviceTensor slice(int axis, long start, long end) {
    return copying(
        scratch ->
            handle.after(
                RawTensor.slice(handle.get(), axis, start, end, scratch.out(0), anchor.hold())));
  }

  @Override
  public OrtValueKind kind() {
    return OrtValueKind.TENSOR;
  }

  @Override
  public OrtDeviceTensor retain() {
    return new OrtDeviceTensor(anchor, this::retainInto);
  }

  /** Returns such as {@code float32[1, 3] on cuda:0}. */
  @Override
  public String toString() {
    try {
      TensorInfo known = info();
      String type = known.type.name().toLowerCase(Locale.ROOT);
      return type + Arrays.toString(known.shape) + " on " + known.memoryName();
    } catch (IllegalStateException closed) {
      return "closed tensor";
    }
  }

  static OrtDeviceTensor allocateIn(long memory, int type, long[] shape) {
    return allocating(
        scratch ->
            RawTensor.allocate(memory, type, scratch.shape(shape), shape.length, scratch.out(0)));
  }

  /** Takes over the tensor that a raw call makes in new memory. */
  private static OrtDeviceTensor allocating(Scratch.Call opener) {
    MemoryPressure.check();
    return new OrtDeviceTensor(Anchor.NONE, opener);
  }

  /** The same for a new tensor that is copied from this one. */
  private OrtDeviceTensor copying(Scratch.Call opener) {
    CopyEvent event = FlightEvents.copy();
    OrtDeviceTensor copy = allocating(opener);
    if (event != null) {
      event.finishCopy(this, copy);
    }
    return copy;
  }

  TensorInfo info() {
    TensorInfo known = info;
    if (known == null || handle.isClosed()) {
      known = new TensorInfo(handle);
      info = known;
    }
    return known;
  }
}
