#include "providers/stand_in.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "support/support.hpp"

namespace ortbind::test {

const OrtApi& real_api() {
  static const OrtApi* const api = [] {
    void* library = dlopen(environment("ORTBIND_ONNXRUNTIME").c_str(), RTLD_NOW);
    if (library == nullptr) {
      throw std::runtime_error(dlerror());
    }
    auto* base = reinterpret_cast<decltype(&OrtGetApiBase)>(dlsym(library, "OrtGetApiBase"));
    return base()->GetApi(ORT_API_VERSION);
  }();
  return *api;
}

void adopt_changed_api(const std::function<void(OrtApi&)>& change) {
  static OrtApi api = real_api();
  change(api);
  ASSERT_EQ(ortbind_runtime_adopt(&api, ORT_API_VERSION), nullptr);
}

}  // namespace ortbind::test
