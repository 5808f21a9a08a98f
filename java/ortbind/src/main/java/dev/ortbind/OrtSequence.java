package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Downcalls;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.RawSequence;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.List;

/** An immutable list of tensors of one type, or of maps, on the host. */
public final class OrtSequence extends OrtBindValue {
  OrtSequence(Handle handle) {
    super(handle, Anchor.NONE);
  }

  private OrtSequence(Scratch.Call opener) {
    this(blankHandle());
    handle.open(opener);
  }

  /** Copies one or more items into a sequence. They stay the caller's to close. */
  public static OrtSequence of(List<? extends OrtBindValue> items) {
    return create(List.copyOf(items), Abi.TYPE_UNDEFINED);
  }

  /** Makes a sequence with no items, which still has their type. */
  public static OrtSequence empty(ElementType type) {
    return create(List.of(), type.onnxNumber());
  }

  /** Returns the number of items. */
  public int size() {
    return partCount();
  }

  /** Returns a copy of an item, for the caller to close. */
  public OrtBindValue get(int index) {
    return part(index);
  }

  /** Like {@link #get}, for a sequence of tensors. */
  public OrtDeviceTensor tensor(int index) {
    return part(index).asTensor("item " + index, "get(index)");
  }

  @Override
  public OrtValueKind kind() {
    return OrtValueKind.SEQUENCE;
  }

  @Override
  public OrtSequence retain() {
    return new OrtSequence(this::retainInto);
  }

  private static OrtSequence create(List<OrtBindValue> items, int type) {
    OnnxRuntime.load();
    long[] numbers = items.stream().mapToLong(item -> item.handle.get()).toArray();
    MemorySegment[] holds = Anchor.holds(items.stream().map(item -> item.anchor).toList());
    try {
      return new OrtSequence(
          scratch -> {
            MemorySegment list = scratch.shape(numbers);
            MemorySegment out = scratch.out(0);
            return holds.length == 0
                ? RawSequence.create(list, numbers.length, type, out)
                : RawSequence.createHoldingAll(
                    list, numbers.length, type, out, Anchor.padded(holds, Downcalls.MAX_HOLDS));
          });
    } finally {
      Reference.reachabilityFence(items);
    }
  }
}
