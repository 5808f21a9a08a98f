package dev.ortbind;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.OnnxRuntime;
import dev.ortbind.internal.RawTensor;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/** Java's strings on their way into tensors. */
final class StringTensors {
  private StringTensors() {}

  static OrtDeviceTensor create(String[] strings, long[] shape) {
    OnnxRuntime.load();
    OrtDeviceTensor tensor = OrtDeviceTensor.allocateIn(0, Abi.TYPE_STRING, shape);
    try {
      write(tensor, strings);
      return tensor;
    } catch (RuntimeException | Error failure) {
      tensor.close();
      throw failure;
    }
  }

  static void write(OrtDeviceTensor tensor, String[] strings) {
    byte[][] encoded = new byte[strings.length][];
    long[] lengths = new long[strings.length];
    long total = 0;
    for (int i = 0; i < strings.length; i++) {
      String text = Objects.requireNonNull(strings[i], "a tensor cannot hold a null string");
      encoded[i] = Texts.requireUnicode(text).getBytes(UTF_8);
      lengths[i] = encoded[i].length;
      total += lengths[i];
    }
    try (Scratch scratch = Scratch.take()) {
      MemorySegment data = scratch.allocate(total);
      long offset = 0;
      for (byte[] bytes : encoded) {
        MemorySegment.copy(bytes, 0, data, JAVA_BYTE, offset, bytes.length);
        offset += bytes.length;
      }
      tensor.handle.check(
          RawTensor.writeStrings(
              tensor.handle.get(), data, scratch.shape(lengths), lengths.length));
    }
  }
}
