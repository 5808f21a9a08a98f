package dev.ortbind.text;

import com.google.gson.JsonElement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds a model's chat template, and the variables that transformers would give it. */
final class ChatTemplates {
  private static final String FILE = "chat_template.jinja";
  private static final String KEY = "chat_template";
  private static final List<String> TOKENS =
      List.of("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token");

  private ChatTemplates() {}

  static TemplateEngine open(ModelFolder folder, @Nullable String own, Map<String, ?> given) {
    Map<String, Object> variables = new HashMap<>(specialTokens(folder));
    variables.putAll(given);
    if (own != null) {
      return new JinjavaTemplate("the builder", own, variables);
    }
    if (folder.has(FILE)) {
      return new JinjavaTemplate(folder.describe(FILE), folder.text(FILE), variables);
    }
    for (String file : List.of("chat_template.json", "tokenizer_config.json")) {
      Optional<String> template = find(folder.settings(file));
      if (template.isPresent()) {
        return new JinjavaTemplate(folder.describe(file), template.get(), variables);
      }
    }
    throw Failures.invalidModel(
        folder.describe(FILE)
            + " is missing, and tokenizer_config.json has no chat template. Use a model that was"
            + " tuned for chat, or give one with template");
  }

  static Map<String, String> specialTokens(ModelFolder folder) {
    Map<String, String> tokens = new HashMap<>();
    for (String file : List.of("special_tokens_map.json", "tokenizer_config.json")) {
      Settings settings = folder.settings(file);
      TOKENS.forEach(name -> settings.token(name).ifPresent(text -> tokens.put(name, text)));
    }
    return tokens;
  }

  /** The key holds a template, or a list of named ones. */
  private static Optional<String> find(Settings settings) {
    if (settings.any(KEY).filter(JsonElement::isJsonArray).isEmpty()) {
      return settings.string(KEY);
    }
    return settings.children(KEY).stream()
        .filter(each -> each.requiredString("name").equals("default"))
        .map(each -> each.requiredString("template"))
        .findFirst();
  }
}
