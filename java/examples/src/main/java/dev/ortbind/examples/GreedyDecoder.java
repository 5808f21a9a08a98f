package dev.ortbind.examples;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtPort;
import dev.ortbind.ReusableGpuBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Continues a text with the likeliest token, again and again. The cache, the mask and the positions
 * are the binding's business: only new tokens go in, and only one row of logits comes out.
 */
final class GreedyDecoder implements AutoCloseable {
  // The model gives logits for every token that it is fed, so a long prompt goes in by pieces.
  private static final int CHUNK = 32;

  private final OrtIoBinding binding;
  private final OrtPort logits;
  private final ReusableGpuBuffer logitsBuffer;
  private final float[] lastRow;

  GreedyDecoder(IoBindingSession session, long maxTokens) {
    binding = new OrtIoBinding(session);
    binding.bindKvCache(maxTokens);
    logits = session.outputs().getFirst();
    lastRow = new float[Math.toIntExact(logits.shape()[2])];
    long bytes = (long) CHUNK * lastRow.length * Float.BYTES;
    logitsBuffer = ReusableGpuBuffer.allocate(session.memorySpec(), bytes);
  }

  /** For the model's other inputs, and for resetting or truncating its cache. */
  OrtIoBinding binding() {
    return binding;
  }

  /** Up to {@code limit} tokens, stopping before {@code end}. The listener gets each at once. */
  List<Long> generate(long[] prompt, int limit, long end, LongConsumer listener) {
    List<Long> tokens = new ArrayList<>();
    long[] fresh = prompt;
    while (tokens.size() < limit) {
      long token = next(fresh);
      if (token == end) {
        break;
      }
      tokens.add(token);
      listener.accept(token);
      fresh = new long[] {token};
    }
    return tokens;
  }

  /** Adds tokens to the cache, and returns the likeliest one to follow. */
  long next(long... tokens) {
    for (int start = 0; start < tokens.length; start += CHUNK) {
      run(Arrays.copyOfRange(tokens, start, Math.min(start + CHUNK, tokens.length)));
    }
    try (OrtDeviceTensor result = binding.output(logits.name())) {
      result.copyTo(result.elementCount() - lastRow.length, lastRow);
    }
    return largest(lastRow);
  }

  @Override
  public void close() {
    logitsBuffer.close();
    binding.close();
  }

  static int largest(float[] scores) {
    int best = 0;
    for (int i = 1; i < scores.length; i++) {
      if (scores[i] > scores[best]) {
        best = i;
      }
    }
    return best;
  }

  private void run(long[] tokens) {
    try (var ids = OrtDeviceTensor.of(tokens, 1, tokens.length);
        var result = logitsBuffer.tensor(logits.elementType(), 1, tokens.length, lastRow.length)) {
      binding.bindInput("input_ids", ids);
      binding.bindOutput(logits.name(), result);
      binding.run();
    }
  }
}
