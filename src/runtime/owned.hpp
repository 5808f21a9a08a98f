// Unique ownership of ORT's objects.
#pragma once

#include <memory>

#include "runtime/runtime.hpp"

namespace ortbind::core {

struct Release {
  void operator()(OrtAllocator* object) const { ort().ReleaseAllocator(object); }
  void operator()(OrtCUDAProviderOptionsV2* object) const {
    ort().ReleaseCUDAProviderOptions(object);
  }
  void operator()(OrtGraph* object) const { ort().ReleaseGraph(object); }
  void operator()(OrtIoBinding* object) const { ort().ReleaseIoBinding(object); }
  void operator()(OrtKeyValuePairs* object) const { ort().ReleaseKeyValuePairs(object); }
  void operator()(OrtLoraAdapter* object) const { ort().ReleaseLoraAdapter(object); }
  void operator()(OrtMemoryInfo* object) const { ort().ReleaseMemoryInfo(object); }
  void operator()(OrtModel* object) const { ort().ReleaseModel(object); }
  void operator()(OrtModelMetadata* object) const { ort().ReleaseModelMetadata(object); }
  void operator()(OrtNode* object) const { ort().ReleaseNode(object); }
  void operator()(OrtOpAttr* object) const { ort().ReleaseOpAttr(object); }
  void operator()(OrtRunOptions* object) const { ort().ReleaseRunOptions(object); }
  void operator()(OrtSession* object) const { ort().ReleaseSession(object); }
  void operator()(OrtSessionOptions* object) const { ort().ReleaseSessionOptions(object); }
  void operator()(OrtTensorRTProviderOptionsV2* object) const {
    ort().ReleaseTensorRTProviderOptions(object);
  }
  void operator()(OrtTensorTypeAndShapeInfo* object) const {
    ort().ReleaseTensorTypeAndShapeInfo(object);
  }
  void operator()(OrtTypeInfo* object) const { ort().ReleaseTypeInfo(object); }
  void operator()(OrtValue* object) const { ort().ReleaseValue(object); }
  void operator()(OrtValueInfo* object) const { ort().ReleaseValueInfo(object); }
};

template <typename Object>
using Owned = std::unique_ptr<Object, Release>;

/// Calls an ORT function whose last parameter receives a new object.
template <typename Object, typename Function, typename... Arguments>
Owned<Object> create(Function function, Arguments... arguments) {
  Object* object = nullptr;
  check(function(arguments..., &object));
  return Owned<Object>(object);
}

/// Calls an ORT function whose last parameter receives a plain answer.
template <typename Answer, typename Function, typename... Arguments>
Answer ask(Function function, Arguments... arguments) {
  Answer answer{};
  check(function(arguments..., &answer));
  return answer;
}

}  // namespace ortbind::core
