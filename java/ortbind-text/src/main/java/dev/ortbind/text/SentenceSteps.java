package dev.ortbind.text;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What the files of sentence-transformers say comes before and after a model. */
final class SentenceSteps {
  private static final String MODULES = "modules.json";
  private static final String USUAL_POOLING = "1_Pooling/config.json";
  private static final String MODE_PREFIX = "pooling_mode_";
  // By the names of the old flags, and of the newer single setting.
  private static final Map<String, OrtPooling> MODES =
      Map.of(
          "mean_tokens", OrtPooling.MEAN,
          "mean", OrtPooling.MEAN,
          "cls_token", OrtPooling.FIRST,
          "cls", OrtPooling.FIRST,
          "lasttoken", OrtPooling.LAST);

  final Settings config;
  final boolean lowerCase;
  private final String modulesFile;
  private final List<String> steps = new ArrayList<>();
  private final Optional<Settings> pooling;

  SentenceSteps(ModelFolder folder) {
    config = folder.settings("config_sentence_transformers.json");
    lowerCase = folder.settings(LengthLimit.SENTENCE_CONFIG).flag("do_lower_case").orElse(false);
    modulesFile = folder.describe(MODULES);
    Optional<String> poolingFile = Optional.empty();
    // Without the list, the steps after the pooling would be left out.
    if (folder.has(MODULES) || folder.has(USUAL_POOLING)) {
      for (Settings module : Settings.parseList(modulesFile, folder.text(MODULES))) {
        // The classes have moved between packages.
        String step = module.requiredString("type").replaceFirst("^sentence_transformers.*\\.", "");
        steps.add(step);
        if (step.equals("Pooling")) {
          poolingFile = Optional.of(module.requiredString("path") + "/config.json");
        }
      }
    }
    pooling = poolingFile.map(file -> Settings.parse(folder.describe(file), folder.text(file)));
  }

  /** Whether sentence-transformers wrote the folder, and so the file with its longest input. */
  boolean areListed() {
    return !steps.isEmpty();
  }

  /** Refuses any step but these, and any other order. */
  void requireOnly(String... known) {
    int next = 0;
    for (String step : steps) {
      int place = List.of(known).indexOf(step);
      if (place < next) {
        throw Failures.unsupported(
            "%s has the step %s, and ortbind knows only %s, in that order. Export the model with"
                    .formatted(modulesFile, step, List.of(known))
                + " all its steps in the ONNX file, as Optimum's sentence_transformers library"
                + " does");
      }
      next = place + 1;
    }
  }

  /** Absent if the folder does not list its steps. */
  Optional<Boolean> normalizes() {
    return steps.isEmpty() ? Optional.empty() : Optional.of(steps.contains("Normalize"));
  }

  /** The pooling, if the folder names one that is known. */
  Optional<OrtPooling> pooling() {
    List<String> modes = modes();
    return modes.size() == 1 ? Optional.ofNullable(MODES.get(modes.getFirst())) : Optional.empty();
  }

  void requireKnownPooling() {
    if (pooling.isPresent() && pooling().isEmpty()) {
      throw Failures.unsupported(
          "%s pools by %s, and ortbind only by one of the mean, the first and the last token"
              .formatted(pooling.get().file(), modes()));
    }
  }

  /** Refuses a prompt whose tokens the pooling would have to leave out. */
  void requirePromptsPooled() {
    if (pooling.isPresent() && !pooling.get().flag("include_prompt").orElse(true)) {
      throw Failures.unsupported(
          pooling.get().file() + " leaves prompts out of the pooling, which ortbind cannot do");
    }
  }

  Map<OrtTextKind, String> prompts() {
    Settings named = config.child("prompts");
    Map<OrtTextKind, String> prompts = new EnumMap<>(OrtTextKind.class);
    prompts.put(
        OrtTextKind.PLAIN,
        config.string("default_prompt_name").map(named::requiredString).orElse(""));
    prompts.put(OrtTextKind.QUERY, named.string("query").orElse(""));
    prompts.put(
        OrtTextKind.DOCUMENT,
        Stream.of("document", "passage", "corpus")
            .flatMap(name -> named.string(name).stream())
            .filter(prompt -> !prompt.isEmpty())
            .findFirst()
            .orElse(""));
    return prompts;
  }

  private List<String> modes() {
    if (pooling.isEmpty()) {
      return List.of();
    }
    Settings settings = pooling.get();
    return settings
        .any("pooling_mode")
        .map(mode -> List.of(mode.isJsonPrimitive() ? mode.getAsString() : mode.toString()))
        .orElseGet(
            () ->
                settings.keys().stream()
                    .filter(key -> key.startsWith(MODE_PREFIX) && settings.flag(key).orElse(false))
                    .map(key -> key.substring(MODE_PREFIX.length()))
                    .toList());
  }
}
