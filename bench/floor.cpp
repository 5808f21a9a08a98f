// The floor: ONNX Runtime's C API with nothing on top. Its C++ wrappers own what is set up once;
// they are used in a step only where they add no work to the C call.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstring>

#include "bare_api.hpp"

namespace bench {
namespace {

/// Token ids for a text model's first input, and ones for its masks.
std::vector<std::int64_t> integers(std::size_t count, std::size_t input) {
  std::vector<std::int64_t> values(count, 1);
  for (std::size_t i = 0; input == 0 && i < count; ++i) {
    values[i] = static_cast<std::int64_t>(1000 + 7 * i % 5000);
  }
  return values;
}

/// A session with what its runs need.
struct Runner {
  explicit Runner(const Settings& settings) : session(shared_session(settings)) {}

  void run() { session.Run(options, binding); }

  /// Runs, and takes the one output, which is bound anew so that no earlier result is overwritten.
  Ort::Value run_and_fetch() {
    binding.BindOutput("y", cpu);
    run();
    OrtValue** values = nullptr;
    std::size_t count = 0;
    Ort::ThrowOnError(Ort::GetApi().GetBoundOutputValues(binding, allocator, &values, &count));
    Ort::Value output(values[0]);
    allocator.Free(static_cast<void*>(values));
    return output;
  }

  Ort::Session& session;
  Ort::IoBinding binding{session};
  Ort::RunOptions options;
  Ort::AllocatorWithDefaultOptions allocator;
  Ort::MemoryInfo cpu = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
};

class Bound : public Side {
 public:
  explicit Bound(const Settings& settings) : runner_(settings) {
    const Shape in = settings.shape("input_shape");
    const Shape out = settings.shape("output_shape");
    for (const std::string& name : settings.list("inputs")) {
      const std::size_t index = inputs_.size();
      inputs_.push_back(settings.text("input_type") == "int64"
                            ? tensor_of(integers(element_count(in), index), in)
                            : tensor_of(floats(element_count(in), index), in));
      runner_.binding.BindInput(name.c_str(), inputs_.back());
    }
    for (const std::string& name : settings.list("outputs")) {
      outputs_.push_back(tensor_of(std::vector<float>(element_count(out)), out));
      runner_.binding.BindOutput(name.c_str(), outputs_.back());
    }
  }

  void step() override { runner_.run(); }

  std::vector<float> result() override {
    std::vector<float> all;
    for (const Ort::Value& output : outputs_) {
      const std::vector<float> values = floats_in(output);
      all.insert(all.end(), values.begin(), values.end());
    }
    return all;
  }

 protected:
  Runner runner_;
  std::vector<Ort::Value> inputs_;
  std::vector<Ort::Value> outputs_;
};

/// A bound run between two memcpys.
class Copying : public Bound {
 public:
  explicit Copying(const Settings& settings)
      : Bound(settings), source_(floats_in(inputs_[0])), target_(source_.size()) {}

  void step() override {
    const std::size_t bytes = source_.size() * sizeof(float);
    std::memcpy(inputs_[0].GetTensorMutableRawData(), source_.data(), bytes);
    runner_.run();
    std::memcpy(target_.data(), outputs_[0].GetTensorRawData(), bytes);
  }

  std::vector<float> result() override { return target_; }

 private:
  std::vector<float> source_;
  std::vector<float> target_;
};

class Fetching : public Bound {
 public:
  using Bound::Bound;

  void step() override { runner_.run_and_fetch(); }

  std::vector<float> result() override { return floats_in(runner_.run_and_fetch()); }
};

class Request : public RequestSide {
 public:
  explicit Request(const Settings& settings) : RequestSide(settings), runner_(settings) {}

 private:
  std::vector<float> serve(const std::vector<float>& request) override {
    const std::int64_t length = std::ssize(request);
    Ort::Value input = Ort::Value::CreateTensor<float>(runner_.allocator, &length, 1);
    std::ranges::copy(request, input.GetTensorMutableData<float>());
    runner_.binding.BindInput("x", input);
    return floats_in(runner_.run_and_fetch());
  }

  Runner runner_;
};

/// What converting floats is held to. The values are exact in float16, so all sides agree.
class Memcpy : public Side {
 public:
  explicit Memcpy(const Settings& settings)
      : source_(floats(settings.number("count"))), target_(source_.size()) {}

  void step() override {
    std::memcpy(target_.data(), source_.data(), source_.size() * sizeof(float));
    benchmark::ClobberMemory();
  }

  std::vector<float> result() override { return target_; }

 private:
  std::vector<float> source_;
  std::vector<float> target_;
};

/// Decodes with plain runs, each of which takes the cache that the one before it made.
class Decoding : public Side {
 public:
  explicit Decoding(const Settings& settings)
      : runner_(settings),
        batch_(settings.number("batch")),
        tokens_(settings.number("tokens")),
        stride_(settings.number("stride")),
        empty_cache_{batch_, settings.number("heads"), 0, settings.number("head")},
        input_names_(runner_.session.GetInputNames()),
        output_names_(runner_.session.GetOutputNames()) {
    for (const std::string& name : input_names_) {
      input_pointers_.push_back(name.c_str());
      inputs_.emplace_back(nullptr);
    }
    for (const std::string& name : output_names_) {
      output_pointers_.push_back(name.c_str());
    }
  }

  void step() override {
    for (int i = 0; i < stride_; ++i) {
      decode();
      position_ = (position_ + 1) % tokens_;
    }
  }

  std::vector<float> result() override { return logits_; }

 private:
  // The inputs are three of integers and then the cache; the outputs, logits and then the cache.
  static constexpr std::size_t kFirstPast = 3;

  void decode() {
    for (std::size_t i = 0; i < kFirstPast; ++i) {
      inputs_[i] = integer_input(input_names_[i]);
    }
    for (std::size_t i = kFirstPast; position_ == 0 && i < inputs_.size(); ++i) {
      inputs_[i] = tensor_of(std::vector<float>(), empty_cache_);
    }
    std::vector<Ort::Value> outputs =
        runner_.session.Run(runner_.options, input_pointers_.data(), inputs_.data(), inputs_.size(),
                            output_pointers_.data(), output_pointers_.size());
    logits_ = floats_in(outputs[0]);
    std::move(outputs.begin() + 1, outputs.end(), inputs_.begin() + kFirstPast);
  }

  [[nodiscard]] Ort::Value integer_input(const std::string& name) const {
    if (name == "attention_mask") {
      const std::int64_t length = position_ + 1;
      return tensor_of(std::vector<std::int64_t>(batch_ * length, 1), {batch_, length});
    }
    std::vector<std::int64_t> values(batch_, position_);
    for (std::int64_t row = 0; name == "input_ids" && row < batch_; ++row) {
      values[row] = (7 * position_ + row) % 32;
    }
    return tensor_of(values, {batch_, 1});
  }

  Runner runner_;
  std::int64_t batch_;
  std::int64_t tokens_;
  int stride_;
  Shape empty_cache_;
  std::vector<std::string> input_names_;
  std::vector<std::string> output_names_;
  std::vector<const char*> input_pointers_;
  std::vector<const char*> output_pointers_;
  std::vector<Ort::Value> inputs_;
  std::vector<float> logits_;
  std::int64_t position_ = 0;
};

}  // namespace

Sides floor_sides() {
  return {
      {"floor/bound", make<Bound>},       {"floor/copying", make<Copying>},
      {"floor/fetching", make<Fetching>}, {"floor/request", make<Request>},
      {"floor/memcpy", make<Memcpy>},     {"floor/decoding", make<Decoding>},
  };
}

}  // namespace bench
