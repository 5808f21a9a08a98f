#include "operators.hpp"

#include <dlfcn.h>
#include <onnxruntime_c_api.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace ortbind::test::gate_operator {
namespace {

constexpr std::uint32_t kApiVersion = 23;

struct State {
  std::mutex mutex;
  std::condition_variable changed;
  bool closed = false;
  bool fail_next = false;
  int blocked = 0;
  const OrtApi* api = nullptr;
  OrtCustomOpDomain* domain = nullptr;
};

// Never destroyed, because runs may be at the gate when the process exits.
State& state() {
  static auto* const kState = new State;
  return *kState;
}

/// Blocks while the gate is closed, and returns whether the run may go on.
bool pass() {
  State& gate = state();
  std::unique_lock lock(gate.mutex);
  ++gate.blocked;
  gate.changed.notify_all();
  gate.changed.wait(lock, [&] { return !gate.closed; });
  --gate.blocked;
  return !std::exchange(gate.fail_next, false);
}

#define RETURN_IF_FAILED(call)      \
  if (OrtStatus* status = (call)) { \
    return status;                  \
  }

OrtStatus* compute(void* /*kernel*/, OrtKernelContext* context) {
  const OrtApi& api = *state().api;
  if (!pass()) {
    return api.CreateStatus(ORT_FAIL, kFailure);
  }
  const OrtValue* input = nullptr;
  RETURN_IF_FAILED(api.KernelContext_GetInput(context, 0, &input));
  OrtTensorTypeAndShapeInfo* info = nullptr;
  RETURN_IF_FAILED(api.GetTensorTypeAndShape(input, &info));
  std::size_t rank = 0;
  std::size_t count = 0;
  RETURN_IF_FAILED(api.GetDimensionsCount(info, &rank));
  std::vector<std::int64_t> shape(rank);
  RETURN_IF_FAILED(api.GetDimensions(info, shape.data(), rank));
  RETURN_IF_FAILED(api.GetTensorShapeElementCount(info, &count));
  api.ReleaseTensorTypeAndShapeInfo(info);

  OrtValue* output = nullptr;
  RETURN_IF_FAILED(api.KernelContext_GetOutput(context, 0, shape.data(), rank, &output));
  const void* source = nullptr;
  void* target = nullptr;
  RETURN_IF_FAILED(api.GetTensorData(input, &source));
  RETURN_IF_FAILED(api.GetTensorMutableData(output, &target));
  const std::span values(static_cast<const float*>(source), count);
  if (std::ranges::find(values, kPoison) != values.end()) {
    return api.CreateStatus(ORT_FAIL, "poison came to the gate");
  }
  std::ranges::copy(values, static_cast<float*>(target));
  return nullptr;
}

OrtCustomOp describe_gate() {
  using Op = const OrtCustomOp*;
  const auto one = [](Op) -> std::size_t { return 1; };
  const auto is_float = [](Op, std::size_t) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; };
  const auto required = [](Op, std::size_t) { return INPUT_OUTPUT_REQUIRED; };
  OrtCustomOp gate{};
  gate.version = kApiVersion;
  gate.GetName = [](Op) { return "Gate"; };
  gate.GetExecutionProviderType = [](Op) { return "CPUExecutionProvider"; };
  gate.GetInputTypeCount = one;
  gate.GetOutputTypeCount = one;
  gate.GetInputType = is_float;
  gate.GetOutputType = is_float;
  gate.GetInputCharacteristic = required;
  gate.GetOutputCharacteristic = required;
  gate.GetInputMemoryType = [](Op, std::size_t) { return OrtMemTypeDefault; };
  gate.CreateKernelV2 = [](Op, const OrtApi*, const OrtKernelInfo*, void** kernel) -> OrtStatus* {
    *kernel = nullptr;
    return nullptr;
  };
  gate.KernelComputeV2 = compute;
  gate.KernelDestroy = [](void*) {};
  return gate;
}

OrtStatus* register_operators(OrtSessionOptions* options, const OrtApiBase* base) {
  static const OrtCustomOp kGate = describe_gate();
  State& gate = state();
  const std::scoped_lock lock(gate.mutex);
  if (gate.domain == nullptr) {
    gate.api = base->GetApi(kApiVersion);
    RETURN_IF_FAILED(gate.api->CreateCustomOpDomain("ortbind.test", &gate.domain));
    RETURN_IF_FAILED(gate.api->CustomOpDomain_Add(gate.domain, &kGate));
  }
  return gate.api->AddCustomOpDomain(options, gate.domain);
}

}  // namespace

const char* library() {
  static const char kInThisLibrary = 0;
  Dl_info info{};
  dladdr(&kInThisLibrary, &info);
  return info.dli_fname;
}

void set_closed(bool closed) {
  const std::scoped_lock lock(state().mutex);
  state().closed = closed;
  state().changed.notify_all();
}

bool await_blocked(int runs) {
  std::unique_lock lock(state().mutex);
  return state().changed.wait_for(lock, std::chrono::minutes(1),
                                  [&] { return state().blocked >= runs; });
}

void fail_next() {
  const std::scoped_lock lock(state().mutex);
  state().fail_next = true;
}

namespace {
std::function<void()> load_action;
}  // namespace

void before_next_load(std::function<void()> action) { load_action = std::move(action); }

}  // namespace ortbind::test::gate_operator

extern "C" OrtStatus* RegisterCustomOps(OrtSessionOptions* options, const OrtApiBase* base) {
  if (auto& action = ortbind::test::gate_operator::load_action) {
    std::exchange(action, nullptr)();
  }
  return ortbind::test::gate_operator::register_operators(options, base);
}

// The same controls for the tests of other languages.
extern "C" {

void ortbind_test_gate_set_closed(std::int32_t closed) {
  ortbind::test::gate_operator::set_closed(closed != 0);
}

std::int32_t ortbind_test_gate_await_blocked(std::int32_t runs) {
  return ortbind::test::gate_operator::await_blocked(runs) ? 1 : 0;
}

void ortbind_test_gate_fail_next() { ortbind::test::gate_operator::fail_next(); }

}  // extern "C"
