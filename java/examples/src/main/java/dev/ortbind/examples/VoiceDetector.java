package dev.ortbind.examples;

import static dev.ortbind.ElementType.FLOAT32;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.util.Arrays;

/** Silero VAD as a stream. Its recurrent state stays on the device from one chunk to the next. */
final class VoiceDetector implements AutoCloseable {
  static final int CHUNK = 512;

  // The model also hears the end of the chunk before.
  private static final int CONTEXT = 64;

  private final float[] window = new float[CONTEXT + CHUNK];
  private final OrtIoBinding binding;
  private final OrtDeviceTensor input;
  private final OrtDeviceTensor output;

  VoiceDetector(IoBindingSession session) {
    binding = new OrtIoBinding(session);
    binding.bindState("stateN", "state");
    input = OrtDeviceTensor.allocate(session.memorySpec(), FLOAT32, 1, window.length);
    output = OrtDeviceTensor.allocate(session.memorySpec(), FLOAT32, 1, 1);
    binding.bindInput("input", input);
    binding.bindOutput("output", output);
    try (var rate = OrtDeviceTensor.scalar((long) Recording.RATE)) {
      binding.bindInput("sr", rate);
    }
  }

  /** The probability of speech in the next chunk. A short last one is filled with silence. */
  float hear(float[] chunk) {
    System.arraycopy(window, CHUNK, window, 0, CONTEXT);
    System.arraycopy(chunk, 0, window, CONTEXT, chunk.length);
    Arrays.fill(window, CONTEXT + chunk.length, window.length, 0);
    input.copyFrom(window);
    binding.run();
    return output.toFloatArray()[0];
  }

  @Override
  public void close() {
    output.close();
    input.close();
    binding.close();
  }
}
