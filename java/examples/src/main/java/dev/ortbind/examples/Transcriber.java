package dev.ortbind.examples;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtGenerator;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtSampling;
import dev.ortbind.text.OrtTokenizer;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Whisper, from English speech to tokens. The generator takes the encoder's output where it lies,
 * so what has been heard never leaves the device.
 */
final class Transcriber implements AutoCloseable {
  private final long[] prompt;
  private final OrtSampling untilTheEnd;
  private final OrtIoBinding encoder;
  private final OrtGenerator decoder;

  Transcriber(IoBindingSession encoding, IoBindingSession decoding, OrtTokenizer tokenizer) {
    prompt =
        Stream.of("<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>")
            .mapToLong(tokenizer::id)
            .toArray();
    untilTheEnd = new OrtSampling().stopTokens(tokenizer.id("<|endoftext|>"));
    // No recording comes twice, so there is no prefix to reuse.
    decoder = OrtGenerator.builder(decoding).prefixCacheBytes(0).build();
    encoder = new OrtIoBinding(encoding);
  }

  /** The tokens of up to 30 seconds of sound. */
  long[] transcribe(float[] samples) {
    try (var features = OrtDeviceTensor.of(LogMel.of(samples), 1, LogMel.BANDS, LogMel.FRAMES)) {
      encoder.bindInput("input_features", features);
    }
    encoder.run();
    try (var heard = encoder.output("last_hidden_state");
        var answer = decoder.submit(prompt, Map.of("encoder_hidden_states", heard), untilTheEnd)) {
      return answer.await();
    }
  }

  @Override
  public void close() {
    decoder.close();
    encoder.close();
  }
}
