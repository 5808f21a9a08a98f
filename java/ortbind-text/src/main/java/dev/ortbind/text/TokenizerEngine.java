package dev.ortbind.text;

/** What this package needs of a tokenizer library. It never cuts or pads, and is thread-safe. */
interface TokenizerEngine extends AutoCloseable {
  /** The text's own tokens. */
  long[] encode(String text);

  /** Where the model's start, separator and end tokens go around one text, or around two. */
  Frame frame(int texts);

  /** The text of some tokens, without the special ones. */
  String decode(long[] ids);

  /** Waits for the calls in progress. */
  @Override
  void close();
}
