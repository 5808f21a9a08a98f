package dev.ortbind.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtDevices;
import dev.ortbind.OrtTransfers;
import dev.ortbind.text.OrtTokenizer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class TranscribeTest extends ExampleTest {
  private static final Path MODEL = file("WHISPER");

  /** Python's results for the last so many samples of the recording. */
  private record Transcript(int samples, List<Float> features, List<Long> tokens, String text) {
    float[] sound() throws IOException {
      try (var recording = new Recording(file("SPEECH"))) {
        float[] all = recording.read(LogMel.SAMPLES);
        return Arrays.copyOfRange(all, all.length - samples, all.length);
      }
    }
  }

  private record Reference(Transcript whole, Transcript ending) {}

  private final Reference python = reference("WHISPER", Reference.class);

  @Test
  @Tag("cpu")
  void featuresEqualThoseOfTheModelsOwnExtractor() throws IOException {
    for (Transcript expected : List.of(python.whole(), python.ending())) {
      float[] features = LogMel.of(expected.sound());
      assertThat(features).hasSameSizeAs(expected.features());
      double worst =
          IntStream.range(0, features.length)
              .mapToDouble(i -> Math.abs(features[i] - expected.features().get(i)))
              .max()
              .orElseThrow();
      assertThat(worst).isLessThan(1e-4);
    }
  }

  @Test
  @Tag("cpu")
  @Tag("device")
  void tokensEqualPythonsForOneRecordingAfterAnother() throws IOException {
    try (var tokenizer = OrtTokenizer.open(MODEL);
        var encoder = open(MODEL.resolve("encoder_model.onnx"));
        var decoder = open(MODEL.resolve("decoder_model_merged.onnx"));
        var transcriber = new Transcriber(encoder, decoder, tokenizer)) {
      for (Transcript expected : List.of(python.whole(), python.ending())) {
        OrtTransfers before = OrtDevices.transfers();
        assertThat(transcriber.transcribe(expected.sound()))
            .containsExactly(expected.tokens().toArray(Long[]::new));
        long choices = (expected.tokens().size() + 1L) * 12;
        assertThat(OrtDevices.transfers().minus(before).deviceToHostBytes())
            .isEqualTo(ON_CPU ? 0 : choices);
      }
    }
  }

  @Test
  @Tag("cpu")
  void printsWhatWasSaid() {
    assertThat(run(new Transcribe(), "--model", MODEL, file("SPEECH")).output())
        .startsWith(python.whole().text().strip())
        .contains("ill-disposed young man");
  }
}
