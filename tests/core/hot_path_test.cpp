// A run makes no heap allocation of ortbind's own. The sanitizers' allocator reports each one.
#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

thread_local bool watching = false;
thread_local int own_allocations = 0;

/// The file name of the code that asked the allocator, past the C and C++ runtimes.
std::string_view allocating_library() {
  std::array<void*, 32> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  bool in_allocator = false;
  // The first frame may be the sanitizer's own wrapper of backtrace.
  for (void* frame : std::span(frames).first(depth).subspan(1)) {
    Dl_info info{};
    std::string_view file = dladdr(frame, &info) != 0 ? info.dli_fname : "";
    file.remove_prefix(file.rfind('/') + 1);
    if (file.starts_with("libasan") || file.starts_with("libtsan") ||
        file.starts_with("libstdc++") || file.starts_with("libc.")) {
      in_allocator = true;
    } else if (in_allocator) {
      return file;
    }
  }
  return {};
}

void on_allocation(const volatile void* /*address*/, std::size_t /*bytes*/) {
  if (watching) {
    watching = false;
    own_allocations += allocating_library().starts_with("libortbind.") ? 1 : 0;
    watching = true;
  }
}

void on_free(const volatile void* /*address*/) {}

bool install_hooks() {
  using Install = int (*)(decltype(&on_allocation), decltype(&on_free));
  void* install = dlsym(RTLD_DEFAULT, "__sanitizer_install_malloc_and_free_hooks");
  return install != nullptr && reinterpret_cast<Install>(install)(on_allocation, on_free) != 0;
}

/// What the core itself allocates when `action` is repeated after a warm-up.
int allocations_of(const std::function<void()>& action) {
  action();
  action();
  own_allocations = 0;
  watching = true;
  action();
  action();
  watching = false;
  return own_allocations;
}

class HotPath : public testing::Test {
 protected:
  void SetUp() override {
    static const bool kHooked = install_hooks();
    if (!kHooked) {
      GTEST_SKIP() << "this build has no sanitizer to report allocations";
    }
  }
};

TEST_F(HotPath, TheHookSeesWhatTheCoreAllocates) {
  EXPECT_GT(allocations_of([] { rows({1, 2}); }), 0);
}

TEST_F(HotPath, ARunIntoTheCallersTensorOnTheDeviceAllocatesNothing) {
  const Session session = open("linear");
  for (const Memory& memory : all_memories()) {
    Binding binding(session);
    binding.bind_input("x", rows({1, 2}, memory));
    binding.bind_output("y", rows({0, 0}, device_memory()));
    EXPECT_EQ(allocations_of([&] { binding.run(); }), 0) << memory.name();
    binding.set_timeout(std::chrono::hours(1));
    EXPECT_EQ(allocations_of([&] { binding.run(); }), 0) << memory.name() << ", with a time-out";
  }
}

TEST_F(HotPath, WritingAndReadingHostTensorsAllocatesNothing) {
  const Tensor tensor = rows({0, 0});
  Floats elements = {1, 2};
  EXPECT_EQ(allocations_of([&] { tensor.write(elements); }), 0);
  EXPECT_EQ(allocations_of([&] { tensor.read(elements); }), 0);
}

}  // namespace
}  // namespace ortbind::test
