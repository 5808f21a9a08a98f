package dev.ortbind.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("cpu")
final class TokenizerTest extends TextTest {
  @Test
  void itNeverCutsOrPadsWhateverItsFileSays() {
    // In BERT's vocabulary, [CLS] is 101, [SEP] 102, "hello" 7592 and "world" 2088.
    try (var tokenizer = OrtTokenizer.open(file("ALL_MINILM"))) {
      assertThat(tokenizer.encodeForModel("Hello world")).containsExactly(101, 7592, 2088, 102);
      assertThat(tokenizer.count("hello ".repeat(1000))).isEqualTo(1000);
      assertThat(tokenizer.decode(101, 7592, 2088, 102)).isEqualTo("hello world");
      assertThat(tokenizer.id("[SEP]")).isEqualTo(102);
      assertRefused(() -> tokenizer.id("<|absent|>"), "<|absent|>");
      assertRefused(() -> tokenizer.decode(-1), "-1");
    }
  }

  @Test
  void aCharacterThatSpansTokensIsStreamedWhole() {
    String text = "Zürich 🦊 東京";
    try (var tokenizer = OrtTokenizer.open(file("DECODER").resolve("tokenizer.json"))) {
      OrtTextDecoder decoder = tokenizer.decoder();
      List<String> pieces = Arrays.stream(tokenizer.encode(text)).mapToObj(decoder::add).toList();
      assertThat(pieces).contains("");
      assertThat(String.join("", pieces) + decoder.finish()).isEqualTo(text);
    }
  }

  @Test
  void streamedWordsKeepTheirSpaces() {
    try (var tokenizer = OrtTokenizer.open(file("ALL_MINILM"))) {
      OrtTextDecoder decoder = tokenizer.decoder();
      assertThat(Arrays.stream(tokenizer.encode("hello world")).mapToObj(decoder::add))
          .containsExactly("hello", " world");
    }
  }

  @Test
  void aStopStringIsFoundAcrossPiecesAndNothingElseIsLost() {
    var stops = new StopStrings(List.of("END", "\n\n"));
    assertThat(List.of(stops.add("the E"), stops.add("Nx E"), stops.add("N"), stops.add("D y")))
        .containsExactly("the ", "ENx ", "", "");
    assertThat(stops.found()).isTrue();

    var unfinished = new StopStrings(List.of("END"));
    assertThat(unfinished.add("a E") + unfinished.finish("N")).isEqualTo("a EN");
  }
}
