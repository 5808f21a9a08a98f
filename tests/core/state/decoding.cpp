#include "decoding.hpp"

#include <onnxruntime_c_api.h>

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "support/support.hpp"

namespace ortbind::test {

int ort_minor_version() { return std::stoi(runtime::describe().version.substr(2)); }

Tensor tensor_of(const Batch& batch) {
  Longs flat;
  for (const Longs& row : batch) {
    flat.insert(flat.end(), row.begin(), row.end());
  }
  return Tensor::of(flat, {std::ssize(batch), std::ssize(batch.front())});
}

Binding with_cache(const Session& session, std::int64_t max_tokens, const Options& options) {
  Binding binding(session);
  binding.bind_kv_cache(max_tokens, options);
  binding.bind_output("logits", session.memory());
  return binding;
}

Floats feed(Binding& binding, const Batch& tokens) {
  binding.bind_input("input_ids", tensor_of(tokens));
  binding.run();
  return floats(binding.output("logits"));
}

PlainDecoder::PlainDecoder(std::string_view model) : session_(open(model, {{"device", "cpu"}})) {}

Floats PlainDecoder::logits(const Batch& rows, std::int64_t count) const {
  Floats result;
  for (const Longs& row : rows) {
    Longs counted(row.size());
    std::iota(counted.begin(), counted.end(), 0);
    Tensor tokens = tensor_of({row});
    Tensor positions = tensor_of({counted});
    Tensor mask = tensor_of({Longs(row.size(), 1)});
    Tensor empty = Tensor::allocate(Memory::cpu(), kFloat, {1, 2, 0, 8});
    Tensor conv = Tensor::allocate(Memory::cpu(), kFloat, {1, 16, 2});
    std::vector<std::pair<std::string, Tensor*>> inputs = {
        {"input_ids", &tokens}, {"position_ids", &positions}, {"attention_mask", &mask}};
    for (const StatePair& pair : session_.state_pairs()) {
      inputs.emplace_back(pair.input, pair.input.ends_with("conv") ? &conv : &empty);
    }
    const Floats all = plain_run(session_, inputs);
    result.insert(result.end(), all.end() - (count * kVocabulary), all.end());
  }
  return result;
}

Floats plain_run(const Session& session,
                 const std::vector<std::pair<std::string, Tensor*>>& inputs) {
  std::vector<const char*> names;
  std::vector<const OrtValue*> values;
  for (const auto& [name, tensor] : inputs) {
    names.push_back(name.c_str());
    values.push_back(tensor->native());
  }
  const std::string first = session.outputs().front().name;
  const char* output_name = first.c_str();
  OrtValue* output = nullptr;
  const OrtApi& api = *runtime::native().api;
  if (OrtStatus* status = api.Run(session.native(), nullptr, names.data(), values.data(),
                                  values.size(), &output_name, 1, &output)) {
    const std::string message = api.GetErrorMessage(status);
    api.ReleaseStatus(status);
    throw std::runtime_error(message);
  }
  Floats result = floats(Tensor::wrap_native(output));
  api.ReleaseValue(output);
  return result;
}

Floats last_native_output(const Binding& binding) {
  const OrtApi& api = *runtime::native().api;
  OrtAllocator* allocator = nullptr;
  OrtValue** values = nullptr;
  std::size_t count = 0;
  if (api.GetAllocatorWithDefaultOptions(&allocator) != nullptr ||
      api.GetBoundOutputValues(binding.native(), allocator, &values, &count) != nullptr) {
    throw std::runtime_error("ONNX Runtime did not give the bound outputs");
  }
  Floats result = floats(Tensor::wrap_native(values[count - 1]));
  for (std::size_t i = 0; i < count; ++i) {
    api.ReleaseValue(values[i]);
  }
  allocator->Free(allocator, static_cast<void*>(values));
  return result;
}

::testing::AssertionResult near(const Floats& actual, const Floats& expected, float tolerance) {
  if (actual.size() != expected.size() || actual.empty()) {
    return ::testing::AssertionFailure() << actual.size() << " numbers for " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (const bool close = std::abs(actual[i] - expected[i]) <= tolerance; !close) {
      return ::testing::AssertionFailure()
             << "number " << i << " is " << actual[i] << ", not " << expected[i];
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace ortbind::test
