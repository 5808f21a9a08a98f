package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.RawTensor;
import dev.ortbind.internal.RawValue;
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
    return new OrtDeviceTensor(
        anchor,
        scratch ->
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
                scratch.out(0)));
  }

  static OrtDeviceTensor wrapNative(MemorySegment ortValue) {
    Anchor anchor = Anchor.of(ortValue).withDeleter(); // Any OrtValue may have one.
    OnnxRuntime.load();
    return new OrtDeviceTensor(
        anchor, scratch -> RawTensor.wrapNative(ortValue, anchor.flags(), scratch.out(0)));
  }

  static OrtDeviceTensor importDlpack(MemorySegment managed) {
    OnnxRuntime.loadWithProviders();
    return new OrtDeviceTensor(
        Anchor.DLPACK, scratch -> RawTensor.importDlpack(managed, scratch.out(0)));
  }

  static MemorySegment exportDlpack(OrtDeviceTensor tensor) {
    if (tensor.anchor.isCollected()) {
      throw Errors.invalid(
          "cannot export memory that the garbage collector may free: export a copy(spec) of it");
    }
    // Until the caller has it, an Error must lead to its deleter, which an import calls.
    var managed = new Handle(MemorySegment.class, ForeignMemory::deleteDlpack);
    try {
      managed.open(
          scratch ->
              tensor.handle.after(RawTensor.exportDlpack(tensor.handle.get(), scratch.out(0))));
      MemorySegment pointer = MemorySegment.ofAddress(managed.get());
      managed.disown();
      return pointer;
    } finally {
      managed.close();
    }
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
    MemorySegment view = keepAlive(data, info.bytes, tensor, arena);
    return info.isReadOnly() ? view.asReadOnly() : view;
  }

  private static long deleteDlpack(long managed) {
    importDlpack(MemorySegment.ofAddress(managed)).close();
    return 0;
  }

  private static MemorySegment keepAlive(
      MemorySegment data, long bytes, OrtDeviceTensor tensor, Arena arena) {
    Anchor anchor = tensor.anchor;
    if (anchor.segment().scope().equals(arena.scope()) && anchor.isCollected()) {
      // A cleanup that refers to its own automatic arena would keep it alive for ever.
      return data.reinterpret(bytes, arena, null);
    }
    try (OrtDeviceTensor retained = tensor.retain()) {
      // A bare number, since the global arena drops its cleanup and the memory must then stay.
      long number = retained.handle.get();
      MemorySegment view =
          data.reinterpret(
              bytes,
              arena,
              unused -> {
                Errors.check(RawValue.close(number));
                Reference.reachabilityFence(anchor);
              });
      retained.handle.disown();
      return view;
    }
  }
}
