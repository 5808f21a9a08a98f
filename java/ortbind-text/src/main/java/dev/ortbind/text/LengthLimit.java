package dev.ortbind.text;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The longest input of an embedder or a reranker, and what becomes of a longer one. */
final class LengthLimit {
  static final String SENTENCE_CONFIG = "sentence_bert_config.json";

  // These number their positions from 2.
  private static final Set<String> OFFSET_POSITIONS =
      Set.of("roberta", "xlm-roberta", "camembert", "mpnet");

  final int maxTokens;
  final OrtLongText policy;
  private final String model;
  private final boolean keepsEnd;
  private final AtomicLong cuts = new AtomicLong();

  LengthLimit(OrtEncoderBuilder<?> builder, OrtTokenizer tokenizer) {
    ModelFolder folder = builder.folder;
    Settings config = folder.settings("config.json");
    Settings tokenizerConfig = folder.settings("tokenizer_config.json");
    TokenizerOverrides.requireFrame(tokenizerConfig, tokenizer.frame);
    int unused = OFFSET_POSITIONS.contains(config.string("model_type").orElse("")) ? 2 : 0;
    Optional<Integer> positions = config.size("max_position_embeddings").map(n -> n - unused);
    positions.ifPresent(count -> builder.checkMaxTokens(count, config.file()));
    Optional<Integer> ofModel =
        Stream.of(positions, tokenizerConfig.size("model_max_length"))
            .flatMap(Optional::stream)
            .min(Integer::compare);

    model = folder.name();
    policy = builder.longText;
    keepsEnd = tokenizerConfig.string("truncation_side").orElse("right").equals("left");
    maxTokens =
        Optional.ofNullable(builder.maxTokens)
            .or(() -> folder.settings(SENTENCE_CONFIG).size("max_seq_length"))
            .or(() -> ofModel)
            .or(() -> tokenizer.truncation)
            .orElseThrow(
                () ->
                    Failures.invalidModel(
                        "no file of %s gives the model's longest input: set maxTokens"
                            .formatted(folder.describe(""))));
  }

  /** How many tokens are left for text, beside some that every input has. */
  int roomBeside(int tokens, int needed) {
    if (maxTokens - tokens < needed) {
      throw Failures.invalidArgument(
          "maxTokens is %d, which leaves no room for text beside the %d tokens of every input"
              .formatted(maxTokens, tokens));
    }
    return maxTokens - tokens;
  }

  void refuseIfChosen(int tokens) {
    if (policy == OrtLongText.REFUSE) {
      throw Failures.invalidArgument(
          "the input has %d tokens, and %s takes %d. Shorten it, or set longText to TRUNCATE or SPLIT"
              .formatted(tokens, model, maxTokens));
    }
  }

  long[] cut(long[] ids, int length) {
    int start = keepsEnd ? ids.length - length : 0;
    return Arrays.copyOfRange(ids, start, start + length);
  }

  static List<long[]> split(long[] ids, int from, int length) {
    List<long[]> parts = new ArrayList<>();
    int start = from;
    do {
      int end = start + Math.min(length, ids.length - start);
      parts.add(Arrays.copyOfRange(ids, start, end));
      start = end;
    } while (start < ids.length);
    return parts;
  }

  void reportTruncation(int truncatedTokens) {
    long count = cuts.incrementAndGet();
    if (Long.toString(count).matches("10*")) {
      System.getLogger("dev.ortbind.text")
          .log(
              Level.WARNING,
              "%s takes %d tokens, so a text lost %d. Texts cut so far: %d. See longText."
                  .formatted(model, maxTokens, truncatedTokens, count));
    }
  }

  long cuts() {
    return cuts.get();
  }
}
