package dev.ortbind.examples;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A model's own tokenizer, from Hugging Face's library by way of DJL. */
final class Tokenizer implements AutoCloseable {
  // Unless told otherwise before its first use, DJL reports usage over the network, and downloads
  // a CUDA build of its native library where it sees a GPU.
  static {
    System.setProperty("OPT_OUT_TRACKING", "true");
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("RUST_FLAVOR", "cpu");
  }

  private final HuggingFaceTokenizer tokenizer;

  private Tokenizer(Path folder, Map<String, String> options) throws IOException {
    tokenizer = HuggingFaceTokenizer.newInstance(folder.resolve("tokenizer.json"), options);
  }

  /** Encodes a text as it is, whatever its length. */
  static Tokenizer verbatim(Path folder) throws IOException {
    return new Tokenizer(
        folder, Map.of("padding", "false", "truncation", "false", "addSpecialTokens", "false"));
  }

  /** Adds the model's start and end tokens, and cuts a text to {@code maxTokens}. */
  static Tokenizer forSentences(Path folder, int maxTokens) throws IOException {
    return new Tokenizer(
        folder, Map.of("padding", "false", "maxLength", Integer.toString(maxTokens)));
  }

  long[] encode(String text) {
    return tokenizer.encode(text).getIds();
  }

  /** The id of a special token, such as {@code <|endoftext|>}. */
  long id(String token) {
    long[] ids = encode(token);
    if (ids.length != 1) {
      throw new IllegalArgumentException("the model's tokenizer has no token " + token);
    }
    return ids[0];
  }

  String decode(List<Long> tokens) {
    return tokenizer.decode(tokens.stream().mapToLong(Long::longValue).toArray(), true);
  }

  @Override
  public void close() {
    tokenizer.close();
  }
}
