#ifndef ORTBIND_TESTS_CORE_CUDA_CUDA_HPP
#define ORTBIND_TESTS_CORE_CUDA_CUDA_HPP

// The CUDA runtime as a user's program would call it, and the simulator's controls.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "support/support.hpp"

/// Expects a line of the simulator's ledger (see cuda_sim.h). A real GPU has none to check.
#define EXPECT_LEDGER(line, expected) EXPECT_TRUE(::ortbind::test::sim::reads(line, expected))

namespace ortbind::test {

/// Starts on GPU 0 with a fresh simulator, and fails if the test makes anyone misuse CUDA.
class CudaTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;
};

namespace sim {

bool is_present();

std::int64_t count(const char* line);
::testing::AssertionResult reads(const char* line, std::int64_t expected);

/// The ledger's bytes between host and device and on devices, in ortbind's terms.
Transfers transfers();

/// On a real GPU, `set` and `reset_ledger` do nothing, and `drain` waits for the device.
void set(const char* setting, std::int64_t value);
void reset_ledger();
void drain();

/// Zeroes the ledger if its one violation is this.
void excuse(std::string_view violation);

/// Makes work slow until it is released. Declare it after the bindings that it blocks.
class Hold {
 public:
  /// Holds every computation, and no copy.
  Hold();
  /// Holds all the work of one stream.
  explicit Hold(void* stream);
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { release(); }

  /// Returns once a thread waits for held work; throws if none ever does.
  void await_waiter() const;
  void release() const;
};

}  // namespace sim

namespace cuda {

int gpu_count();
int current_gpu();
void set_current_gpu(int id);

/// A cudaMalloc on the current GPU.
std::shared_ptr<void> allocate(std::size_t bytes);

/// Both have finished when they return, and wait for no other stream.
void upload(void* address, const Floats& values);
Floats download(const void* address, std::size_t count);

/// A non-blocking stream on the current GPU.
class Stream {
 public:
  Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  [[nodiscard]] void* handle() const { return handle_; }
  /// The session option that selects it.
  [[nodiscard]] Option option() const;
  [[nodiscard]] std::int64_t simulated_work() const;

  void copy(void* target, const void* source, std::size_t bytes) const;
  void wait() const;

 private:
  void* handle_ = nullptr;
};

}  // namespace cuda

Memory gpu(int id = 0);
Memory pinned(int id = 0);

/// Zeroed rows of two floats.
Tensor zeros(const Memory& memory, std::int64_t count = 1);

/// A binding of a model from "x" to "y".
Binding bound(const Session& session, const Tensor& x, const Tensor& y);

/// A row that differs for each step.
Floats row_of(int step);

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_CORE_CUDA_CUDA_HPP
