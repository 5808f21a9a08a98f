package dev.ortbind.benchmarks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.ElementType;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.nio.FloatBuffer;
import java.util.Map;

/** Two models in a row. A small input and output are on the host; what lies between is large. */
final class Chain {
  private static final int WIDTH = 1024;

  private Chain() {}

  /** Keeps the tensor between the models in the memory that the setting {@code between} names. */
  static final class Ortbind implements Side {
    private final OrtIoBinding first;
    private final OrtIoBinding second;
    private final OrtDeviceTensor output;

    Ortbind(Settings settings) {
      first = new OrtIoBinding(Sessions.ortbind(settings, "first"));
      second = new OrtIoBinding(Sessions.ortbind(settings, "second"));
      int rows = settings.number("rows");
      OrtDeviceMemorySpec memory = OrtDeviceMemorySpec.of(settings.text("between"));
      OrtDeviceTensor between = OrtDeviceTensor.allocate(memory, ElementType.FLOAT32, rows, WIDTH);
      output = OrtDeviceTensor.of(new float[rows], rows, 1);
      first.bindInput("x", OrtDeviceTensor.of(Data.floats(rows, 0), rows, 1));
      first.bindOutput("y", between);
      second.bindInput("x", between);
      second.bindOutput("y", output);
    }

    @Override
    public void step() {
      first.run();
      second.run();
    }

    @Override
    public float[] result() {
      return output.toFloatArray();
    }
  }

  /** The official binding at its best: direct buffers and pinned outputs, all on the host. */
  static final class Official implements Side {
    private final OrtSession first;
    private final OrtSession second;
    private final FloatBuffer results;
    private final OnnxTensor input;
    private final OnnxTensor between;
    private final OnnxTensor output;

    Official(Settings settings) throws OrtException {
      first = Sessions.official(settings, "first");
      second = Sessions.official(settings, "second");
      int rows = settings.number("rows");
      results = Data.direct(new float[rows]);
      input = tensor(Data.direct(Data.floats(rows, 0)), rows);
      between = tensor(Data.direct(new float[rows * WIDTH]), rows);
      output = tensor(results, rows);
    }

    private static OnnxTensor tensor(FloatBuffer values, int rows) throws OrtException {
      long[] shape = {rows, values.limit() / rows};
      return OnnxTensor.createTensor(OrtEnvironment.getEnvironment(), values, shape);
    }

    @Override
    public void step() throws OrtException {
      first.run(Map.of("x", input), Map.of("y", between)).close();
      second.run(Map.of("x", between), Map.of("y", output)).close();
    }

    @Override
    public float[] result() {
      return Data.toArray(results);
    }
  }
}
