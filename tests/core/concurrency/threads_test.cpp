// Many threads at once. The tsan suite runs this program under ThreadSanitizer too.
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <latch>
#include <memory>
#include <mutex>
#include <random>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

constexpr int kThreads = 16;

void on_threads(int count, const std::function<void(int)>& body) {
  std::latch ready(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) {
    threads.emplace_back([&, index] {
      ready.arrive_and_wait();
      try {
        body(index);
      } catch (const std::exception& error) {
        ADD_FAILURE() << "thread " << index << ": " << error.what();
      }
    });
  }
}

TEST(Threads, SixteenShareOneSession) {
  const Session session = open("linear_pair");
  const Tensor shared = rows({1, 2}, device_memory());
  const auto memories = all_memories();
  on_threads(kThreads, [&](int index) {
    const Memory& memory = memories[index % memories.size()];
    Binding binding(session);
    binding.bind_input("b", shared);
    for (std::int64_t run = 0; run < 20; ++run) {
      const Floats a = counting(2 * (run % 4), static_cast<float>(100 * index));
      binding.bind_input("a", rows(a, memory));
      binding.run();
      ASSERT_EQ(floats(binding.output("p")), linear(a));
      ASSERT_EQ(floats(binding.output("q")), linear({1, 2}));
    }
  });
}

TEST(Threads, TheyOpenAndCloseSessionsAtOnce) {
  on_threads(4, [](int index) {
    const Floats x = counting(4, static_cast<float>(index));
    for (int round = 0; round < 3; ++round) {
      Binding binding(open("linear"));
      EXPECT_EQ(run_on(binding, rows(x, device_memory())), linear(x));
    }
  });
}

TEST(Threads, TheFirstUseMayComeFromAllAtOnce) {
  EXPECT_IN_CHILD([] {
    on_threads(4, [](int) { EXPECT_EQ(floats(rows({1, 2}, device_memory())), (Floats{1, 2})); });
  });
}

/// Objects that any thread may use, replace or close at any time.
template <class Object>
class Slots {
 public:
  std::shared_ptr<Object> get(std::size_t index) {
    const std::scoped_lock lock(mutex_);
    return objects_.at(index % objects_.size());
  }

  void set(std::size_t index, Object object) {
    auto shared = std::make_shared<Object>(std::move(object));
    const std::scoped_lock lock(mutex_);
    objects_.at(index % objects_.size()).swap(shared);
  }

  static constexpr std::size_t kCount = 4;

 private:
  std::mutex mutex_;
  std::array<std::shared_ptr<Object>, kCount> objects_;
};

/// Random calls on shared objects. All rows of a tensor are always equal, and "identity" and
/// copies keep them so: a read that finds otherwise has seen half of a write.
class Melee {
 public:
  Melee() {
    for (std::size_t index = 0; index < Slots<Tensor>::kCount; ++index) {
      new_tensor(index, 0);
      new_binding(index);
    }
  }

  void play(std::mt19937& random) {
    const std::size_t first = random();
    const std::size_t second = random();
    const auto tensor = tensors_.get(first);
    const auto binding = bindings_.get(second);
    const auto value = static_cast<float>(random() % 1000);
    const std::array<std::function<void()>, 16> moves = {
        [&] { new_tensor(first, value); },
        [&] { new_binding(second); },
        [&] { tensor->write(Floats(kElements, value)); },
        [&] { expect_whole(*tensor); },
        [&] { expect_whole(binding->output("y")); },
        [&] { tensor->copy_to(*tensors_.get(second)); },
        [&] { binding->bind_input("x", *tensor); },
        [&] { binding->bind_output("y", *tensor); },
        [&] { binding->bind_output("y", memories_[first % memories_.size()]); },
        [&] { tensors_.set(first, binding->output("y")); },
        [&] { binding->run(); },
        [&] { binding->run(); },
        [&] { binding->start(); },
        [&] { binding->wait(); },
        [&] { binding->cancel(); },
        [&] { first % 2 == 0 ? tensor->close() : binding->close(); }};
    const auto error = error_of(moves.at(random() % moves.size()));
    EXPECT_TRUE(!error || is_refusal(*error)) << error->what();
  }

  [[nodiscard]] int reads() const { return reads_; }

 private:
  static constexpr std::int64_t kElements = 256;

  static bool is_refusal(const Error& error) {
    const Code code = error.code();
    const bool behind_cancelled_run =
        std::string_view(error.what()).starts_with("the run that was");
    return behind_cancelled_run || code == Code::kBusy || code == Code::kClosed ||
           code == Code::kCancelled || code == Code::kInvalidState ||
           code == Code::kInvalidArgument;
  }

  void new_tensor(std::size_t index, float value) {
    const Memory& memory = memories_[(index / 7) % memories_.size()];
    tensors_.set(index, rows(Floats(kElements, value), memory));
  }

  void new_binding(std::size_t index) {
    Binding binding(session_);
    binding.bind_input("x", rows(Floats(kElements), device_memory()));
    bindings_.set(index, std::move(binding));
  }

  void expect_whole(const Tensor& tensor) {
    const Floats elements = floats(tensor);
    EXPECT_EQ(elements, Floats(kElements, elements.front()));
    ++reads_;
  }

  Session session_ = open("identity");
  std::vector<Memory> memories_ = all_memories();
  Slots<Tensor> tensors_;
  Slots<Binding> bindings_;
  std::atomic<int> reads_ = 0;
};

TEST(Threads, RandomCallsOnSharedObjectsNeverTearOrHang) {
  Melee melee;
  const int moves = has_device() ? 400 : 2000;
  on_threads(8, [&](int index) {
    std::mt19937 random(seed() + index);
    for (int move = 0; move < moves; ++move) {
      melee.play(random);
    }
  });
  EXPECT_GT(melee.reads(), moves / 10);
}

/// Leaves threads at work on their own objects, and returns once each has finished a run.
void leave_runs_going() {
  const auto session = std::make_shared<Session>(open("linear"));
  const auto running = std::make_shared<std::latch>(4);
  for (int index = 0; index < 4; ++index) {
    std::thread([session, running, index] {
      Binding binding(*session);
      const Floats x = counting(512);
      run_on(binding, rows(x));
      running->count_down();
      const auto run = [&] {
        binding.bind_input("x", rows(x));
        index == 0 ? binding.start() : binding.run();
        binding.wait();
        (void)floats(binding.output("y"));
      };
      while (!error_of(run)) {
      }
    }).detach();
  }
  running->wait();
}

TEST(Exit, ItIsCleanDuringRuns) {
  for (int attempt = 0; attempt < (has_device() ? 2 : 5); ++attempt) {
    EXPECT_IN_CHILD(leave_runs_going);
  }
}

TEST(ExitOnCpu, AnEndlessRunDoesNotHoldItUp) {
  const auto start = std::chrono::steady_clock::now();
  EXPECT_IN_CHILD([] {
    Binding binding(open("slow"));
    binding.bind_input("x", Tensor::of(Floats{1}));
    binding.bind_input("steps", Tensor::scalar(std::int64_t{1} << 60));
    binding.start();
    (void)binding.release();
  });
  // The core gives up on a run after 20 seconds.
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(19));
}

TEST(Exit, StaticObjectsAreDestroyedAfterOnnxRuntimeIsGone) {
  EXPECT_IN_CHILD([] {
    static Binding binding;
    static Tensor result;
    binding = Binding(open("linear"));
    run_on(binding, rows({1, 2}));
    result = binding.output("y");
  });
}

}  // namespace
}  // namespace ortbind::test
