package dev.ortbind.text;

import java.util.Arrays;

/**
 * Turns tokens into text as they come, in whole characters: one character may be spread over
 * several tokens. It serves one thread at a time.
 *
 * @see OrtTokenizer#decoder
 */
public final class OrtTextDecoder {
  private static final String INCOMPLETE = "\uFFFD"; // the replacement character

  private final OrtTokenizer tokenizer;
  // The tokens of the last piece, and then those that are held back. The former are needed because
  // many tokenizers drop the space at the start of what they decode.
  private long[] tokens = {};
  private int returnedTokens;
  private String returnedText = "";

  OrtTextDecoder(OrtTokenizer tokenizer) {
    this.tokenizer = tokenizer;
  }

  /** Returns the text that this token completes, which may be empty. */
  public String add(long token) {
    long[] longer = Arrays.copyOf(tokens, tokens.length + 1);
    longer[tokens.length] = token;
    String text = tokenizer.decode(longer);
    tokens = longer;
    return text.endsWith(INCOMPLETE) ? "" : take(text);
  }

  /** Returns what is held back, with U+FFFD for a character that was left incomplete. */
  public String finish() {
    return take(tokenizer.decode(tokens));
  }

  private String take(String text) {
    if (text.length() <= returnedText.length()) {
      return "";
    }
    String piece = text.substring(returnedText.length());
    tokens = Arrays.copyOfRange(tokens, returnedTokens, tokens.length);
    returnedTokens = tokens.length;
    returnedText = tokenizer.decode(tokens);
    return piece;
  }
}
