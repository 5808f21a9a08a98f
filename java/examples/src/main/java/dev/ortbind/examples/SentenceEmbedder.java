package dev.ortbind.examples;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.ElementType.INT64;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtPort;
import dev.ortbind.ReusableGpuBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Embeds sentences with a BERT model. Each batch has its own shape, yet all of them use the same
 * four buffers, which lie where the model wants them.
 */
final class SentenceEmbedder implements AutoCloseable {
  static final int MAX_TOKENS = 512;

  private static final int MAX_BATCH = 16;

  private final Tokenizer tokenizer;
  private final OrtIoBinding binding;
  private final Map<String, ReusableGpuBuffer> inputs = new HashMap<>();
  private final OrtPort hidden;
  private final ReusableGpuBuffer hiddenBuffer;
  private final int width;

  SentenceEmbedder(IoBindingSession session, Tokenizer tokenizer) {
    this.tokenizer = tokenizer;
    hidden = session.outputs().getFirst();
    width = Math.toIntExact(hidden.shape()[2]);
    hiddenBuffer = reserve(hidden, width * Float.BYTES);
    for (OrtPort input : session.inputs()) {
      inputs.put(input.name(), reserve(input, Long.BYTES));
    }
    binding = new OrtIoBinding(session);
  }

  /** A vector of length 1 for each sentence, so that a dot product is a cosine. */
  List<float[]> embed(List<String> sentences) {
    List<float[]> vectors = new ArrayList<>();
    for (int start = 0; start < sentences.size(); start += MAX_BATCH) {
      List<String> batch = sentences.subList(start, Math.min(start + MAX_BATCH, sentences.size()));
      vectors.addAll(run(batch.stream().map(tokenizer::encode).toList()));
    }
    return vectors;
  }

  @Override
  public void close() {
    binding.close();
    hiddenBuffer.close();
    inputs.values().forEach(ReusableGpuBuffer::close);
  }

  private List<float[]> run(List<long[]> batch) {
    int rows = batch.size();
    int length = batch.stream().mapToInt(tokens -> tokens.length).max().orElseThrow();
    long[] ids = new long[rows * length];
    long[] mask = new long[rows * length];
    for (int row = 0; row < rows; row++) {
      long[] tokens = batch.get(row);
      System.arraycopy(tokens, 0, ids, row * length, tokens.length);
      Arrays.fill(mask, row * length, row * length + tokens.length, 1);
    }

    Map<String, long[]> contents = Map.of("input_ids", ids, "attention_mask", mask);
    inputs.forEach(
        (name, buffer) -> {
          // The binding keeps its own reference. Token types stay the zeros that they start as.
          try (OrtDeviceTensor tensor = buffer.tensor(INT64, rows, length)) {
            if (contents.containsKey(name)) {
              tensor.copyFrom(contents.get(name));
            }
            binding.bindInput(name, tensor);
          }
        });

    try (OrtDeviceTensor states = hiddenBuffer.tensor(FLOAT32, rows, length, width)) {
      binding.bindOutput(hidden.name(), states);
      binding.run();
      float[] all = states.toFloatArray();
      List<float[]> vectors = new ArrayList<>();
      for (int row = 0; row < rows; row++) {
        vectors.add(pool(all, row * length * width, batch.get(row).length));
      }
      return vectors;
    }
  }

  /** The direction of the mean of a sentence's tokens, without its padding. */
  private float[] pool(float[] states, int offset, int tokens) {
    float[] vector = new float[width];
    for (int i = 0; i < tokens * width; i++) {
      vector[i % width] += states[offset + i];
    }
    float length = (float) Math.sqrt(dot(vector, vector));
    for (int i = 0; i < width; i++) {
      vector[i] /= length;
    }
    return vector;
  }

  static double dot(float[] left, float[] right) {
    double sum = 0;
    for (int i = 0; i < left.length; i++) {
      sum += left[i] * right[i];
    }
    return sum;
  }

  private static ReusableGpuBuffer reserve(OrtPort port, int bytesPerToken) {
    try (var memory = OrtDeviceMemorySpec.of(port.memoryName())) {
      return ReusableGpuBuffer.allocate(memory, (long) MAX_BATCH * MAX_TOKENS * bytesPerToken);
    }
  }
}
