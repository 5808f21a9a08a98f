// Decoding with one float16 GroupQueryAttention, against the CPU's values for each row alone.
//
// The sizes are those of small language models, for which every kernel of CUDA's qualifies: flash
// attention from Ampere on, and memory-efficient attention before it. A batch takes several tokens
// only in its first run, because the operator refuses them later.
#include <algorithm>
#include <random>

#include "check/checks.hpp"
#include "check/expect.hpp"
#include "check/models.hpp"

namespace ortbind::cli::checks {
namespace {

constexpr std::int64_t kQueryHeads = 8;
constexpr std::int64_t kCacheHeads = 2;
constexpr std::int64_t kHeadSize = 64;
constexpr std::int64_t kResultWidth = kQueryHeads * kHeadSize;
constexpr std::int64_t kCacheWidth = kCacheHeads * kHeadSize;
constexpr std::int64_t kCapacity = 32;
constexpr std::int64_t kPrompt = 9;

// A result is a weighted mean of values from -1 to 1, which float16 holds to within 0.0005. Kernels
// that also sum in float16 lose a few times that. One token too many or too few changes some of a
// row's values by more than 0.1.
constexpr float kTolerance = 0.02F;

struct TokenInput {
  const char* name;
  std::int64_t width;
};
constexpr std::array<TokenInput, 3> kTokenInputs = {
    {{"query", kResultWidth}, {"key", kCacheWidth}, {"value", kCacheWidth}}};

/// The cache supplies the lengths. "shortfall" takes that many tokens off each row's, which makes
/// the rows uneven also on a device where ortbind refuses padding.
Model attention_model(ElementType type) {
  ModelWriter model;
  for (const auto& [name, width] : kTokenInputs) {
    model.input(name, type, {"batch", "tokens", width});
  }
  model.output("result", type, {"batch", "tokens", kResultWidth});
  for (const std::string half : {"key", "value"}) {
    model.input("past_key_values.0." + half, type, {"batch", kCacheHeads, "past", kHeadSize});
    model.output("present.0." + half, type, {"batch", kCacheHeads, "total", kHeadSize});
  }
  model.input("seqlens_k", ElementType::kInt32, {"batch"});
  model.input("shortfall", ElementType::kInt32, {"batch"});
  model.input("total_sequence_length", ElementType::kInt32, {1});
  model.node({.type = "Sub", .inputs = {"seqlens_k", "shortfall"}, .outputs = {"last_positions"}});
  model.node({.type = "GroupQueryAttention",
              .inputs = {"query", "key", "value", "past_key_values.0.key",
                         "past_key_values.0.value", "last_positions", "total_sequence_length"},
              .outputs = {"result", "present.0.key", "present.0.value"},
              .domain = kMicrosoftDomain,
              .attributes = {{"num_heads", kQueryHeads}, {"kv_num_heads", kCacheHeads}}});
  return model.finish();
}

/// A token is the seed of its query, key and value.
using Tokens = std::vector<unsigned>;

/// Runs the model on rows of equally many tokens. Their numbers are exact in float16.
Floats attend(Binding& binding, ElementType type, const std::vector<Tokens>& rows) {
  std::array<Floats, kTokenInputs.size()> values;
  for (const Tokens& row : rows) {
    for (const unsigned token : row) {
      std::mt19937 random(token);
      for (std::size_t input = 0; input < values.size(); ++input) {
        std::generate_n(std::back_inserter(values[input]), kTokenInputs[input].width,
                        [&] { return (static_cast<float>(random() % 129) / 64) - 1; });
      }
    }
  }
  for (std::size_t input = 0; input < values.size(); ++input) {
    const auto& [name, width] = kTokenInputs[input];
    const Shape shape = {std::ssize(rows), std::ssize(rows.front()), width};
    binding.bind_input(name, Tensor::create(Memory::cpu(), type, shape, values[input]));
  }
  binding.run();
  return binding.output("result").to_vector<float>();
}

Binding with_cache(const Session& session, std::size_t batch) {
  Binding binding(session);
  binding.bind_kv_cache(kCapacity, {{"batch", batch}, {"tokens_input", "query"}});
  binding.bind_input("shortfall", Tensor::of(std::vector<std::int32_t>(batch)));
  binding.bind_output("result", session.memory());
  return binding;
}

/// A batch that is being decoded on the device, with a record of what each row should hold.
class Decode {
 public:
  Decode(const Device& device, const Session& session, std::size_t batch)
      : binding_(with_cache(session, batch)), rows_(batch) {
    for (const Port& port : session.outputs()) {
      if (port.memory != device.memory().name()) {
        const std::string problem = "the provider leaves GroupQueryAttention to the CPU";
        expect(!device.is_on_cuda(), problem);
        throw Skipped(problem);
      }
    }
  }

  [[nodiscard]] Binding& binding() { return binding_; }

  /// Gives each row `count` new tokens, of which the first `padding[row]` are padding.
  void feed(std::int64_t count, std::vector<std::int64_t> padding = {}) {
    padding.resize(rows_.size());
    std::vector<Tokens> fresh(rows_.size());
    for (Tokens& row : fresh) {
      std::generate_n(std::back_inserter(row), count, [this] { return ++last_token_; });
    }
    const Floats found = attend(binding_, ElementType::kFloat16, fresh);
    expect_count(std::ssize(found), std::ssize(rows_) * count * kResultWidth, "a result's size");
    auto end = found.begin();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      rows_[row].insert(rows_[row].end(), fresh[row].begin() + padding[row], fresh[row].end());
      end += count * kResultWidth;
      results_.push_back({row, rows_[row], {end - ((count - padding[row]) * kResultWidth), end}});
    }
  }

  void feed_one_by_one(int count) {
    for (int token = 0; token < count; ++token) {
      feed(1);
    }
  }

  /// Each row forgets so many of its last tokens. Call it once, with a 0 for the longest row.
  void shorten(const std::vector<std::int32_t>& counts) {
    binding_.bind_input("shortfall", Tensor::of(counts));
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      rows_[row].erase(rows_[row].end() - counts[row], rows_[row].end());
    }
  }

  /// Every row forgets its last `count` tokens.
  void go_back(std::int64_t count) {
    binding_.truncate_state(binding_.state_length() - count);
    for (Tokens& row : rows_) {
      row.erase(row.end() - count, row.end());
    }
  }

  void swap_two_rows() {
    binding_.reorder_state({1, 0});
    std::swap(rows_[0], rows_[1]);
  }

  /// Compares every result so far with that of its row alone, in float32 and in one run.
  void verify() const {
    expect_count(binding_.transfers().device_to_host, 0, "the bytes that left the device");
    Binding reference = with_cache(Device("cpu").open(attention_model(ElementType::kFloat32)), 1);
    for (const auto& [row, tokens, found] : results_) {
      reference.reset_state();
      const Floats expected = attend(reference, ElementType::kFloat32, {tokens});
      expect_values(found, std::span(expected).last(found.size()),
                    "row " + std::to_string(row) + " with " + std::to_string(tokens.size()) +
                        " tokens, against the CPU",
                    kTolerance);
    }
  }

 private:
  /// What a run gave for the last of a row's tokens.
  struct Result {
    std::size_t row;
    Tokens tokens;
    Floats found;
  };

  Binding binding_;
  std::vector<Tokens> rows_;
  std::vector<Result> results_;
  unsigned last_token_ = 0;
};

Model half_model() { return attention_model(ElementType::kFloat16); }

}  // namespace

void kv_cache(const Device& device) {
  Decode decode(device, device.open(half_model()), 2);
  decode.feed(kPrompt);
  decode.feed_one_by_one(4);
  decode.go_back(6);
  decode.feed_one_by_one(2);
  decode.swap_two_rows();
  decode.feed_one_by_one(2);
  decode.verify();
}

void uneven_rows(const Device& device) {
  Decode decode(device, device.open(half_model()), 3);
  decode.feed(kPrompt);
  decode.shorten({4, 0, 8});
  decode.feed_one_by_one(6);
  decode.verify();
}

void padded_prompts(const Device& device) {
  const std::vector<std::int64_t> padding = {4, 0, 8};
  Decode decode(device, device.open(half_model()), padding.size());
  try {
    decode.binding().set_padding(padding);
  } catch (const Error& error) {
    if (error.code() == Code::kUnsupported && device.name() != "cpu" && !device.is_on_cuda()) {
      throw Skipped(std::string("ortbind refuses it here: ") + error.what());
    }
    throw;
  }
  decode.feed(kPrompt, padding);
  decode.feed_one_by_one(6);
  decode.verify();
}

void graph_decode(const Device& device) {
  constexpr int kReplays = 8;
  Decode decode(device, device.open_with_graphs(half_model()), 3);
  decode.feed(kPrompt);
  decode.shorten({4, 0, 8});
  decode.feed(1);
  const std::int64_t before = decode.binding().graph_replays();
  decode.feed_one_by_one(kReplays);
  expect_count(decode.binding().graph_replays() - before, kReplays, "the replays of the graph");
  decode.verify();
}

}  // namespace ortbind::cli::checks
