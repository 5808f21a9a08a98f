package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.RawOptional;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;

/**
 * A tensor or sequence that may be absent, on the host.
 *
 * <p>An optional input also takes its content as it is, with no copy.
 */
public final class OrtOptional extends OrtBindValue {
  OrtOptional(Handle handle) {
    super(handle, Anchor.NONE);
  }

  private OrtOptional(Scratch.Call opener) {
    this(blankHandle());
    handle.open(opener);
  }

  /** Copies a tensor or sequence into an optional. It stays the caller's to close. */
  public static OrtOptional of(OrtBindValue content) {
    return new OrtOptional(
        scratch ->
            content.handle.after(
                RawOptional.create(content.handle.get(), scratch.out(0), content.anchor.hold())));
  }

  /** Makes an optional with no content. */
  public static OrtOptional empty() {
    OnnxRuntime.load();
    return new OrtOptional(scratch -> RawOptional.create(0, scratch.out(0), MemorySegment.NULL));
  }

  /** Returns whether it has content. */
  public boolean isPresent() {
    return partCount() > 0;
  }

  /** Returns a copy of the content, for the caller to close. It is an error if there is none. */
  public OrtBindValue get() {
    return part(0);
  }

  @Override
  public OrtValueKind kind() {
    return OrtValueKind.OPTIONAL;
  }

  @Override
  public OrtOptional retain() {
    return new OrtOptional(this::retainInto);
  }
}
