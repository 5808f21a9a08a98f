package dev.ortbind.text;

import java.util.Map;
import java.util.Optional;

/**
 * transformers lets {@code tokenizer_config.json} change parts of {@code tokenizer.json}. It saves
 * the two so that they agree. Where they do not, either could be meant, so the folder is refused.
 */
final class TokenizerOverrides {
  private static final Map<String, String> OF_BERT_NORMALIZER =
      Map.of(
          "do_lower_case", "lowercase",
          "strip_accents", "strip_accents",
          "tokenize_chinese_chars", "handle_chinese_chars");

  private TokenizerOverrides() {}

  static void requireNone(Settings config, Settings tokenizer) {
    Settings normalizer = tokenizer.child("normalizer");
    if (normalizer.string("type").orElse("").equals("BertNormalizer")) {
      // Left unset, accents are stripped with the lowering of case.
      Optional<Boolean> lowers = normalizer.flag("lowercase");
      OF_BERT_NORMALIZER.forEach(
          (key, own) -> requireEqual(config, key, normalizer.flag(own).or(() -> lowers)));
    }
    requireEqual(
        config, "add_prefix_space", tokenizer.child("pre_tokenizer").flag("add_prefix_space"));
  }

  /** For a model that is given its start and end tokens by the tokenizer, not by a template. */
  static void requireFrame(Settings config, Frame frame) {
    if (!(frame.slots().getFirst() instanceof Frame.Token)) {
      requireEqual(config, "add_bos_token", Optional.of(false));
    }
    if (!(frame.slots().getLast() instanceof Frame.Token)) {
      requireEqual(config, "add_eos_token", Optional.of(false));
    }
  }

  private static void requireEqual(Settings config, String key, Optional<Boolean> own) {
    Optional<Boolean> wanted = config.flag(key);
    if (wanted.isPresent() && own.isPresent() && !wanted.equals(own)) {
      throw Failures.invalidModel(
          "%s sets %s to %s, and tokenizer.json does otherwise. Load the tokenizer with transformers"
                  .formatted(config.file(), key, wanted.get())
              + " and save it again");
    }
  }
}
