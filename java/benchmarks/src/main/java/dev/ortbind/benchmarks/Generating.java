package dev.ortbind.benchmarks;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import dev.ortbind.OrtGenerator;
import dev.ortbind.OrtSampling;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Answers a list of requests greedily. tools/dev/benchmarks/_generation.py describes them. */
abstract class Generating implements Side {
  @SuppressWarnings("ArrayRecordComponent") // Requests are never compared.
  record Request(long[] prompt, int newTokens) {}

  final List<Request> requests = new ArrayList<>();
  List<long[]> answers = List.of();
  final int vocabulary;
  private final int compared;

  Generating(Settings settings) {
    long[] prompts = settings.shape("prompts");
    long[] newTokens = settings.shape("answers");
    compared = prompts.length;
    vocabulary = settings.number("vocabulary");
    for (int number = 0; number < settings.number("requests"); number++) {
      int kind = number % prompts.length;
      long[] prompt = prompt(number, prompts[kind]);
      Arrays.setAll(prompt, i -> prompt[i] % vocabulary);
      requests.add(new Request(prompt, (int) newTokens[kind]));
    }
  }

  static long[] prompt(long number, long length) {
    return LongStream.range(0, length)
        .map(i -> 100 + (7919 * number + 1543 * i) % 40_000)
        .toArray();
  }

  @Override
  public float[] result() {
    FloatBuffer ids = FloatBuffer.allocate(compared * 4);
    for (long[] answer : answers.subList(0, compared)) {
      Arrays.stream(answer).limit(4).forEach(id -> ids.put((float) id));
    }
    return ids.array();
  }

  /** Each caller takes the next request once it has its answer. */
  static final class Ortbind extends Generating {
    private final OrtGenerator generator;
    private final ExecutorService callers;
    private int round;

    Ortbind(Settings settings) {
      super(settings);
      callers = Executors.newFixedThreadPool(settings.number("callers"));
      generator =
          OrtGenerator.builder(Sessions.ortbind(settings, "model"))
              .maxSequences(settings.number("callers"))
              .maxTokens(settings.number("max_tokens"))
              .build();
    }

    @Override
    public void step() throws InterruptedException, ExecutionException {
      // A round must not find the prompts of the last one in the cache.
      String key = "round " + round++;
      List<Future<long[]>> pending = new ArrayList<>();
      for (Request request : requests) {
        var sampling = new OrtSampling().maxNewTokens(request.newTokens()).prefixKey(key);
        pending.add(callers.submit(() -> generator.submit(request.prompt(), sampling).await()));
      }
      answers = new ArrayList<>();
      for (Future<long[]> answer : pending) {
        answers.add(answer.get());
      }
    }
  }

  /** One token for a prompt that starts with so many tokens of the one before it. */
  static final class FirstToken implements Side {
    private final OrtGenerator generator;
    private final long[] prompt;
    private final int cached;
    private final long[] first;
    private int round;

    FirstToken(Settings settings) {
      generator = OrtGenerator.builder(Sessions.ortbind(settings, "model")).build();
      prompt = prompt(0, settings.number("prompt"));
      cached = settings.number("cached");
      first = generator.submit(prompt, new OrtSampling().maxNewTokens(1)).await();
    }

    @Override
    public void step() {
      prompt[cached] = 40_100L + round++;
      try (var answer = generator.submit(prompt, new OrtSampling().maxNewTokens(1))) {
        answer.await();
        if (answer.cachedTokens() != cached) {
          throw new IllegalStateException(answer.cachedTokens() + " tokens were reused");
        }
      }
    }

    @Override
    public float[] result() {
      return new float[] {(float) first[0]};
    }
  }

  /**
   * One request at a time. With {@code in_place}, each past is pinned as its own present; else a
   * run's cache outputs are the next one's inputs. Logits are written to one direct buffer.
   */
  static final class Official extends Generating {
    private final OrtEnvironment env = OrtEnvironment.getEnvironment();
    private final OrtSession session;
    private final OrtSession.RunOptions options;
    private final List<Map.Entry<String, String>> pairs;
    private final Map<String, OnnxTensor> pasts = new HashMap<>();
    private final Map<String, OnnxTensor> presents = new HashMap<>();
    private final Map<String, LongBuffer> integers = new HashMap<>();
    private final FloatBuffer logits;
    private OrtSession.@Nullable Result previous;

    Official(Settings settings) throws OrtException {
      super(settings);
      session = Sessions.official(settings, "model");
      options = new OrtSession.RunOptions();
      pairs = Decoding.cachePairs(session.getInputNames());
      int room =
          requests.stream().mapToInt(r -> r.prompt().length + r.newTokens()).max().orElseThrow();
      logits = Data.direct(new float[room * vocabulary]);
      boolean inPlace = settings.flag("in_place");
      for (Map.Entry<String, String> pair : pairs) {
        NodeInfo port = Objects.requireNonNull(session.getInputInfo().get(pair.getKey()));
        OnnxJavaType type = ((TensorInfo) port.getInfo()).type;
        long[] shape = {1, settings.number("heads"), inPlace ? room : 0, settings.number("head")};
        var bytes = Data.directBytes(Data.count(shape) * type.size);
        var past = OnnxTensor.createTensor(env, bytes, shape, type);
        pasts.put(pair.getKey(), past);
        if (inPlace) {
          presents.put(pair.getValue(), past);
        }
      }
      for (String name : session.getInputNames()) {
        if (!pasts.containsKey(name)) {
          integers.put(name, Data.direct(new long[room]));
        }
      }
    }

    @Override
    public void step() throws OrtException {
      answers = new ArrayList<>();
      for (Request request : requests) {
        long[] answer = new long[request.newTokens()];
        answer[0] = next(request.prompt(), 0);
        for (int i = 1; i < answer.length; i++) {
          answer[i] = next(new long[] {answer[i - 1]}, request.prompt().length + i - 1);
        }
        answers.add(answer);
      }
    }

    private long next(long[] fresh, int held) throws OrtException {
      Map<String, OnnxTensor> own = new HashMap<>();
      for (Map.Entry<String, LongBuffer> input : integers.entrySet()) {
        long[] values =
            switch (input.getKey()) {
              case "input_ids" -> fresh;
              case "position_ids" -> LongStream.range(held, held + fresh.length).toArray();
              default -> Data.integers(held + fresh.length, 1);
            };
        LongBuffer buffer = input.getValue().limit(values.length).put(0, values);
        own.put(
            input.getKey(), OnnxTensor.createTensor(env, buffer, new long[] {1, values.length}));
      }
      Map<String, OnnxTensor> inputs = new HashMap<>(pasts);
      inputs.putAll(own);
      Map<String, OnnxTensor> pinned = new HashMap<>(presents);
      var wanted = new HashSet<String>();
      logits.limit(fresh.length * vocabulary);
      try (OrtSession.Result last = previous;
          var scores =
              OnnxTensor.createTensor(env, logits, new long[] {1, fresh.length, vocabulary})) {
        pinned.put("logits", scores);
        for (Map.Entry<String, String> pair : pairs) {
          if (presents.isEmpty()) {
            wanted.add(pair.getValue());
            if (last != null && held > 0) {
              inputs.put(pair.getKey(), (OnnxTensor) last.get(pair.getValue()).orElseThrow());
            }
          }
        }
        previous = session.run(inputs, wanted, pinned, options);
      }
      OnnxValue.close(own);
      return largestFrom((fresh.length - 1) * vocabulary);
    }

    private long largestFrom(int start) {
      int best = 0;
      float largest = logits.get(start);
      for (int id = 1; id < vocabulary; id++) {
        if (logits.get(start + id) > largest) {
          largest = logits.get(start + id);
          best = id;
        }
      }
      return best;
    }
  }
}
