package dev.ortbind.examples;

import static dev.ortbind.ElementType.FLOAT32;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.util.List;
import java.util.stream.Stream;

/**
 * Whisper, from English speech to tokens. The encoder writes into the tensor that the decoder
 * reads, so what it has heard never leaves the device.
 */
final class Transcriber implements AutoCloseable {
  private static final int MAX_TOKENS = 448;

  private final long[] prompt;
  private final long end;
  private final OrtIoBinding encoder;
  private final GreedyDecoder decoder;
  private final OrtDeviceTensor features;

  Transcriber(IoBindingSession encoding, IoBindingSession decoding, Tokenizer tokenizer) {
    prompt =
        Stream.of("<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>")
            .mapToLong(tokenizer::id)
            .toArray();
    end = tokenizer.id("<|endoftext|>");
    encoder = new OrtIoBinding(encoding);
    decoder = new GreedyDecoder(decoding, MAX_TOKENS);

    var device = encoding.memorySpec();
    features = OrtDeviceTensor.allocate(device, FLOAT32, 1, LogMel.BANDS, LogMel.FRAMES);
    encoder.bindInput("input_features", features);
    long[] shape = encoding.outputs().getFirst().shape();
    try (var heard = OrtDeviceTensor.allocate(device, FLOAT32, 1, shape[1], shape[2])) {
      encoder.bindOutput("last_hidden_state", heard);
      decoder.binding().bindInput("encoder_hidden_states", heard);
    }
  }

  /** The tokens of up to 30 seconds of sound. */
  List<Long> transcribe(float[] samples) {
    features.copyFrom(LogMel.of(samples));
    encoder.run();
    // This also has the next run compute the cross-attention half of the cache anew.
    decoder.binding().resetState();
    return decoder.generate(prompt, MAX_TOKENS - prompt.length, end, token -> {});
  }

  @Override
  public void close() {
    features.close();
    decoder.close();
    encoder.close();
  }
}
