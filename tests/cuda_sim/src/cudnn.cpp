// The CUDA provider makes a cuDNN handle for each thread and stream, whether a model needs one or
// not, and reduces with cuDNN. These calls return 0 for success and need no cuDNN header: trailing
// arguments that the simulator ignores are left out.
#include <cstddef>

#include "call.h"
#include "handles.h"
#include "kernels.h"
#include "scheduler.h"

using namespace cuda_sim;

namespace {

constexpr int kExecutionFailed = 5000;

// From a handle to its stream.
auto& contexts() { return instance<HandleTable<void*, cudaStream_t>>(); }

template <typename Body>
int dnn_call(const Body& body) {
  return call(body) == cudaSuccess ? 0 : kExecutionFailed;
}

int create_descriptor(void** descriptor) {
  return dnn_call([&] { *descriptor = new_handle_value(); });
}

int no_scratch(size_t* bytes) {
  *bytes = 0;
  return 0;
}

}  // namespace

extern "C" {

size_t cudnnGetVersion() { return 91000; }

const char* cudnnGetErrorString() { return "the CUDA simulator cannot run kernels"; }

int cudnnCreate(void** handle) {
  return dnn_call([&] { *handle = contexts().add(nullptr); });
}

int cudnnDestroy(void* handle) {
  return dnn_call([&] { contexts().remove(handle); });
}

int cudnnSetStream(void* handle, cudaStream_t stream) {
  return dnn_call([&] { contexts().at(handle) = stream; });
}

int cudnnCreateTensorDescriptor(void** descriptor) { return create_descriptor(descriptor); }

int cudnnSetTensorNdDescriptor() { return 0; }

int cudnnDestroyTensorDescriptor() { return 0; }

int cudnnCreateReduceTensorDescriptor(void** descriptor) { return create_descriptor(descriptor); }

int cudnnSetReduceTensorDescriptor() { return 0; }

int cudnnDestroyReduceTensorDescriptor() { return 0; }

int cudnnGetReductionIndicesSize(void* /*handle*/, void* /*reduction*/, void* /*input*/,
                                 void* /*output*/, size_t* bytes) {
  return no_scratch(bytes);
}

int cudnnGetReductionWorkspaceSize(void* /*handle*/, void* /*reduction*/, void* /*input*/,
                                   void* /*output*/, size_t* bytes) {
  return no_scratch(bytes);
}

int cudnnReduceTensor(void* handle) {
  return dnn_call(
      [&] { issue_kernel(scheduler().stream(contexts().at(handle)), "cudnnReduceTensor"); });
}

}  // extern "C"
