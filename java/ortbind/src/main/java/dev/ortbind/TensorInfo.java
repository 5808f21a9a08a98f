package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawTensor;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;

/** What never changes about a tensor, read in one call. */
final class TensorInfo {
  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  final ElementType type;
  final long[] shape;
  final long bytes;
  private final int flags;
  private final long memoryName;

  TensorInfo(Handle tensor) {
    try (Scratch scratch = Scratch.take()) {
      tensor.check(
          RawTensor.describe(
              tensor.get(),
              scratch.out(0),
              scratch.shape(),
              scratch.out(1),
              scratch.out(2),
              scratch.out(3),
              scratch.out(4)));
      type = ElementType.ofOnnxNumber(scratch.getInt(0));
      shape = scratch.getShape((int) scratch.getLong(1));
      bytes = scratch.getLong(2);
      flags = scratch.getInt(3);
      memoryName = scratch.getLong(4);
    }
  }

  long elementCount() {
    long count = 1;
    for (long dimension : shape) {
      count *= dimension;
    }
    return count;
  }

  /** The length of an array for all elements. */
  int arrayLength() {
    return arrayLength(elementCount());
  }

  /** The same for bytes, which hold several elements of a packed type. */
  int byteArrayLength() {
    return arrayLength(Math.min(bytes, elementCount()));
  }

  boolean isReadOnly() {
    return (flags & Abi.FLAG_READ_ONLY) != 0;
  }

  boolean isHostAccessible() {
    return (flags & Abi.FLAG_HOST_ACCESSIBLE) != 0;
  }

  String memoryName() {
    return Texts.read(memoryName);
  }

  private static int arrayLength(long count) {
    if (count > MAX_ARRAY_LENGTH) {
      throw new OrtBindException(
          Code.SHAPE_MISMATCH,
          "%d elements do not fit in a Java array: use view(arena), or copyTo(first, array)"
              .formatted(count));
    }
    return (int) count;
  }
}
