package dev.ortbind.text;

import com.google.gson.JsonElement;
import com.google.gson.JsonPrimitive;
import dev.ortbind.OrtSampling;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How a model's folder says to generate, in the files of transformers or onnxruntime-genai. */
final class GenerationDefaults {
  private static final String FILE = "generation_config.json";
  private static final int TRANSFORMERS_TOP_K = 50;
  // What ortbind does not do, each with the value that turns it off.
  private static final Map<String, Integer> UNSUPPORTED =
      Map.ofEntries(
          Map.entry("num_beams", 1),
          Map.entry("no_repeat_ngram_size", 0),
          Map.entry("min_length", 0),
          Map.entry("min_new_tokens", 0),
          Map.entry("typical_p", 1),
          Map.entry("epsilon_cutoff", 0),
          Map.entry("eta_cutoff", 0),
          Map.entry("penalty_alpha", 0),
          Map.entry("guidance_scale", 1),
          Map.entry("encoder_repetition_penalty", 1),
          Map.entry("bad_words_ids", 0),
          Map.entry("sequence_bias", 0),
          Map.entry("suppress_tokens", 0),
          Map.entry("begin_suppress_tokens", 0),
          Map.entry("forced_bos_token_id", -1),
          Map.entry("forced_eos_token_id", -1),
          Map.entry("exponential_decay_length_penalty", 0),
          Map.entry("stop_strings", 0));

  private final ModelFolder folder;
  private final Settings config;
  private final Settings genaiModel;
  private final Settings generation;

  GenerationDefaults(ModelFolder folder) {
    this.folder = folder;
    Settings genai = folder.settings("genai_config.json");
    config = folder.settings("config.json");
    genaiModel = genai.child("model");
    generation = folder.has(FILE) ? folder.settings(FILE) : genai.child("search");
  }

  List<String> onnxFiles() {
    Optional<String> named = genaiModel.child("decoder").string("filename");
    named.ifPresent(folder::require);
    return named
        .map(List::of)
        .orElse(
            List.of(
                "model.onnx",
                "onnx/model.onnx",
                "decoder_model_merged.onnx",
                "onnx/decoder_model_merged.onnx"));
  }

  /** The most tokens that the model has positions for. */
  Optional<Integer> positions() {
    return genaiModel
        .size("context_length")
        .or(() -> config.size("max_position_embeddings"))
        .or(() -> config.size("n_positions"));
  }

  /** Every token that some file names as the end. Chat models often name one in each. */
  long[] stopTokens(OrtTokenizer tokenizer) {
    Optional<String> end =
        Optional.ofNullable(ChatTemplates.specialTokens(folder).get("eos_token"));
    long[] ids =
        Stream.concat(
                Stream.of(generation, genaiModel, config)
                    .flatMap(s -> s.ids("eos_token_id").stream()),
                end.map(tokenizer::id).stream())
            .mapToLong(Long::longValue)
            .distinct()
            .toArray();
    if (ids.length == 0) {
      throw Failures.invalidModel(
          "no file of %s says which token ends an answer: set stopTokens"
              .formatted(folder.describe("")));
    }
    return ids;
  }

  OrtSampling sampling() {
    UNSUPPORTED.forEach(
        (key, off) -> {
          if (generation.any(key).filter(value -> !isOff(value, off)).isPresent()) {
            throw Failures.unsupported(
                "%s sets %s, which ortbind does not do. To go without the model's sampling"
                        .formatted(generation.file(), key)
                    + " settings, turn samplingDefaults off");
          }
        });
    var sampling = new OrtSampling();
    generation.number("repetition_penalty").ifPresent(sampling::repetitionPenalty);
    if (generation.flag("do_sample").orElse(false)) {
      sampling.temperature(generation.number("temperature").orElse(1.0));
      // For transformers, a null turns top-k off, and only a missing key means its default.
      int otherwise = generation.keys().contains("top_k") ? 0 : TRANSFORMERS_TOP_K;
      int topK = generation.number("top_k").map(Double::intValue).orElse(otherwise);
      if (topK > 0) {
        sampling.topK(topK);
      }
      generation.number("top_p").ifPresent(sampling::topP);
      generation.number("min_p").ifPresent(sampling::minP);
    }
    generation.size("max_new_tokens").ifPresent(sampling::maxNewTokens);
    return sampling;
  }

  private static boolean isOff(JsonElement value, int off) {
    return value instanceof JsonPrimitive primitive
        ? primitive.isNumber() && primitive.getAsDouble() == off
        : value.isJsonArray() && value.getAsJsonArray().isEmpty();
  }
}
