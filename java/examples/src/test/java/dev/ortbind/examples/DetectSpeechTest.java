package dev.ortbind.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ortbind.OrtDevices;
import dev.ortbind.OrtTransfers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.sound.sampled.AudioFileFormat;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioSystem;
import javax.sound.sampled.UnsupportedAudioFileException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("cpu")
final class DetectSpeechTest extends ExampleTest {
  private static final Path MODEL = file("VAD");
  private static final Path SPEECH = file("SPEECH");

  private record Reference(List<Float> probabilities) {}

  @Test
  @Tag("device")
  void probabilitiesEqualPythonsWhileTheStateStaysPut() throws IOException {
    List<Float> all = reference("VAD", Reference.class).probabilities();
    List<Float> expected = ON_CPU ? all : all.subList(0, 40);
    assertThat(expected).anyMatch(each -> each < 0.1).anyMatch(each -> each > 0.9);
    try (var recording = new Recording(SPEECH);
        var session = open(MODEL);
        var detector = new VoiceDetector(session)) {
      OrtTransfers before = OrtDevices.transfers();
      for (float probability : expected) {
        assertThat(detector.hear(recording.read(VoiceDetector.CHUNK)))
            .isCloseTo(probability, within(1e-4f));
      }
      assertThat(OrtDevices.transfers().minus(before).deviceToHostBytes())
          .isEqualTo(ON_CPU ? 0 : (long) expected.size() * Float.BYTES);
    }
  }

  @Test
  void findsTheTwoSentencesAtAnyRate(@TempDir Path folder)
      throws IOException, UnsupportedAudioFileException {
    Path stereo = folder.resolve("stereo.wav");
    try (var mono = AudioSystem.getAudioInputStream(SPEECH.toFile());
        var converted =
            AudioSystem.getAudioInputStream(new AudioFormat(44_100, 16, 2, true, false), mono)) {
      AudioSystem.write(converted, AudioFileFormat.Type.WAVE, stereo.toFile());
    }
    for (Path file : List.of(SPEECH, stereo)) {
      String output = run(new DetectSpeech(), "--model", MODEL, file).output();
      double[] times =
          Pattern.compile("(?:Speech from|s to) ([0-9.]+)")
              .matcher(output)
              .results()
              .mapToDouble(match -> Double.parseDouble(match.group(1)))
              .toArray();
      // Where Python's probabilities cross one half, leaving out the short gaps.
      assertThat(times)
          .as(output)
          .containsExactly(new double[] {0.26, 2.85, 4.26, 9.15}, within(0.1));
    }
  }

  @Test
  void refusesAFileThatIsNotSound(@TempDir Path folder) throws IOException {
    Path text = Files.writeString(folder.resolve("text.wav"), "not a recording");
    Path empty = Files.createFile(folder.resolve("empty.wav"));
    run(new DetectSpeech(), "--model", MODEL, text).assertRefused("text.wav", "WAV");
    run(new DetectSpeech(), "--model", MODEL, empty).assertRefused("empty.wav", "WAV");
  }
}
