package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Errors;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** NIO buffers as host data: from position to limit, in either byte order. */
final class Buffers {
  private Buffers() {}

  /** The elements in the machine's byte order, which may take a copy. */
  static HostData source(Buffer buffer) {
    if (buffer instanceof ByteBuffer) {
      return HostData.raw(MemorySegment.ofBuffer(buffer));
    }
    ValueLayout layout = layout(buffer);
    MemorySegment elements = MemorySegment.ofBuffer(buffer);
    if (!isDirectlyUsable(elements, layout)) {
      MemorySegment turned = temporary(elements.byteSize());
      turn(elements, layout, turned, layout.withOrder(ByteOrder.nativeOrder()));
      elements = turned;
    }
    return HostData.typed(elements, type(buffer), buffer.remaining());
  }

  static void read(OrtDeviceTensor tensor, long first, Buffer target) {
    MemorySegment elements = writable(MemorySegment.ofBuffer(requireNumeric(target)));
    if (target instanceof ByteBuffer) {
      HostData.raw(elements).readFrom(tensor, first);
      return;
    }
    ValueLayout layout = layout(target);
    boolean direct = isDirectlyUsable(elements, layout);
    MemorySegment landing = direct ? elements : temporary(elements.byteSize());
    HostData.typed(landing, type(target), target.remaining()).readFrom(tensor, first);
    if (!direct) {
      turn(landing, layout.withOrder(ByteOrder.nativeOrder()), elements, layout);
    }
  }

  /** A downcall would write into a read-only segment without a word. */
  static MemorySegment writable(MemorySegment target) {
    if (target.isReadOnly()) {
      throw Errors.invalid("cannot copy into a read-only buffer or segment");
    }
    return target;
  }

  // A view of a ByteBuffer can start at any byte, and the core reads whole elements.
  private static boolean isDirectlyUsable(MemorySegment elements, ValueLayout layout) {
    return layout.order() == ByteOrder.nativeOrder() && elements.address() % layout.byteSize() == 0;
  }

  private static MemorySegment temporary(long bytes) {
    return MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(bytes, Long.BYTES))])
        .asSlice(0, bytes);
  }

  private static void turn(
      MemorySegment source, ValueLayout from, MemorySegment target, ValueLayout to) {
    MemorySegment.copy(source, from, 0, target, to, 0, source.byteSize() / from.byteSize());
    HostData.countStaged(source.byteSize());
  }

  private static Buffer requireNumeric(Buffer buffer) {
    if (buffer instanceof CharBuffer) {
      throw notNumeric();
    }
    return buffer;
  }

  private static ValueLayout layout(Buffer buffer) {
    return switch (buffer) {
      case FloatBuffer floats -> ValueLayout.JAVA_FLOAT_UNALIGNED.withOrder(floats.order());
      case DoubleBuffer doubles -> ValueLayout.JAVA_DOUBLE_UNALIGNED.withOrder(doubles.order());
      case LongBuffer longs -> ValueLayout.JAVA_LONG_UNALIGNED.withOrder(longs.order());
      case IntBuffer ints -> ValueLayout.JAVA_INT_UNALIGNED.withOrder(ints.order());
      case ShortBuffer shorts -> ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(shorts.order());
      default -> throw notNumeric();
    };
  }

  private static int type(Buffer buffer) {
    return switch (buffer) {
      case FloatBuffer unused -> Abi.TYPE_FLOAT32;
      case DoubleBuffer unused -> Abi.TYPE_FLOAT64;
      case LongBuffer unused -> Abi.TYPE_INT64;
      case IntBuffer unused -> Abi.TYPE_INT32;
      case ShortBuffer unused -> Abi.TYPE_INT16;
      default -> throw notNumeric();
    };
  }

  private static OrtBindException notNumeric() {
    return Errors.invalid("a CharBuffer holds no tensor elements: use a ShortBuffer or a String[]");
  }
}
