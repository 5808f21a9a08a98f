package dev.ortbind.benchmarks;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import dev.ortbind.ElementType;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtKvCacheOptions;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a decoder a fixed run of tokens, one at a time, and reads the logits after each. At the end
 * of the run it starts again.
 */
abstract class Decoding implements Side {
  final int batch;
  final int tokens;
  final long[] emptyCacheShape;
  private final int stride;
  private int position;
  private float[] logits = {};

  Decoding(Settings settings) {
    batch = settings.number("batch");
    tokens = settings.number("tokens");
    stride = settings.number("stride");
    emptyCacheShape = new long[] {batch, settings.number("heads"), 0, settings.number("head")};
  }

  /** Runs the model on each row's next token, and returns the logits. */
  abstract float[] decode(long[] ids, int at) throws Exception;

  @Override
  public final void step() throws Exception {
    long[] ids = new long[batch];
    for (int i = 0; i < stride; i++) {
      Arrays.setAll(ids, row -> (7L * position + row) % 32);
      logits = decode(ids, position);
      position = (position + 1) % tokens;
    }
  }

  @Override
  public float[] result() {
    return logits;
  }

  /** The inputs beside the cache, each with a row for every sequence of the batch. */
  final Map<String, long[]> integerInputs(long[] ids, int at) {
    long[] positions = new long[batch];
    Arrays.fill(positions, at);
    long[] mask = new long[batch * (at + 1)];
    Arrays.fill(mask, 1);
    return Map.of("input_ids", ids, "position_ids", positions, "attention_mask", mask);
  }

  /** Each cache input, with the output that feeds it. */
  static List<Map.Entry<String, String>> cachePairs(Iterable<String> inputs) {
    List<Map.Entry<String, String>> pairs = new ArrayList<>();
    for (String name : inputs) {
      if (name.startsWith("past_key_values")) {
        pairs.add(Map.entry(name, name.replace("past_key_values", "present")));
      }
    }
    return pairs;
  }

  static final class Ortbind extends Decoding {
    private final OrtIoBinding binding;
    private final OrtDeviceTensor input;

    Ortbind(Settings settings) {
      super(settings);
      IoBindingSession session = Sessions.ortbind(settings, "model");
      binding = new OrtIoBinding(session);
      binding.bindKvCache(tokens, new OrtKvCacheOptions().batch(batch));
      input = OrtDeviceTensor.of(new long[batch], batch, 1);
      binding.bindInput("input_ids", input);
      binding.bindOutput("logits", OrtDeviceMemorySpec.createCpu());
    }

    @Override
    float[] decode(long[] ids, int at) {
      if (at == 0) {
        binding.resetState();
      }
      input.copyFrom(ids);
      binding.run();
      try (OrtDeviceTensor output = binding.output("logits")) {
        return output.toFloatArray();
      }
    }

    @Override
    public float[] result() {
      Sessions.requireNoRunWithoutGraph(binding);
      return super.result();
    }
  }

  /**
   * What a binding without device tensors does, for a device that no peer reaches: each run's cache
   * comes to the host, and goes from there into the next run.
   */
  static final class OrtbindThroughHost extends Decoding {
    private final OrtDeviceMemorySpec host = OrtDeviceMemorySpec.createCpu();
    private final OrtIoBinding binding;
    private final List<Map.Entry<String, String>> pairs;

    OrtbindThroughHost(Settings settings) {
      super(settings);
      IoBindingSession session = Sessions.ortbind(settings, "model");
      binding = new OrtIoBinding(session);
      pairs = cachePairs(session.inputs().stream().map(port -> port.name()).toList());
      session.outputs().forEach(port -> binding.bindOutput(port.name(), host));
    }

    @Override
    float[] decode(long[] ids, int at) {
      integerInputs(ids, at)
          .forEach(
              (name, rows) -> bind(name, OrtDeviceTensor.of(rows, batch, rows.length / batch)));
      for (Map.Entry<String, String> pair : pairs) {
        bind(
            pair.getKey(),
            at == 0
                ? OrtDeviceTensor.allocate(host, ElementType.FLOAT32, emptyCacheShape)
                : binding.output(pair.getValue()));
      }
      binding.run();
      try (OrtDeviceTensor output = binding.output("logits")) {
        return output.toFloatArray();
      }
    }

    private void bind(String name, OrtDeviceTensor tensor) {
      try (tensor) {
        binding.bindInput(name, tensor);
      }
    }
  }

  /**
   * The official binding at its best: a run's cache outputs are the next one's inputs, uncopied.
   */
  static final class Official extends Decoding {
    private final OrtEnvironment env = OrtEnvironment.getEnvironment();
    private final OrtSession session;
    private final OrtSession.RunOptions options;
    private final List<Map.Entry<String, String>> pairs;
    private final Set<String> names;
    private final OnnxTensor empty;
    private final Map<String, LongBuffer> buffers = new HashMap<>();
    private OrtSession.@Nullable Result previous;

    Official(Settings settings) throws OrtException {
      super(settings);
      session = Sessions.official(settings, "model");
      options = new OrtSession.RunOptions();
      pairs = cachePairs(session.getInputNames());
      names = session.getInputNames();
      NodeInfo past = Objects.requireNonNull(session.getInputInfo().get(pairs.getFirst().getKey()));
      OnnxJavaType type = ((TensorInfo) past.getInfo()).type;
      empty = OnnxTensor.createTensor(env, Data.directBytes(0), emptyCacheShape, type);
    }

    @Override
    float[] decode(long[] ids, int at) throws OrtException {
      Map<String, OnnxTensor> integers = new HashMap<>();
      for (Map.Entry<String, long[]> input : integerInputs(ids, at).entrySet()) {
        if (!names.contains(input.getKey())) {
          continue;
        }
        long[] rows = input.getValue();
        LongBuffer buffer =
            buffers.computeIfAbsent(input.getKey(), _ -> Data.direct(new long[batch * tokens]));
        buffer.limit(rows.length).put(0, rows);
        long[] shape = {batch, rows.length / batch};
        integers.put(input.getKey(), OnnxTensor.createTensor(env, buffer, shape));
      }
      Map<String, OnnxTensor> inputs = new HashMap<>(integers);
      try (OrtSession.Result last = previous) {
        for (Map.Entry<String, String> pair : pairs) {
          OnnxValue past =
              last == null || at == 0 ? empty : last.get(pair.getValue()).orElseThrow();
          inputs.put(pair.getKey(), (OnnxTensor) past);
        }
        OrtSession.Result result = session.run(inputs, options);
        previous = result;
        OnnxValue.close(integers);
        return ((OnnxTensor) result.get(0)).getFloatBuffer().array();
      }
    }
  }
}
