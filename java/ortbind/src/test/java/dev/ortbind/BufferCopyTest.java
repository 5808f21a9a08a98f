package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.SHAPE_MISMATCH;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BufferCopyTest {
  /** Buffers of six floats, held in every way that NIO allows. */
  static Stream<FloatBuffer> floatBuffers() {
    var buffers = new ArrayList<FloatBuffer>();
    buffers.add(FloatBuffer.allocate(6));
    buffers.add(FloatBuffer.allocate(9).slice(3, 6));
    for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
      for (int offset : new int[] {0, 1, 8}) {
        buffers.add(ByteBuffer.allocate(32).slice(offset, 24).order(order).asFloatBuffer());
        buffers.add(ByteBuffer.allocateDirect(32).slice(offset, 24).order(order).asFloatBuffer());
      }
    }
    return buffers.stream();
  }

  @ParameterizedTest
  @MethodSource("floatBuffers")
  void aBufferIsReadFromPositionToLimit(FloatBuffer buffer) {
    buffer.put(new float[] {9, 1, 2, 3, 4, 9}).position(1).limit(5);
    OrtDeviceTensor tensor = rows(0, 0, 0, 0);
    tensor.copyFrom(buffer);
    assertThat(tensor.toFloatArray()).containsExactly(1, 2, 3, 4);
    assertThat(buffer.position()).isEqualTo(1);
    OrtDeviceTensor made = own(OrtDeviceTensor.of(buffer.asReadOnlyBuffer()));
    assertThat(made.toFloatArray()).containsExactly(1, 2, 3, 4);
  }

  @ParameterizedTest
  @MethodSource("floatBuffers")
  void aBufferIsWrittenFromPositionToLimit(FloatBuffer buffer) {
    OrtDeviceTensor tensor = rows(1, 2, 3, 4);
    tensor.copyTo(buffer.position(1).limit(5));
    tensor.copyTo(2, buffer.limit(6).position(5));
    float[] all = new float[6];
    buffer.get(0, all);
    assertThat(all).containsExactly(0, 1, 2, 3, 4, 3);
  }

  @Test
  void eachTypedBufferHasItsType() {
    ByteBuffer bytes = ByteBuffer.wrap(new byte[] {0x40, 0, 0, 0, 0, 0, 0, 1});
    assertThat(own(OrtDeviceTensor.of(bytes.asShortBuffer())).toShortArray())
        .containsExactly(0x4000, 0, 0, 1);
    assertThat(own(OrtDeviceTensor.of(bytes.asIntBuffer())).toIntArray())
        .containsExactly(1 << 30, 1);
    assertThat(own(OrtDeviceTensor.of(bytes.asLongBuffer())).toLongArray())
        .containsExactly((1L << 62) + 1);
    assertThat(own(OrtDeviceTensor.of(bytes.asDoubleBuffer())).toDoubleArray())
        .containsExactly(Math.nextUp(2.0));
  }

  @Test
  void byteBuffersAndSegmentsAreRawBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(8).order(ByteOrder.nativeOrder());
    bytes.putFloat(1).putFloat(2).flip().order(ByteOrder.BIG_ENDIAN);
    assertThat(own(OrtDeviceTensor.of(bytes, FLOAT32, 2)).toFloatArray()).containsExactly(1, 2);
    OrtDeviceTensor tensor = rows(0, 0);
    tensor.copyFrom(bytes);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment second = arena.allocate(JAVA_FLOAT);
      tensor.copyTo(4, second);
      assertThat(second.get(JAVA_FLOAT, 0)).isEqualTo(2);
      assertRefused(SHAPE_MISMATCH, () -> tensor.copyFrom(second));
    }
  }

  @Test
  void aReadOnlyTargetIsNeverWritten() {
    OrtDeviceTensor tensor = rows(1, 2);
    ByteBuffer target = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder());
    ByteBuffer readOnly = target.asReadOnlyBuffer();
    assertRefused(INVALID_ARGUMENT, () -> tensor.copyTo(readOnly), "read-only");
    assertRefused(INVALID_ARGUMENT, () -> tensor.copyTo(readOnly.asFloatBuffer()), "read-only");
    assertRefused(
        INVALID_ARGUMENT, () -> tensor.copyTo(MemorySegment.ofBuffer(readOnly)), "read-only");
    assertThat(target.getLong()).isZero();
  }

  @Test
  void buffersWithNoElementTypeAreRefused() {
    assertRefused(INVALID_ARGUMENT, () -> OrtDeviceTensor.of(ByteBuffer.allocate(4), 1), "type");
    assertRefused(INVALID_ARGUMENT, () -> OrtDeviceTensor.of(CharBuffer.wrap("ab")), "CharBuffer");
    assertRefused(INVALID_ARGUMENT, () -> rows(1, 2).copyTo(CharBuffer.allocate(4)), "CharBuffer");
  }

  @Test
  void copiesLargerThanTheScratchBlockArriveWhole() {
    float[] values = new float[100_000];
    for (int i = 0; i < values.length; i++) {
      values[i] = i;
    }
    assertThat(rows(values).toFloatArray()).isEqualTo(values);
  }
}
