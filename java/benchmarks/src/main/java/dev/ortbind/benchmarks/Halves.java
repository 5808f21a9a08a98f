package dev.ortbind.benchmarks;

import ai.onnxruntime.platform.Fp16Conversions;
import dev.ortbind.ElementType;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;

/** Converts floats to float16, or back, as the setting {@code to} says. */
final class Halves {
  private Halves() {}

  static final class Ortbind implements Side {
    private final boolean narrowing;
    private final float[] floats;
    private final OrtDeviceTensor halves;

    Ortbind(Settings settings) {
      narrowing = settings.text("to").equals("float16");
      float[] values = Data.floats(settings.number("count"), 0);
      OrtDeviceMemorySpec cpu = OrtDeviceMemorySpec.createCpu();
      halves = OrtDeviceTensor.allocate(cpu, ElementType.FLOAT16, values.length);
      floats = narrowing ? values : new float[values.length];
      if (!narrowing) {
        halves.copyFrom(values);
      }
    }

    @Override
    public void step() {
      if (narrowing) {
        halves.copyFrom(floats);
      } else {
        halves.copyTo(floats);
      }
    }

    @Override
    public float[] result() {
      return narrowing ? halves.toFloatArray() : floats;
    }
  }

  static final class Official implements Side {
    private final boolean narrowing;
    private FloatBuffer floats;
    private ShortBuffer halves;

    Official(Settings settings) {
      narrowing = settings.text("to").equals("float16");
      floats = FloatBuffer.wrap(Data.floats(settings.number("count"), 0));
      halves = Fp16Conversions.convertFloatBufferToFp16Buffer(floats);
    }

    @Override
    public void step() {
      if (narrowing) {
        halves = Fp16Conversions.convertFloatBufferToFp16Buffer(floats);
      } else {
        floats = Fp16Conversions.convertFp16BufferToFloatBuffer(halves);
      }
    }

    @Override
    public float[] result() {
      return Data.toArray(
          narrowing ? Fp16Conversions.convertFp16BufferToFloatBuffer(halves) : floats);
    }
  }
}
