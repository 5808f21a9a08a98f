package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawValue;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/** What a model takes or gives: a tensor, a sequence, a map or an optional. */
public abstract sealed class OrtBindValue implements AutoCloseable
    permits TensorCopies, OrtSequence, OrtMap, OrtOptional {
  final Handle handle;
  final Anchor anchor;

  OrtBindValue(long number, Anchor anchor) {
    this.handle = new Handle(number, getClass(), RawValue::close);
    this.anchor = anchor;
  }

  /** Returns which of the four it is. */
  public abstract OrtValueKind kind();

  /** Returns another handle to the same value, for the caller to close. Nothing is copied. */
  public abstract OrtBindValue retain();

  /** Returns the {@code OrtValue*}, valid while this is open; NULL for an empty optional. */
  public final MemorySegment nativePointer() {
    return handle.fetchPointer(RawValue::getNative);
  }

  /**
   * Closes this handle, unless it is lent by an {@link OrtRunResult}. The value lives on while a
   * binding, a view or another handle holds it.
   */
  @Override
  public final void close() {
    handle.close();
  }

  /** Takes over a handle of any kind. */
  static OrtBindValue adopt(long number, Anchor anchor) {
    try (Scratch scratch = Scratch.take()) {
      scratch.result(RawValue.getKind(number, scratch.out(1)));
      return adopt(number, scratch.getInt(1), anchor);
    }
  }

  static OrtBindValue adopt(long number, int kind, Anchor anchor) {
    return switch (kind) {
      case Abi.KIND_TENSOR -> new OrtDeviceTensor(number, anchor);
      case Abi.KIND_SEQUENCE -> new OrtSequence(number);
      case Abi.KIND_MAP -> new OrtMap(number);
      case Abi.KIND_OPTIONAL -> new OrtOptional(number);
      default -> throw new AssertionError("the core gave a value of kind " + kind);
    };
  }

  /** Narrows a value to a tensor, or closes it and throws. */
  final OrtDeviceTensor asTensor(String name, String alternative) {
    if (this instanceof OrtDeviceTensor tensor) {
      return tensor;
    }
    close();
    throw new OrtBindException(
        Code.TYPE_MISMATCH,
        "'%s' is not a tensor but of kind %s: read it with %s"
            .formatted(name, kind().name().toLowerCase(Locale.ROOT), alternative));
  }

  final long retainNumber() {
    return handle.fetch(RawValue::retain);
  }

  final int partCount() {
    return Math.toIntExact(handle.fetch(RawValue::getPartCount));
  }

  final OrtBindValue part(long index) {
    return adopt(handle.fetch((value, out) -> RawValue.getPart(value, index, out)), Anchor.NONE);
  }
}
