package dev.ortbind.benchmarks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBatcher;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtRunResult;
import dev.ortbind.OrtStream;
import dev.ortbind.benchmarks.Traffic.Input;
import dev.ortbind.benchmarks.Traffic.Request;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Ways to serve many callers. All have their input tensors made before they are timed. */
final class Serving {
  private Serving() {}

  private static boolean hasState(Settings settings) {
    return settings.text("traffic").equals("speech");
  }

  private static OnnxTensor officialTensor(Input input) throws OrtException {
    OrtEnvironment env = OrtEnvironment.getEnvironment();
    return input.values() instanceof long[] integers
        ? OnnxTensor.createTensor(env, Data.direct(integers), input.shape())
        : OnnxTensor.createTensor(env, Data.direct((float[]) input.values()), input.shape());
  }

  /** ortbind, with one run for each request. */
  static class Plain extends Callers {
    final IoBindingSession session;
    final List<Map<String, OrtDeviceTensor>> inputs;
    final String output = requests.getFirst().output();

    Plain(Settings settings) {
      super(settings);
      session = Sessions.ortbind(settings, "model");
      inputs = requests.stream().map(Plain::tensors).toList();
    }

    @Override
    Caller connect(int caller) {
      List<String> outputs = List.of(output);
      return request -> read(session.runWithBinding(inputs.get(request), outputs));
    }

    final float[] read(OrtRunResult result) {
      try (result) {
        return result.get(output).toFloatArray();
      }
    }

    private static Map<String, OrtDeviceTensor> tensors(Request request) {
      return request.inputs().stream().collect(Collectors.toMap(Input::name, Plain::tensor));
    }

    private static OrtDeviceTensor tensor(Input input) {
      if (input.shape().length == 0) {
        return OrtDeviceTensor.scalar(((long[]) input.values())[0]);
      }
      return input.values() instanceof long[] integers
          ? OrtDeviceTensor.of(integers, input.shape())
          : OrtDeviceTensor.of((float[]) input.values(), input.shape());
    }
  }

  /** A batcher that is told the padding and the state, and nothing about sizes. */
  static final class Batched extends Plain {
    private final OrtBatcher batcher;
    private final boolean hasState;

    Batched(Settings settings) {
      super(settings);
      hasState = hasState(settings);
      OrtBatcher.Builder builder = OrtBatcher.builder(session).outputs(output);
      if (hasState) {
        builder.state("stateN", "state");
      }
      if (inputs.getFirst().containsKey("attention_mask")) {
        Traffic.TEXT_INPUTS.forEach(name -> builder.padding(name, 0));
      }
      batcher = builder.build();
    }

    @Override
    Caller connect(int caller) {
      if (!hasState) {
        return request -> read(batcher.run(inputs.get(request)));
      }
      OrtStream stream = batcher.openStream();
      return new Caller() {
        @Override
        public float[] ask(int request) {
          return read(stream.run(inputs.get(request)));
        }

        @Override
        public void hangUp() {
          stream.close();
        }
      };
    }
  }

  /** One thread that submits all its requests before it reads any answer. */
  static final class Queued implements Side {
    private final OrtBatcher batcher;
    private final List<Map<String, OrtDeviceTensor>> inputs;
    private List<float[]> answers = List.of();

    Queued(Settings settings) {
      inputs = Traffic.of(settings).stream().map(Plain::tensors).toList();
      var builder = OrtBatcher.builder(Sessions.ortbind(settings, "model"));
      batcher = builder.maxQueuedRequests(inputs.size()).build();
    }

    @Override
    public void step() {
      batcher.pause();
      var pending = inputs.stream().map(batcher::submit).toList();
      batcher.resume();
      answers = new ArrayList<>();
      for (var future : pending) {
        try (OrtRunResult result = future.join()) {
          answers.add(result.get("y").toFloatArray());
        }
      }
    }

    @Override
    public float[] result() {
      return Data.join(answers);
    }
  }

  /** The official binding, with one run for each request, from and into direct buffers. */
  static final class Official extends Callers {
    private static final long[] STATE_SHAPE = {2, 1, 128};

    private final OrtEnvironment env = OrtEnvironment.getEnvironment();
    private final OrtSession session;
    private final OrtSession.RunOptions options;
    private final List<Map<String, OnnxTensor>> inputs = new ArrayList<>();
    private final List<Map<String, OnnxTensor>> outputs = new ArrayList<>();
    private final List<FloatBuffer> answers = new ArrayList<>();
    private final List<FloatBuffer> firstStates = new ArrayList<>();

    Official(Settings settings) throws OrtException {
      super(settings);
      session = Sessions.official(settings, "model");
      options = new OrtSession.RunOptions();
      for (Request request : requests) {
        var tensors = new HashMap<String, OnnxTensor>();
        for (Input input : request.inputs()) {
          tensors.put(input.name(), officialTensor(input));
        }
        inputs.add(tensors);
        answers.add(Data.direct(new float[Data.count(request.outputShape())]));
        var answer = OnnxTensor.createTensor(env, answers.getLast(), request.outputShape());
        outputs.add(new HashMap<>(Map.of(request.output(), answer)));
      }
      for (int caller = 0; hasState(settings) && caller < callers; caller++) {
        addState(caller);
      }
    }

    @Override
    Caller connect(int caller) {
      if (!firstStates.isEmpty()) {
        firstStates.get(caller).put(0, new float[Data.count(STATE_SHAPE)]);
      }
      return request -> {
        session.run(inputs.get(request), Set.of(), outputs.get(request), options).close();
        return Data.toArray(answers.get(request));
      };
    }

    /** A caller's requests, of which it has an even number, swap two buffers between them. */
    private void addState(int caller) throws OrtException {
      firstStates.add(Data.direct(new float[Data.count(STATE_SHAPE)]));
      FloatBuffer second = Data.direct(new float[Data.count(STATE_SHAPE)]);
      OnnxTensor[] states = {
        OnnxTensor.createTensor(env, firstStates.getLast(), STATE_SHAPE),
        OnnxTensor.createTensor(env, second, STATE_SHAPE)
      };
      int share = requests.size() / callers;
      for (int i = 0; i < share; i++) {
        inputs.get(caller * share + i).put("state", states[i % 2]);
        outputs.get(caller * share + i).put("stateN", states[1 - i % 2]);
      }
    }
  }

  /** The official binding on texts in the order of their arrival, 32 at a time, padded. */
  static final class Unsorted implements Side {
    private static final int BATCH = 32;

    private final List<Request> requests;
    private final OrtSession session;
    private final List<Map<String, OnnxTensor>> batches = new ArrayList<>();
    private final float[][] answers;

    Unsorted(Settings settings) throws OrtException {
      requests = Traffic.of(settings);
      session = Sessions.official(settings, "model");
      answers = new float[requests.size()][];
      for (int first = 0; first < requests.size(); first += BATCH) {
        batches.add(padded(requests.subList(first, first + BATCH)));
      }
    }

    @Override
    public void step() throws OrtException {
      Set<String> wanted = Set.of(requests.getFirst().output());
      for (int batch = 0; batch < batches.size(); batch++) {
        try (OrtSession.Result result = session.run(batches.get(batch), wanted)) {
          FloatBuffer all = ((OnnxTensor) result.get(0)).getFloatBuffer();
          for (int row = 0; row < BATCH; row++) {
            int request = batch * BATCH + row;
            answers[request] = new float[Data.count(requests.get(request).outputShape())];
            all.get(row * (all.limit() / BATCH), answers[request]);
          }
        }
      }
    }

    @Override
    public float[] result() {
      return Data.join(List.of(answers));
    }

    private static Map<String, OnnxTensor> padded(List<Request> batch) throws OrtException {
      int length = batch.stream().mapToInt(one -> (int) one.outputShape()[1]).max().orElseThrow();
      var tensors = new HashMap<String, OnnxTensor>();
      for (int input = 0; input < Traffic.TEXT_INPUTS.size(); input++) {
        long[] values = new long[BATCH * length];
        for (int row = 0; row < BATCH; row++) {
          long[] own = (long[]) batch.get(row).inputs().get(input).values();
          System.arraycopy(own, 0, values, row * length, own.length);
        }
        String name = Traffic.TEXT_INPUTS.get(input);
        tensors.put(name, officialTensor(new Input(name, values, BATCH, length)));
      }
      return tensors;
    }
  }
}
