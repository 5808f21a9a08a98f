package dev.ortbind.benchmarks;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;

/** The inputs, which bench/side.hpp and bench/python_peer.py make in the same way. */
final class Data {
  private Data() {}

  /** The values of a model's float input of that index. */
  static float[] floats(int count, int input) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = ((7 * i + input) % 251) / 4f - 31;
    }
    return values;
  }

  /** Token ids for a text model's first input, and ones for its masks. */
  static long[] integers(int count, int input) {
    long[] values = new long[count];
    Arrays.setAll(values, i -> input == 0 ? 1000 + 7L * i % 5000 : 1);
    return values;
  }

  static int count(long[] shape) {
    return Math.toIntExact(Arrays.stream(shape).reduce(1, (a, b) -> a * b));
  }

  static FloatBuffer direct(float[] values) {
    return directBytes(values.length * Float.BYTES).asFloatBuffer().put(0, values);
  }

  static LongBuffer direct(long[] values) {
    return directBytes(values.length * Long.BYTES).asLongBuffer().put(0, values);
  }

  /** Starts on a cache line, as ONNX Runtime's own tensors do. */
  static ByteBuffer directBytes(int bytes) {
    ByteBuffer padded = ByteBuffer.allocateDirect(bytes + 128);
    return padded.alignedSlice(64).slice(0, bytes).order(ByteOrder.nativeOrder());
  }

  static float[] toArray(FloatBuffer buffer) {
    float[] values = new float[buffer.limit()];
    buffer.get(0, values);
    return values;
  }

  static float[] join(List<float[]> parts) {
    FloatBuffer all = FloatBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
    parts.forEach(all::put);
    return all.array();
  }

  /** The floats of an array of any rank, in order. */
  static float[] flatten(Object array) {
    return array instanceof float[] flat
        ? flat
        : join(Arrays.stream((Object[]) array).map(Data::flatten).toList());
  }
}
