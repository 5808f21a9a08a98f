package dev.ortbind.benchmarks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.OrtUtil;
import dev.ortbind.ElementType;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.lang.foreign.MemorySegment;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs of a model whose inputs all have one shape, and whose outputs all have another. */
final class FixedShapes {
  private FixedShapes() {}

  /** Each input's values, flat, as a float[] or a long[]. */
  static Map<String, Object> inputs(Settings settings) {
    int count = Data.count(settings.shape("input_shape"));
    boolean integers = settings.text("input_type").equals("int64");
    Map<String, Object> inputs = new LinkedHashMap<>();
    for (String name : settings.list("inputs")) {
      int index = inputs.size();
      inputs.put(name, integers ? Data.integers(count, index) : Data.floats(count, index));
    }
    return inputs;
  }

  /** Host tensors that are bound once, as the other sides' are. */
  static class Ortbind implements Side {
    final OrtIoBinding binding;
    final List<OrtDeviceTensor> inputs = new ArrayList<>();
    final List<OrtDeviceTensor> outputs = new ArrayList<>();

    Ortbind(Settings settings) {
      IoBindingSession session = Sessions.ortbind(settings, "model");
      binding = new OrtIoBinding(session);
      long[] shape = settings.shape("input_shape");
      for (Map.Entry<String, Object> input : inputs(settings).entrySet()) {
        inputs.add(
            input.getValue() instanceof long[] integers
                ? OrtDeviceTensor.of(integers, shape)
                : OrtDeviceTensor.of((float[]) input.getValue(), shape));
        binding.bindInput(input.getKey(), inputs.getLast());
      }
      long[] outputShape = settings.shape("output_shape");
      for (String name : settings.list("outputs")) {
        outputs.add(OrtDeviceTensor.of(new float[Data.count(outputShape)], outputShape));
        binding.bindOutput(name, outputs.getLast());
      }
    }

    @Override
    public void step() {
      binding.run();
    }

    @Override
    public float[] result() {
      Sessions.requireNoRunWithoutGraph(binding);
      return Data.join(outputs.stream().map(OrtDeviceTensor::toFloatArray).toList());
    }
  }

  static final class OrtbindFetching extends Ortbind {
    OrtbindFetching(Settings settings) {
      super(settings);
      binding.bindOutput("y", OrtDeviceMemorySpec.createCpu());
    }

    @Override
    public void step() {
      binding.run();
      binding.output("y").close();
    }

    @Override
    public float[] result() {
      try (OrtDeviceTensor output = binding.output("y")) {
        return output.toFloatArray();
      }
    }
  }

  static final class OrtbindCopying extends Ortbind {
    private final float[] source = inputs.getFirst().toFloatArray();
    private final float[] target = new float[source.length];

    OrtbindCopying(Settings settings) {
      super(settings);
    }

    @Override
    public void step() {
      inputs.getFirst().copyFrom(source);
      binding.run();
      outputs.getFirst().copyTo(target);
    }

    @Override
    public float[] result() {
      return target;
    }
  }

  /** Runs from the caller's segment into another. */
  static final class OrtbindWrapping implements Side {
    private final OrtIoBinding binding;
    private final FloatBuffer target;

    OrtbindWrapping(Settings settings) {
      binding = new OrtIoBinding(Sessions.ortbind(settings, "model"));
      int count = settings.number("input_shape");
      target = Data.direct(new float[count]);
      binding.bindInput("x", wrap(Data.direct(Data.floats(count, 0))));
      binding.bindOutput("y", wrap(target));
    }

    private static OrtDeviceTensor wrap(FloatBuffer floats) {
      MemorySegment segment = MemorySegment.ofBuffer(floats);
      return OrtDeviceTensor.wrap(segment, ElementType.FLOAT32, floats.limit());
    }

    @Override
    public void step() {
      binding.run();
    }

    @Override
    public float[] result() {
      return Data.toArray(target);
    }
  }

  /** The official binding at its best: direct buffers, pinned outputs, and everything reused. */
  static class OfficialPinned implements Side {
    final List<FloatBuffer> floatInputs = new ArrayList<>();
    final List<FloatBuffer> results = new ArrayList<>();
    private final OrtSession session;
    private final OrtSession.RunOptions options;
    private final Map<String, OnnxTensor> inputs = new LinkedHashMap<>();
    private final Map<String, OnnxTensor> outputs = new LinkedHashMap<>();

    OfficialPinned(Settings settings) throws OrtException {
      session = Sessions.official(settings, "model");
      options = new OrtSession.RunOptions();
      OrtEnvironment env = OrtEnvironment.getEnvironment();
      long[] shape = settings.shape("input_shape");
      for (Map.Entry<String, Object> input : inputs(settings).entrySet()) {
        if (input.getValue() instanceof long[] integers) {
          inputs.put(input.getKey(), OnnxTensor.createTensor(env, Data.direct(integers), shape));
        } else {
          floatInputs.add(Data.direct((float[]) input.getValue()));
          inputs.put(input.getKey(), OnnxTensor.createTensor(env, floatInputs.getLast(), shape));
        }
      }
      long[] outputShape = settings.shape("output_shape");
      for (String name : settings.list("outputs")) {
        results.add(Data.direct(new float[Data.count(outputShape)]));
        outputs.put(name, OnnxTensor.createTensor(env, results.getLast(), outputShape));
      }
    }

    @Override
    public void step() throws OrtException {
      session.run(inputs, Set.of(), outputs, options).close();
    }

    @Override
    public float[] result() {
      return Data.join(results.stream().map(Data::toArray).toList());
    }
  }

  static final class OfficialCopying extends OfficialPinned {
    private final float[] source = Data.toArray(floatInputs.getFirst());
    private final float[] target = new float[source.length];

    OfficialCopying(Settings settings) throws OrtException {
      super(settings);
    }

    @Override
    public void step() throws OrtException {
      floatInputs.getFirst().put(0, source);
      super.step();
      results.getFirst().get(0, target);
    }

    @Override
    public float[] result() {
      return target;
    }
  }

  /** The official binding as it is commonly written: arrays in, and arrays out. */
  static final class OfficialArrays implements Side {
    private final OrtEnvironment env = OrtEnvironment.getEnvironment();
    private final OrtSession session;
    private final Map<String, Object> arrays;
    private final Object[] results;

    OfficialArrays(Settings settings) throws OrtException {
      session = Sessions.official(settings, "model");
      long[] shape = settings.shape("input_shape");
      arrays = inputs(settings);
      arrays.replaceAll(
          (_, flat) -> flat instanceof long[] ids ? OrtUtil.reshape(ids, shape) : flat);
      results = new Object[settings.list("outputs").size()];
    }

    @Override
    public void step() throws OrtException {
      Map<String, OnnxTensor> inputs = new HashMap<>();
      for (Map.Entry<String, Object> array : arrays.entrySet()) {
        inputs.put(array.getKey(), OnnxTensor.createTensor(env, array.getValue()));
      }
      try (OrtSession.Result result = session.run(inputs)) {
        for (int i = 0; i < results.length; i++) {
          results[i] = result.get(i).getValue();
        }
      }
      OnnxValue.close(inputs);
    }

    @Override
    public float[] result() {
      return Data.join(Arrays.stream(results).map(Data::flatten).toList());
    }
  }
}
