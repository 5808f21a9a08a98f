// What the sides that call ONNX Runtime's C API directly have in common.
#ifndef ORTBIND_BENCH_BARE_API_HPP
#define ORTBIND_BENCH_BARE_API_HPP

#include <dlfcn.h>

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <span>
#include <stdexcept>

#include "side.hpp"

namespace bench {

inline Ort::Session open_session(const Settings& settings) {
  void* library = dlopen(settings.text("onnxruntime").c_str(), RTLD_NOW);
  if (library == nullptr) {
    throw std::runtime_error(dlerror());
  }
  auto* get_base = reinterpret_cast<decltype(OrtGetApiBase)*>(dlsym(library, "OrtGetApiBase"));
  Ort::InitApi(get_base()->GetApi(ORT_API_VERSION));
  static const auto* const env = new Ort::Env(ORT_LOGGING_LEVEL_ERROR);
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(settings.number("intra_op_threads"));
  return {*env, settings.text("model").c_str(), options};
}

/// One session for all threads. It is never released, so nothing depends on the order of exit.
inline Ort::Session& shared_session(const Settings& settings) {
  static auto* const session = new Ort::Session(open_session(settings));
  return *session;
}

template <class T>
Ort::Value tensor_of(const std::vector<T>& values, const Shape& shape) {
  Ort::AllocatorWithDefaultOptions allocator;
  Ort::Value tensor = Ort::Value::CreateTensor<T>(allocator, shape.data(), shape.size());
  std::ranges::copy(values, tensor.GetTensorMutableData<T>());
  return tensor;
}

inline std::vector<float> floats_in(const Ort::Value& tensor) {
  std::size_t bytes = 0;
  Ort::ThrowOnError(Ort::GetApi().GetTensorSizeInBytes(tensor, &bytes));
  const std::span values(tensor.GetTensorData<float>(), bytes / sizeof(float));
  return {values.begin(), values.end()};
}

}  // namespace bench

#endif  // ORTBIND_BENCH_BARE_API_HPP
