package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.RawTensor;
import dev.ortbind.internal.RawValue;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;

/** Memory that tensors share with other code, in either direction, with no copy. */
final class ForeignMemory {
  private ForeignMemory() {}

  static OrtDeviceTensor wrap(
      long memory, MemorySegment data, long bytes, ElementType type, long[] shape) {
    Anchor anchor = Anchor.of(data);
    if (data.byteSize() != 0 && bytes > data.byteSize()) {
      throw new OrtBindException(
          Code.SHAPE_MISMATCH,
          "cannot wrap %d bytes of a segment of %d".formatted(bytes, data.byteSize()));
    }
    OnnxRuntime.load();
    try (Scratch scratch = Scratch.take()) {
      long error =
          RawTensor.wrap(
              memory,
              data,
              bytes,
              type.onnxNumber(),
              scratch.shape(shape),
              shape.length,
              anchor.flags(),
              MemorySegment.NULL,
              MemorySegment.NULL,
              scratch.out(0));
      return new OrtDeviceTensor(scratch.result(error), anchor);
    }
  }

  static OrtDeviceTensor wrapNative(MemorySegment ortValue) {
    Anchor anchor = Anchor.of(ortValue).withDeleter(); // Any OrtValue may have one.
    OnnxRuntime.load();
    return new OrtDeviceTensor(
        Scratch.fetch(out -> RawTensor.wrapNative(ortValue, anchor.flags(), out)), anchor);
  }

  static OrtDeviceTensor importDlpack(MemorySegment managed) {
    OnnxRuntime.loadWithProviders();
    return new OrtDeviceTensor(
        Scratch.fetch(out -> RawTensor.importDlpack(managed, out)), Anchor.DLPACK);
  }

  static MemorySegment exportDlpack(OrtDeviceTensor tensor) {
    if (tensor.anchor.isCollected()) {
      throw Errors.invalid(
          "cannot export memory that the garbage collector may free: export a copy(spec) of it");
    }
    return tensor.handle.fetchPointer(RawTensor::exportDlpack);
  }

  static MemorySegment view(OrtDeviceTensor tensor, Arena arena) {
    Objects.requireNonNull(arena, "arena");
    TensorInfo info = tensor.info();
    Anchor anchor = tensor.anchor;
    MemorySegment data = tensor.handle.fetchPointer(RawTensor::getHostData);
    if (anchor.closeable() && !anchor.hold().scope().equals(arena.scope())) {
      // A segment has one scope, so the view would outlive the memory if the other arena closed.
      throw Errors.invalid(
          "this tensor wraps memory of another arena, which could close under a view:"
              + " use the wrapped segment itself");
    }
    MemorySegment view = keepAlive(data, info.bytes, tensor.handle, anchor, arena);
    return info.isReadOnly() ? view.asReadOnly() : view;
  }

  private static MemorySegment keepAlive(
      MemorySegment data, long bytes, Handle tensor, Anchor anchor, Arena arena) {
    if (anchor.segment().scope().equals(arena.scope()) && anchor.isCollected()) {
      // A cleanup that refers to its own automatic arena would keep it alive for ever.
      return data.reinterpret(bytes, arena, null);
    }
    long retained = tensor.fetch(RawValue::retain);
    try {
      return data.reinterpret(
          bytes,
          arena,
          _ -> {
            Errors.check(RawValue.close(retained));
            Reference.reachabilityFence(anchor);
          });
    } catch (RuntimeException closedArena) {
      Errors.check(RawValue.close(retained));
      throw closedArena;
    }
  }
}
