// ONNX Runtime's CUDA provider on the simulator, with no ortbind in between.
#define ORT_API_MANUAL_INIT
#include <dlfcn.h>
#include <onnxruntime_cxx_api.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "fixture.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Floats = std::vector<float>;
using Shape = std::vector<int64_t>;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) {
    throw std::runtime_error(std::string(name) + " is not set; run ./dev test simulator");
  }
  return value;
}

Ort::Env& environment() {
  static auto* const env = [] {
    void* library = dlopen(variable("ORTBIND_ONNXRUNTIME").c_str(), RTLD_NOW);
    if (library == nullptr) {
      throw std::runtime_error(dlerror());
    }
    auto* base = reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"));
    Ort::InitApi(base()->GetApi(ORT_API_VERSION));
    return new Ort::Env(ORT_LOGGING_LEVEL_FATAL);
  }();
  return *env;
}

class Provider : public SimulatorTest {
 protected:
  static Ort::Session open(const std::string& model, const char* option = "device_id",
                           const char* value = "0") {
    const Ort::Env& env = environment();
    Ort::CUDAProviderOptions cuda;
    cuda.Update({{option, value}});
    Ort::SessionOptions options;
    options.AppendExecutionProvider_CUDA_V2(*cuda);
    const std::string path = variable("ORTBIND_TEST_MODELS") + "/" + model + ".onnx";
    return {env, path.c_str(), options};
  }

  static Ort::Value on_host(Floats& values, const Shape& shape) {
    const auto host = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    return Ort::Value::CreateTensor(host, values.data(), values.size(), shape.data(), shape.size());
  }

  Ort::Value on_gpu(size_t count, const Shape& shape) {
    const Ort::MemoryInfo gpu("Cuda", OrtDeviceAllocator, 0, OrtMemTypeDefault);
    auto* address = static_cast<float*>(device_bytes(count * sizeof(float)));
    return Ort::Value::CreateTensor(gpu, address, count, shape.data(), shape.size());
  }

  static Floats run(Ort::Session& session, const std::vector<const char*>& names,
                    const Ort::Value* inputs) {
    const char* output = "y";
    const auto results = session.Run({}, names.data(), inputs, names.size(), &output, 1);
    const auto* data = results[0].GetTensorData<float>();
    return {data, data + results[0].GetTensorTypeAndShapeInfo().GetElementCount()};
  }

  static Floats run(Ort::Session& session, Floats x, const Shape& shape) {
    const Ort::Value input = on_host(x, shape);
    return run(session, {"x"}, &input);
  }
};

TEST_F(Provider, GemmComputesItsValuesOnEitherGpu) {
  for (const std::string gpu : {"0", "1"}) {
    Ort::Session session = open("cuda_affine", "device_id", gpu.c_str());
    cuda_sim_reset_ledger();
    EXPECT_THAT(run(session, {1, 0, 0, 1, 1, 1}, {2, 3}), ElementsAre(11, 22, 19, 32));
    EXPECT_EQ(cuda_sim_count("host_to_device_bytes"), 24);
    EXPECT_EQ(cuda_sim_count("device_to_host_bytes"), 16);
    EXPECT_EQ(cuda_sim_count(("gemms:" + gpu).c_str()), 2);  // The bias, then the product.
    EXPECT_EQ(cuda_sim_count("violations"), 0);
  }
}

TEST_F(Provider, MatMulComputesBatchesThatMatchOrBroadcast) {
  Ort::Session session = open("cuda_product");
  const auto product = [&](const Shape& left, const Shape& right) {
    Floats a{1, 2, 3, 4};
    Floats b{10, 20, 30, 40};
    const std::array inputs{on_host(a, left), on_host(b, right)};
    return run(session, {"a", "b"}, inputs.data());
  };
  EXPECT_THAT(product({2, 1, 2}, {2, 2, 1}), ElementsAre(50, 250));
  EXPECT_THAT(product({2, 2}, {2, 2, 1}), ElementsAre(50, 110, 110, 250));
}

TEST_F(Provider, AGraphIsCapturedOnceAndReplayedOnNewValues) {
  Ort::Session session = open("cuda_affine", "enable_cuda_graph", "1");
  Ort::Value x = on_gpu(3, {1, 3});
  Ort::Value y = on_gpu(2, {1, 2});
  Ort::IoBinding binding(session);
  binding.BindInput("x", x);
  binding.BindOutput("y", y);
  for (int step = 1; step <= 4; ++step) {
    Floats input{static_cast<float>(step), 0, 0};
    Floats output(2);
    EXPECT_OK(cudaMemcpy(x.GetTensorMutableRawData(), input.data(), 12, cudaMemcpyDefault));
    EXPECT_OK(cudaStreamSynchronize(nullptr));
    session.Run({}, binding);
    EXPECT_OK(cudaMemcpy(output.data(), y.GetTensorRawData(), 8, cudaMemcpyDefault));
    EXPECT_THAT(output, ElementsAre(10 + step, 20 + (2 * step)));
  }
  EXPECT_EQ(cuda_sim_count("captures"), 1);
  EXPECT_EQ(cuda_sim_count("graph_launches"), 4);
  EXPECT_EQ(cuda_sim_count("violations"), 0);
}

TEST_F(Provider, AKernelFailsTheRunUnlessOnlyTheLedgerIsWanted) {
  Ort::Session session = open("cuda_relu");
  const auto relu = [&] { run(session, {1, 2, 3, 4}, {1, 4}); };
  EXPECT_THAT(relu, ThrowsMessage<Ort::Exception>(HasSubstr("simulator cannot run kernels")));
  EXPECT_THAT(cuda_sim_last_violation(), HasSubstr("Relu"));
  cuda_sim_set("ledger_only", 1);
  relu();
  EXPECT_EQ(cuda_sim_count("kernel_launches"), 1);
}

}  // namespace
