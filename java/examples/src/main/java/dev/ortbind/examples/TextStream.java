package dev.ortbind.examples;

import java.util.ArrayList;
import java.util.List;

/** Turns tokens into text as they come. One character may be spread over several tokens. */
final class TextStream {
  private static final String INCOMPLETE = "\uFFFD"; // the replacement character

  private final Tokenizer tokenizer;
  private final List<Long> pending = new ArrayList<>();

  TextStream(Tokenizer tokenizer) {
    this.tokenizer = tokenizer;
  }

  /** The text that this token completes, which may be none. */
  String add(long token) {
    pending.add(token);
    return tokenizer.decode(pending).endsWith(INCOMPLETE) ? "" : flush();
  }

  /** Whatever has been held back. */
  String flush() {
    String text = tokenizer.decode(pending);
    pending.clear();
    return text;
  }
}
