package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.MemoryPressure;
import dev.ortbind.internal.RawValue;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/** What a model takes or gives: a tensor, a sequence, a map or an optional. */
public abstract sealed class OrtBindValue implements AutoCloseable
    permits TensorCopies, OrtSequence, OrtMap, OrtOptional {
  final Handle handle;
  final Anchor anchor;

  OrtBindValue(Handle handle, Anchor anchor) {
    this.handle = handle;
    this.anchor = anchor;
    handle.setOwner(getClass());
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

  static Handle blankHandle() {
    return new Handle(OrtBindValue.class, RawValue::close);
  }

  /** Takes over the value that a raw call makes, whose kind the call does not tell. */
  static OrtBindValue open(Anchor anchor, Scratch.Call opener) {
    MemoryPressure.check();
    Handle handle = blankHandle();
    handle.open(opener);
    try (Scratch scratch = Scratch.take()) {
      handle.check(RawValue.getKind(handle.get(), scratch.out(0)));
      return of(handle, scratch.getInt(0), anchor);
    } catch (RuntimeException | Error failure) {
      handle.close();
      throw failure;
    }
  }

  static OrtBindValue of(Handle handle, int kind, Anchor anchor) {
    return switch (kind) {
      case Abi.KIND_TENSOR -> new OrtDeviceTensor(handle, anchor);
      case Abi.KIND_SEQUENCE -> new OrtSequence(handle);
      case Abi.KIND_MAP -> new OrtMap(handle);
      case Abi.KIND_OPTIONAL -> new OrtOptional(handle);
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

  /** The raw call that makes another handle to this value. */
  final long retainInto(Scratch scratch) {
    return handle.after(RawValue.retain(handle.get(), scratch.out(0)));
  }

  final int partCount() {
    return Math.toIntExact(handle.fetch(RawValue::getPartCount));
  }

  final OrtBindValue part(long index) {
    return open(
        Anchor.NONE,
        scratch -> handle.after(RawValue.getPart(handle.get(), index, scratch.out(0))));
  }
}
