package dev.ortbind.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBatcher;
import dev.ortbind.OrtBatcherStatistics;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtRunResult;
import dev.ortbind.OrtStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A batcher on published models, against their requests run alone. */
@Tag("cpu")
final class BatchedModelsTest extends ExampleTest {
  private static final String HIDDEN = "last_hidden_state";
  private static final int CALLERS = 4;

  private record Served(float largestError, OrtBatcherStatistics statistics) {}

  private record Reference(List<Float> probabilities) {}

  /** Makes sure that the requests of a test meet in one batch, if they may. */
  private static OrtBatcher.Builder gathering(IoBindingSession session) {
    return OrtBatcher.builder(session)
        .adaptive(false)
        .maxBatchRows(CALLERS)
        .maxDelay(Duration.ofMinutes(1));
  }

  private static <T> T withInputs(long[] ids, Function<Map<String, OrtDeviceTensor>, T> call) {
    long[] ones = new long[ids.length];
    Arrays.fill(ones, 1);
    try (var tokens = OrtDeviceTensor.of(ids, 1, ids.length);
        var mask = OrtDeviceTensor.of(ones, 1, ids.length);
        var types = OrtDeviceTensor.of(new long[ids.length], 1, ids.length)) {
      return call.apply(
          Map.of("input_ids", tokens, "attention_mask", mask, "token_type_ids", types));
    }
  }

  private static float[] read(OrtRunResult result, String output) {
    try (result) {
      return result.get(output).toFloatArray();
    }
  }

  private static Served serveTexts(Path model, boolean allowDependentRows) {
    var random = new Random(1);
    List<long[]> texts =
        IntStream.range(0, CALLERS)
            .mapToObj(i -> random.longs(3 + 2 * i, 1000, 9000).toArray())
            .toList();
    try (IoBindingSession session = open(model);
        OrtBatcher batcher =
            gathering(session)
                .padding("input_ids", 0)
                .padding("attention_mask", 0)
                .padding("token_type_ids", 0)
                .allowDependentRows(allowDependentRows)
                .build()) {
      var answers = texts.stream().map(ids -> withInputs(ids, batcher::submit)).toList();
      float largest = 0;
      for (int i = 0; i < CALLERS; i++) {
        float[] served = read(answers.get(i).join(), HIDDEN);
        float[] alone =
            read(withInputs(texts.get(i), in -> session.runWithBinding(in, List.of())), HIDDEN);
        assertThat(served).hasSameSizeAs(alone);
        for (int j = 0; j < alone.length; j++) {
          largest = Math.max(largest, Math.abs(served[j] - alone[j]));
        }
      }
      return new Served(largest, batcher.statistics());
    }
  }

  @Test
  @Tag("device")
  void miniLmIsPaddedAndBatchedWithNoAxisNamed() {
    Served served = serveTexts(file("MINILM").resolve("onnx/model.onnx"), false);
    assertThat(served.largestError()).isLessThan(DEVICE.startsWith("cuda") ? 1e-2f : 1e-4f);
    assertThat(served.statistics().batchRows().max()).isEqualTo(CALLERS);
    assertThat(served.statistics().paddingShare()).isEqualTo(1 / 3.0);
    assertThat(served.statistics().retriedBatches()).isZero();
  }

  @Test
  void dynamicallyQuantizedMiniLmGivesEachCallerWhatItGetsAlone() {
    Served served = serveTexts(file("MINILM_QUANTIZED"), false);
    assertThat(served.largestError()).isZero();
    assertThat(served.statistics().unbatchedBecause().orElseThrow()).contains("DynamicQuantize");
    assertThat(serveTexts(file("MINILM_QUANTIZED"), true).largestError()).isGreaterThan(1e-2f);
  }

  @Test
  @Tag("device")
  void eachCallThroughSileroHearsOnlyItself() throws IOException {
    int chunks = ON_CPU ? 40 : 6;
    int context = 64;
    float[] speech = new float[context + chunks * VoiceDetector.CHUNK];
    try (var recording = new Recording(file("SPEECH"))) {
      System.arraycopy(
          recording.read(speech.length - context), 0, speech, context, speech.length - context);
    }
    List<Float> expected = reference("VAD", Reference.class).probabilities();
    try (IoBindingSession session = open(file("VAD"));
        OrtBatcher batcher = gathering(session).state("stateN", "state").build();
        var rate = OrtDeviceTensor.scalar((long) Recording.RATE)) {
      List<OrtStream> calls = Stream.generate(batcher::openStream).limit(CALLERS).toList();
      var random = new Random(1);
      for (int chunk = 0; chunk < chunks; chunk++) {
        var answers = new ArrayList<CompletableFuture<OrtRunResult>>();
        for (OrtStream call : calls) {
          int start = chunk * VoiceDetector.CHUNK;
          float[] window = Arrays.copyOfRange(speech, start, start + context + VoiceDetector.CHUNK);
          // Only the second call is the recording. The others are noise.
          for (int i = 0; answers.size() != 1 && i < window.length; i++) {
            window[i] = random.nextFloat() - 0.5f;
          }
          try (var input = OrtDeviceTensor.of(window, 1, window.length)) {
            answers.add(call.submit(Map.of("input", input, "sr", rate)));
          }
        }
        var heard = answers.stream().map(answer -> read(answer.join(), "output")).toList();
        assertThat(heard.get(1)[0]).isCloseTo(expected.get(chunk), within(1e-3f));
      }
      calls.forEach(OrtStream::close);
      assertThat(batcher.statistics().batchRows().count()).isEqualTo(chunks);
      assertThat(batcher.statistics().retriedBatches()).isZero();
    }
  }
}
