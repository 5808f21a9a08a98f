package dev.ortbind.text;

import dev.ortbind.ElementType;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBatcher;
import dev.ortbind.OrtBatcherStatistics;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtPort;
import dev.ortbind.OrtRequestOptions;
import dev.ortbind.OrtRunResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Runs rows of tokens through a batcher, and gives one output of each as floats. */
final class Encoder implements AutoCloseable {
  static final OrtRequestOptions WAIT = new OrtRequestOptions().waitForRoom();

  private static final String IDS = "input_ids";
  private static final Map<String, Function<Frame.Row, long[]>> INPUTS =
      Map.ofEntries(
          Map.entry(IDS, row -> row.ids),
          Map.entry("token_type_ids", row -> row.typeIds),
          Map.entry("attention_mask", row -> Arrays.stream(row.ids).map(id -> 1).toArray()),
          Map.entry("position_ids", row -> LongStream.range(0, row.ids.length).toArray()));

  /** The rows of one request, and how their outputs become its result. */
  record Work<T>(List<Frame.Row> rows, Function<List<float[]>, T> combine) {}

  final IoBindingSession session;
  private final List<OrtPort> inputs;
  private final String output;
  private final OrtBatcher batcher;

  /** Takes over the session, unless it throws. */
  Encoder(OrtEncoderBuilder<?> builder, IoBindingSession session, String output) {
    this.session = session;
    this.output = output;
    inputs = session.inputs();
    long padding =
        builder.folder.settings("config.json").ids("pad_token_id").stream()
            .filter(id -> id >= 0)
            .findFirst()
            .orElse(0L);
    OrtBatcher.Builder settings = OrtBatcher.builder(session).outputs(output);
    for (OrtPort input : inputs) {
      if (!INPUTS.containsKey(input.name())) {
        throw Failures.unsupported(
            "the model has the input %s. A text gives only %s"
                .formatted(input, INPUTS.keySet().stream().sorted().toList()));
      }
      settings.padding(input.name(), input.name().equals(IDS) ? padding : 0L);
    }
    builder.batcherSettings.accept(settings);
    batcher = settings.build();
  }

  static List<String> usualFiles() {
    return List.of("model.onnx", "onnx/model.onnx");
  }

  <T> T run(Work<T> work) {
    if (work.rows().size() > 1) {
      return Futures.await(submit(() -> work, WAIT));
    }
    // This spares a lone request the thread that completes futures.
    float[] values = read(withInputs(work.rows().getFirst(), row -> batcher.run(row, WAIT)));
    return work.combine().apply(List.of(values));
  }

  /** Runs a row without the batcher, so that its statistics do not count it. */
  float[] runApart(Frame.Row row) {
    return read(withInputs(row, each -> session.runWithBinding(each, List.of(output))));
  }

  /** What is wrong with the request, a full queue included, fails the future. */
  <T> CompletableFuture<T> submit(Supplier<Work<T>> prepare, OrtRequestOptions options) {
    List<CompletableFuture<float[]>> parts = new ArrayList<>();
    Runnable cancel = () -> parts.forEach(part -> part.cancel(false));
    try {
      Work<T> work = prepare.get();
      for (Frame.Row row : work.rows()) {
        parts.add(Futures.map(withInputs(row, each -> batcher.submit(each, options)), this::read));
      }
      Function<List<float[]>, T> combine = work.combine();
      CompletableFuture<T> result =
          CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
              .thenApply(done -> combine.apply(parts.stream().map(part -> part.join()).toList()));
      Futures.onFailure(result, cancel);
      return result;
    } catch (OrtBindException failure) {
      cancel.run();
      return CompletableFuture.failedFuture(failure);
    }
  }

  OrtBatcherStatistics statistics() {
    return batcher.statistics();
  }

  @Override
  public void close() {
    try (session) {
      batcher.close();
    }
  }

  private <T> T withInputs(Frame.Row row, Function<Map<String, OrtDeviceTensor>, T> use) {
    if (row.ids.length == 0) {
      throw Failures.invalidArgument("the text has no tokens, and the model adds none of its own");
    }
    Map<String, OrtDeviceTensor> tensors = new HashMap<>();
    try {
      for (OrtPort input : inputs) {
        long[] values = INPUTS.getOrDefault(input.name(), none -> new long[0]).apply(row);
        tensors.put(input.name(), tensor(input.elementType(), values));
      }
      return use.apply(tensors);
    } finally {
      tensors.values().forEach(OrtDeviceTensor::close);
    }
  }

  private static OrtDeviceTensor tensor(ElementType type, long[] values) {
    if (type == ElementType.INT32) {
      int[] narrow = Arrays.stream(values).mapToInt(Math::toIntExact).toArray();
      return OrtDeviceTensor.of(narrow, 1, values.length);
    }
    return OrtDeviceTensor.of(values, 1, values.length);
  }

  private float[] read(OrtRunResult result) {
    try (result) {
      double[] numbers = result.get(output).convertToDoubles();
      float[] values = new float[numbers.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = (float) numbers[i];
        if (!Float.isFinite(values[i])) {
          throw new OrtBindException(
              OrtBindException.Code.FAILED, "the model gave " + values[i] + " for this text");
        }
      }
      return values;
    }
  }
}
