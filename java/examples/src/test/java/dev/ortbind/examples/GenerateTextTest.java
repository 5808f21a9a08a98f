package dev.ortbind.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtDevices;
import dev.ortbind.OrtGenerator;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtKvCacheOptions;
import dev.ortbind.OrtSampling;
import dev.ortbind.OrtTransfers;
import dev.ortbind.text.OrtTokenizer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("cpu")
final class GenerateTextTest extends ExampleTest {
  private static final Path MODEL = file("DECODER");
  private static final int VOCABULARY = 49_152;
  private static final long END = 2;

  private record Answer(String question, List<Long> prompt, List<Long> tokens, String text) {
    long[] promptIds() {
      return prompt.stream().mapToLong(Long::longValue).toArray();
    }
  }

  private record Reference(Answer story, List<Answer> batch) {}

  private final Reference python = reference("DECODER", Reference.class);

  /** The same weights, exported with a cache that grows and with one that is written in place. */
  @ParameterizedTest
  @ValueSource(strings = {"DECODER", "DECODER_IN_PLACE"})
  @Tag("device")
  void greedyTokensEqualPythonsInAFullBatch(String export) {
    int rows = ON_CPU ? 16 : 2;
    int count = ON_CPU ? 64 : 4;
    var sampling = new OrtSampling().maxNewTokens(count);
    List<Answer> expected = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      expected.add(row % 4 == 0 ? python.story() : python.batch().get(row % 4 - 1));
    }
    try (var session = open(file(export).resolve("model.onnx"));
        var generator = OrtGenerator.builder(session).maxSequences(rows).maxTokens(128).build()) {
      OrtTransfers before = OrtDevices.transfers();
      var answers =
          expected.stream().map(each -> generator.submit(each.promptIds(), sampling)).toList();
      for (int row = 0; row < rows; row++) {
        List<Long> tokens = expected.get(row).tokens().stream().limit(count).toList();
        assertThat(answers.get(row).await()).hasSize(count).startsWith(tokens.toArray(Long[]::new));
      }
      assertThat(generator.statistics().batchRows().max()).isEqualTo(rows);
      // They all start with the system prompt.
      assertThat(generator.statistics().prefixHits()).isEqualTo(rows - 1);
      assertThat(OrtDevices.transfers().minus(before).deviceToHostBytes())
          .isEqualTo(ON_CPU ? 0 : 12L * rows * count);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"DECODER", "DECODER_IN_PLACE"})
  void leftPaddedRowsGetTheTokensThatPythonGivesEachAlone(String export) {
    List<Answer> answers = python.batch();
    int rows = answers.size();
    int width = answers.stream().mapToInt(answer -> answer.prompt().size()).max().orElseThrow();
    long[] padding = answers.stream().mapToLong(answer -> width - answer.prompt().size()).toArray();
    assertThat(Arrays.stream(padding).distinct()).hasSize(rows);
    long[] fresh = new long[rows * width];
    Arrays.fill(fresh, END);
    for (int row = 0; row < rows; row++) {
      long[] prompt = answers.get(row).promptIds();
      System.arraycopy(prompt, 0, fresh, (row + 1) * width - prompt.length, prompt.length);
    }

    try (var session = open(file(export).resolve("model.onnx"));
        var binding = new OrtIoBinding(session)) {
      binding.bindKvCache(width + 16, new OrtKvCacheOptions().batch(rows));
      binding.setPadding(padding);
      for (int step = 0; step < 16; step++) {
        fresh = next(binding, fresh, rows);
        for (int row = 0; row < rows; row++) {
          assertThat(fresh[row]).isEqualTo(answers.get(row).tokens().get(step));
        }
      }
    }
  }

  @Test
  void theChatPromptEqualsThatOfTheModelsOwnTemplate() {
    try (var tokenizer = OrtTokenizer.open(MODEL)) {
      assertThat(tokenizer.encode(GenerateText.chat(python.story().question())))
          .isEqualTo(python.story().promptIds());
      assertThat(tokenizer.id(GenerateText.END)).isEqualTo(END);
    }
  }

  @Test
  void printsTheAnswerWithItsSpeedAndTraffic() {
    Answer answer = python.batch().getFirst();
    Path model = file("DECODER_IN_PLACE");
    Outcome outcome = run(new GenerateText(), "--model", model, "--tokens", 16, answer.question());
    assertThat(outcome.output())
        .startsWith(answer.text() + System.lineSeparator())
        .containsPattern("16 tokens at [0-9.]+ tokens per second")
        .containsPattern("Bytes moved: .* per token");
  }

  @Test
  void refusesWhatExceedsTheContext() {
    run(new GenerateText(), "--model", MODEL, "--tokens", 0).assertRefused("--tokens");
    run(new GenerateText(), "--model", MODEL, "--tokens", 8192).assertRefused("--tokens");
    run(new GenerateText(), "--model", MODEL, "why ".repeat(9000)).assertRefused("8192");
  }

  private static long[] next(OrtIoBinding binding, long[] tokens, int rows) {
    int width = tokens.length / rows;
    try (var ids = OrtDeviceTensor.of(tokens, rows, width)) {
      binding.bindInput("input_ids", ids);
    }
    binding.run();
    long[] best = new long[rows];
    float[] scores = new float[VOCABULARY];
    try (var logits = binding.output("logits")) {
      for (int row = 0; row < rows; row++) {
        logits.copyTo(((row + 1L) * width - 1) * VOCABULARY, scores);
        for (int token = 0; token < VOCABULARY; token++) {
          best[row] = scores[token] > scores[(int) best[row]] ? token : best[row];
        }
      }
    }
    return best;
  }
}
