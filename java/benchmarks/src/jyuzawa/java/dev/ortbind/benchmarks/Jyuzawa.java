package dev.ortbind.benchmarks;

import static com.jyuzawa.onnxruntime.OnnxTensorElementDataType.FLOAT;
import static com.jyuzawa.onnxruntime.OnnxTensorElementDataType.INT64;

import com.jyuzawa.onnxruntime.Environment;
import com.jyuzawa.onnxruntime.IoBinding;
import com.jyuzawa.onnxruntime.OnnxRuntime;
import com.jyuzawa.onnxruntime.OnnxRuntimeLoggingLevel;
import com.jyuzawa.onnxruntime.OnnxTensor;
import com.jyuzawa.onnxruntime.OnnxValue;
import com.jyuzawa.onnxruntime.Session;
import com.jyuzawa.onnxruntime.Transaction;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The sides of com.jyuzawa:onnxruntime-api. They are outside Maven's build, and are compiled by
 * {@code ./dev bench} when it has that jar.
 *
 * <p>Where shapes change they use the runs whose values the garbage collector frees, since closing
 * a Transaction closes a shared arena for each value, which is far slower.
 */
final class Jyuzawa {
  private static final Environment ENV =
      OnnxRuntime.get()
          .getApi()
          .newEnvironment()
          .setLogSeverityLevel(OnnxRuntimeLoggingLevel.ERROR)
          .build();

  private Jyuzawa() {}

  private static Session.Builder session(Settings settings) {
    return ENV.newSession().setPath(settings.path("model")).setIntraOpNumThreads(1);
  }

  private static OnnxTensor tensor(long[] values, long... shape) {
    OnnxTensor tensor = ENV.newTensor(INT64, Arrays.stream(shape).boxed().toList());
    tensor.getLongBuffer().put(values);
    return tensor;
  }

  private static float[] floats(OnnxValue value) {
    return Data.toArray(value.asTensor().getFloatBuffer());
  }

  /** Its IoBinding, which needs a model of fixed shapes, and so the free dimension set. */
  static final class Bound implements Side {
    private final IoBinding binding;

    Bound(Settings settings) throws IOException {
      Map<String, Integer> length = Map.of("n", settings.number("input_shape"));
      var builder = session(settings).setFreeDimensionOverrideByName(length).build().newIoBinding();
      settings.list("inputs").forEach(builder::bindInput);
      settings.list("outputs").forEach(builder::bindOutput);
      binding = builder.build();
      FixedShapes.inputs(settings)
          .forEach(
              (name, values) ->
                  binding.getInputs().get(name).asTensor().getFloatBuffer().put((float[]) values));
    }

    @Override
    public void step() {
      binding.run();
    }

    @Override
    public float[] result() {
      return Data.join(binding.getOutputs().getList().stream().map(Jyuzawa::floats).toList());
    }
  }

  /** Plain runs on reused inputs: fixing a real model's shapes would optimise it differently. */
  static final class Text implements Side {
    private final Transaction.Builder runs;
    private final Map<String, Object> inputs = new HashMap<>();
    private final List<String> outputs;
    private OnnxValue output;

    Text(Settings settings) throws IOException {
      runs = session(settings).build().newTransaction();
      outputs = settings.list("outputs");
      long[] shape = settings.shape("input_shape");
      FixedShapes.inputs(settings)
          .forEach((name, values) -> inputs.put(name, tensor((long[]) values, shape)));
    }

    @Override
    public void step() {
      output = runs.run(inputs, outputs).get(0);
    }

    @Override
    public float[] result() {
      return floats(output);
    }
  }

  static final class Request extends Requests {
    private final Transaction.Builder runs;

    Request(Settings settings) throws IOException {
      super(settings);
      runs = session(settings).build().newTransaction();
    }

    @Override
    float[] serve(float[] request) {
      OnnxTensor input = ENV.newTensor(FLOAT, List.of((long) request.length));
      input.getFloatBuffer().put(request);
      return floats(runs.run(Map.of("x", input), List.of("y")).get(0));
    }
  }
}
