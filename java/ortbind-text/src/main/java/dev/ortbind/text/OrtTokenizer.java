package dev.ortbind.text;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Turns text into token ids and back, as a model's {@code tokenizer.json} says. It never cuts or
 * pads, whatever that file says, and serves any number of threads.
 *
 * <p>A special token that is typed in a text, such as {@code [SEP]}, is encoded as that token. A
 * lone surrogate is read as U+FFFD.
 */
public final class OrtTokenizer implements AutoCloseable {
  static final String FILE = "tokenizer.json";

  /** A token that is matched in the text before the rest is tokenized. */
  record AddedToken(long id, String text, boolean special, boolean eatsLeft, boolean eatsRight) {}

  final TokenizerEngine engine;
  final Map<String, AddedToken> addedTokens = new LinkedHashMap<>();
  // The length at which the file says to cut.
  final Optional<Integer> truncation;
  final Frame frame;
  private final String file;

  private OrtTokenizer(String file, String json, Settings config) {
    this.file = file;
    Settings settings = Settings.parse(file, json);
    TokenizerOverrides.requireNone(config, settings);
    truncation = settings.child("truncation").size("max_length");
    engine = new DjlTokenizer(file, json);
    try {
      for (Settings token : settings.children("added_tokens")) {
        String text = token.requiredString("content");
        addedTokens.put(
            text,
            new AddedToken(
                token.ids("id").getFirst(),
                text,
                token.flag("special").orElse(false),
                token.flag("lstrip").orElse(false),
                token.flag("rstrip").orElse(false)));
      }
      frame = engine.frame(1);
    } catch (RuntimeException failure) {
      engine.close();
      throw failure;
    }
  }

  /** Opens a {@code tokenizer.json}, or the one in a folder. */
  public static OrtTokenizer open(Path fileOrFolder) {
    if (Files.isDirectory(fileOrFolder)) {
      return open(ModelFolder.of(fileOrFolder), FILE);
    }
    Path file = fileOrFolder.toAbsolutePath();
    Path folder = Objects.requireNonNull(file.getParent());
    return open(ModelFolder.of(folder), file.getFileName().toString());
  }

  /** Opens a {@code tokenizer.json} on the class path, such as {@code e5/tokenizer.json}. */
  public static OrtTokenizer open(ClassLoader loader, String resource) {
    return open(ModelFolder.of(loader, ""), resource);
  }

  static OrtTokenizer open(ModelFolder folder, String file) {
    // A tokenizer of another name need not belong to the folder's settings.
    Settings config =
        file.equals(FILE) ? folder.settings("tokenizer_config.json") : Settings.parse(file, "{}");
    return new OrtTokenizer(folder.describe(file), folder.text(file), config);
  }

  /** Returns the tokens of a text, and no others. */
  public long[] encode(String text) {
    return engine.encode(Objects.requireNonNull(text, "text"));
  }

  /** Returns the tokens of a text between the model's start and end tokens, if it has any. */
  public long[] encodeForModel(String text) {
    return frame.around(encode(text)).ids;
  }

  /** Returns the length of {@link #encode}'s result. */
  public int count(String text) {
    return encode(text).length;
  }

  /**
   * Returns the text of some tokens. It leaves out special tokens, and the ids past the vocabulary
   * with which some models round its size up.
   */
  public String decode(long... ids) {
    for (long id : ids) {
      if (id < 0 || id > Integer.MAX_VALUE) {
        throw Failures.invalidArgument(id + " is not a token id");
      }
    }
    return engine.decode(ids);
  }

  /** Starts decoding tokens that come one at a time. */
  public OrtTextDecoder decoder() {
    return new OrtTextDecoder(this);
  }

  /** Returns the id of a text that is one token, such as {@code <|endoftext|>}. */
  public long id(String token) {
    AddedToken added = addedTokens.get(token);
    if (added != null) {
      return added.id();
    }
    long[] ids = encode(token);
    if (ids.length != 1 || !decode(ids).strip().equals(token.strip())) {
      throw Failures.invalidArgument(file + " has no token " + token);
    }
    return ids[0];
  }

  /** Frees the tokenizer, after the calls in progress. */
  @Override
  public void close() {
    engine.close();
  }
}
