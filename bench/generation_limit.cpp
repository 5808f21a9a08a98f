// The limit of a generator: the requests of tools/dev/benchmarks/_generation.py on the bare C API.
// All requests of one kind make one batch, so no row is padded, moved, or idle in any step.
#include "bare_api.hpp"

namespace bench {
namespace {

constexpr std::int64_t kComparedTokens = 4;

/// The requests of one kind.
struct Batch {
  std::vector<std::int64_t> prompts;
  std::int64_t new_tokens = 0;
  /// In the order of the model's inputs: the whole cache if it is in place, else an empty one.
  std::vector<Ort::Value> cache;
  std::vector<float> first_answer;
};

class Generations : public Side {
 public:
  explicit Generations(const Settings& settings)
      : session_(shared_session(settings)), in_place_(settings.text("in_place") == "true") {
    for (const std::string& name : session_.GetInputNames()) {
      (name.starts_with(kPast) ? pasts_ : integers_).push_back(name);
    }
    const Shape prompts = settings.shape("prompts");
    const Shape answers = settings.shape("answers");
    const std::int64_t kinds = std::ssize(prompts);
    rows_ = settings.number("requests") / kinds;
    for (std::int64_t kind = 0; kind < kinds; ++kind) {
      Batch& batch = batches_.emplace_back();
      batch.new_tokens = answers[kind];
      for (std::int64_t row = 0; row < rows_; ++row) {
        for (std::int64_t i = 0; i < prompts[kind]; ++i) {
          batch.prompts.push_back(100 + (7919 * (kind + row * kinds) + 1543 * i) % 40'000);
        }
      }
      const std::int64_t room = in_place_ ? prompts[kind] + answers[kind] : 0;
      const Shape shape = {rows_, settings.number("heads"), room, settings.number("head")};
      while (batch.cache.size() < pasts_.size()) {
        batch.cache.push_back(tensor_of(std::vector<float>(element_count(shape)), shape));
      }
    }
  }

  void step() override {
    for (Batch& batch : batches_) {
      generate(batch);
    }
  }

  std::vector<float> result() override {
    std::vector<float> all;
    for (const Batch& batch : batches_) {
      const auto first = batch.first_answer.begin();
      all.insert(all.end(), first, first + kComparedTokens);
    }
    return all;
  }

 private:
  static constexpr std::string_view kPast = "past_key_values";

  void generate(Batch& batch) {
    Ort::IoBinding binding(session_);
    binding.BindOutput("logits", cpu_);
    bind_cache(binding, batch.cache);
    batch.first_answer.clear();
    std::vector<std::int64_t> fresh = batch.prompts;
    for (std::int64_t held = 0; std::ssize(batch.first_answer) < batch.new_tokens;) {
      for (const std::string& name : integers_) {
        binding.BindInput(name.c_str(), integer_input(name, fresh, held));
      }
      session_.Run(options_, binding);
      held += std::ssize(fresh) / rows_;
      const std::vector<Ort::Value> outputs = binding.GetOutputValues();
      fresh = likeliest(outputs.front());
      batch.first_answer.push_back(static_cast<float>(fresh.front()));
      binding.BindOutput("logits", cpu_);
      if (!in_place_) {
        bind_cache(binding, std::span(outputs).subspan(1));
      }
    }
  }

  void bind_cache(Ort::IoBinding& binding, std::span<const Ort::Value> cache) const {
    for (std::size_t i = 0; i < pasts_.size(); ++i) {
      const std::string present = "present" + pasts_[i].substr(kPast.size());
      binding.BindInput(pasts_[i].c_str(), cache[i]);
      if (in_place_) {
        binding.BindOutput(present.c_str(), cache[i]);
      } else {
        binding.BindOutput(present.c_str(), cpu_);
      }
    }
  }

  [[nodiscard]] Ort::Value integer_input(const std::string& name, std::vector<std::int64_t> values,
                                         std::int64_t held) const {
    const std::int64_t length = std::ssize(values) / rows_;
    if (name == "attention_mask") {
      const Shape shape = {rows_, held + length};
      return tensor_of(std::vector<std::int64_t>(element_count(shape), 1), shape);
    }
    for (std::int64_t i = 0; name == "position_ids" && i < std::ssize(values); ++i) {
      values[i] = held + i % length;
    }
    return tensor_of(values, {rows_, length});
  }

  /// For each row, the token with the largest logit after its last one.
  static std::vector<std::int64_t> likeliest(const Ort::Value& logits) {
    const Shape shape = logits.GetTensorTypeAndShapeInfo().GetShape();
    std::vector<std::int64_t> tokens;
    for (std::int64_t row = 1; row <= shape[0]; ++row) {
      const float* last = logits.GetTensorData<float>() + (row * shape[1] - 1) * shape[2];
      tokens.push_back(std::max_element(last, last + shape[2]) - last);
    }
    return tokens;
  }

  Ort::Session& session_;
  bool in_place_;
  std::int64_t rows_ = 0;
  Ort::RunOptions options_;
  Ort::MemoryInfo cpu_ = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  /// The names of the inputs.
  std::vector<std::string> pasts_;
  std::vector<std::string> integers_;
  std::vector<Batch> batches_;
};

}  // namespace

std::unique_ptr<Side> make_generation_limit(const Settings& settings) {
  return make<Generations>(settings);
}

}  // namespace bench
