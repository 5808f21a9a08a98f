// Keeps ThreadSanitizer from taking a `delete` inside ONNX Runtime for a data race.
//
// ONNX Runtime counts the references to a value, and whichever I/O binding lets go of it last
// deletes it. The library is not instrumented, so the sanitizer sees that `delete` but not the
// atomic count that orders it after other threads' reads.
//
// A suppression file cannot say just that: it would hide every `delete`, or everything that ONNX
// Runtime does. Here the core's own frees stay checked, and so do ONNX Runtime's copies into and
// out of our tensors.

#include <dlfcn.h>

#if defined(__SANITIZE_THREAD__) && defined(DLFO_STRUCT_HAS_EH_DBASE)  // Has _dl_find_object.

#include <link.h>

#include <cstddef>
#include <cstdlib>
#include <string_view>

extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);

namespace {

bool is_in_onnxruntime(void* code) {
  dl_find_object library{};
  return _dl_find_object(code, &library) == 0 &&
         std::string_view(library.dlfo_link_map->l_name).find("libonnxruntime") !=
             std::string_view::npos;
}

void free_for(void* caller, void* block) {
  // The lookup is not checked either, since it reads what the loader wrote under its own lock.
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  const bool is_checked = !is_in_onnxruntime(caller);
  if (!is_checked) {
    std::free(block);
  }
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
  if (is_checked) {
    std::free(block);
  }
}

}  // namespace

void operator delete(void* block) noexcept { free_for(__builtin_return_address(0), block); }

void operator delete(void* block, std::size_t /*size*/) noexcept {
  free_for(__builtin_return_address(0), block);
}

#endif
