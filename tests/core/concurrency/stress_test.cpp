// Random graphs of runs and copies, with failures, time-outs, cancels and closes. Whatever happens
// at the same time, each must end as it would if all were done one by one, in the order of the
// calls.
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <variant>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

/// What the model "turn_and_add" computes: each row (p, q) of `a` becomes (-q, p), plus `b`.
Floats turn_and_add(const Floats& a, const Floats& b) {
  return {b[0] - a[1], b[1] + a[0], b[2] - a[3], b[3] + a[2]};
}

// What was done, in the order of the calls. Tensors are known by their numbers.
struct RunStep {
  std::size_t a = 0;
  std::size_t b = 0;
  std::size_t y = 0;
  bool is_doomed = false;
  bool was_cancelled = false;
  bool has_timeout = false;
  /// The steps that write its inputs and had not been waited for when it started.
  std::vector<std::size_t> producers;
  /// Empty if it succeeded.
  std::optional<Code> error;
};
struct WriteStep {
  std::size_t tensor = 0;
  Floats values;
};
struct ReadStep {
  std::size_t tensor = 0;
  Floats values;
};
struct CopyStep {
  std::size_t source = 0;
  std::size_t target = 0;
};
using Step = std::variant<RunStep, WriteStep, ReadStep, CopyStep>;

/// How often each thing was seen, to show that the games reach all of them.
using Counts = std::map<std::string, std::int64_t>;

/// Does the steps one by one. What a failed run leaves in its output is unknown.
class SequentialModel {
 public:
  SequentialModel(const std::vector<Step>& steps, Counts& counts)
      : steps_(steps), counts_(counts) {}

  void operator()(const WriteStep& step) { values_[step.tensor] = step.values; }
  void operator()(const CopyStep& step) { values_[step.target] = values_[step.source]; }

  void operator()(const ReadStep& step) {
    if (const std::optional<Floats>& expected = values_[step.tensor]) {
      EXPECT_EQ(step.values, *expected);
      ++counts_["values compared"];
    }
  }

  void operator()(const RunStep& step) {
    bool lacks_input = false;
    for (const std::size_t producer : step.producers) {
      lacks_input = lacks_input || std::get<RunStep>(steps_[producer]).error.has_value();
    }
    ++counts_["runs"];
    if (step.error == Code::kCancelled) {
      EXPECT_TRUE(step.was_cancelled);
      ++counts_["cancelled"];
    } else if (step.error == Code::kTimedOut) {
      EXPECT_TRUE(step.has_timeout);
      ++counts_["timed out"];
    } else if (lacks_input || step.is_doomed) {
      EXPECT_EQ(step.error, Code::kFailed);
      ++counts_[lacks_input ? "failed behind another" : "failed"];
    } else {
      EXPECT_EQ(step.error, std::nullopt);
      ++counts_[step.producers.empty() ? "succeeded" : "succeeded behind another"];
    }
    const std::optional<Floats> a = values_[step.a];
    const std::optional<Floats> b = values_[step.b];
    values_[step.y] = !step.error && a && b ? std::optional(turn_and_add(*a, *b)) : std::nullopt;
  }

 private:
  const std::vector<Step>& steps_;
  Counts& counts_;
  std::map<std::size_t, std::optional<Floats>> values_;
};

class Game {
 public:
  Game(const std::array<Session, 2>& sessions, unsigned seed, Counts& counts)
      : sessions_(sessions), random_(seed), counts_(counts) {
    for (Place& place : places_) {
      replace_tensor(place);
    }
  }

  void play() {
    if (one_in(3)) {
      // While the gate is closed, runs pile up behind those that have reached it.
      const Gate gate;
      for (Player& player : players_) {
        start_run(player, /*blocking=*/false);
        if (one_in(6)) {
          cancel(pick(players_));
        }
      }
    }
    for (int move = 0; move < kMoves; ++move) {
      make_move();
    }
    for (Player& player : players_) {
      wait(player);
    }
    for (const Place& place : places_) {
      read(place);
    }
    SequentialModel model(steps_, counts_);
    for (const Step& step : steps_) {
      std::visit(model, step);
    }
  }

 private:
  /// Each run at most doubles the values, so they stay finite.
  static constexpr int kMoves = 80;

  struct Place {
    Tensor tensor;
    std::size_t number = 0;
  };
  struct Player {
    std::optional<Binding> binding;
    Completion completion;
    /// The step of the run that has not been waited for.
    std::optional<std::size_t> run;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class Range>
  Range::value_type& pick(Range& range) {
    return range[below(range.size())];
  }
  Floats new_values() { return counting(4, static_cast<float>(below(100))); }
  RunStep& run_at(std::size_t step) { return std::get<RunStep>(steps_[step]); }

  void make_move() {
    Player& player = pick(players_);
    const std::size_t choice = below(20);
    if (choice < 9) {
      wait(player);
      start_run(player, /*blocking=*/choice < 2);
    } else if (choice < 12) {
      wait(player);
    } else if (choice == 12) {
      cancel(player);
    } else if (choice == 13) {
      player.binding.reset();
      wait(player);
    } else if (choice == 14) {
      replace_tensor(pick(places_));
    } else if (choice < 17) {
      read(pick(places_));
    } else if (choice < 19) {
      write(pick(places_));
    } else {
      const Place& source = pick(places_);
      copy(source, pick(places_));
    }
  }

  /// Closes the tensor, which runs may still be using.
  void replace_tensor(Place& place) {
    const Floats values = new_values();
    place = {rows(values, pick(memories_)), steps_.size()};
    steps_.emplace_back(WriteStep{place.number, values});
  }

  void start_run(Player& player, bool blocking) {
    if (!player.binding) {
      player.binding.emplace(sessions_.at(below(sessions_.size())));
    }
    const std::size_t output = below(places_.size());
    const auto other_place = [&]() -> const Place& {
      return places_.at((output + 1 + below(places_.size() - 1)) % places_.size());
    };
    const Place& a = other_place();
    const Place& b = other_place();
    RunStep step = {.a = a.number, .b = b.number, .y = places_.at(output).number};
    step.is_doomed = one_in(16);
    step.has_timeout = one_in(10);
    for (const Player& other : players_) {
      if (other.run && (run_at(*other.run).y == step.a || run_at(*other.run).y == step.b)) {
        step.producers.push_back(*other.run);
      }
    }
    Binding& binding = *player.binding;
    binding.bind_input("a", a.tensor);
    binding.bind_input("b", b.tensor);
    binding.bind_input("shape", step.is_doomed ? misfit_ : fit_);
    binding.bind_output("y", places_.at(output).tensor);
    binding.set_timeout(std::chrono::microseconds(step.has_timeout ? 1U << below(12) : 0));
    if (blocking) {
      step.error = code_of(error_of([&] { binding.run(); }));
    } else {
      player.completion = binding.submit();
      player.run = steps_.size();
    }
    steps_.emplace_back(std::move(step));
  }

  static std::optional<Code> code_of(const std::optional<Error>& error) {
    return error ? std::optional(error->code()) : std::nullopt;
  }

  void wait(Player& player) {
    if (!player.run) {
      return;
    }
    if (one_in(2)) {
      player.completion.notify(queue_, static_cast<std::int64_t>(*player.run));
      EXPECT_EQ(queue_.poll(), *player.run);
    }
    run_at(*player.run).error = code_of(error_of([&] { player.completion.wait(); }));
    if (player.binding) {
      player.binding->wait();  // Or later runs that read its output would fail with it.
    }
    player.run.reset();
  }

  /// With no run in flight, this must not reach the next one.
  void cancel(Player& player) {
    if (player.run) {
      run_at(*player.run).was_cancelled = true;
    }
    if (player.binding && one_in(2)) {
      player.binding->cancel();
    } else if (player.completion.handle() > 0) {
      player.completion.cancel();
    }
  }

  /// Whether a run that has not been waited for is in the way of a copy.
  bool is_busy(const Place& place, bool for_writing) {
    bool busy = false;
    for (const Player& player : players_) {
      if (player.run) {
        const RunStep& run = run_at(*player.run);
        const bool reads = run.a == place.number || run.b == place.number;
        busy = busy || run.y == place.number || (for_writing && reads);
      }
    }
    counts_["copies refused"] += busy ? 1 : 0;
    return busy;
  }

  void read(const Place& place) {
    if (is_busy(place, false)) {
      EXPECT_ERROR(floats(place.tensor), Code::kBusy);
    } else {
      steps_.emplace_back(ReadStep{place.number, floats(place.tensor)});
    }
  }

  void write(const Place& place) {
    const Floats values = new_values();
    if (is_busy(place, true)) {
      EXPECT_ERROR(place.tensor.write(values), Code::kBusy);
    } else {
      place.tensor.write(values);
      steps_.emplace_back(WriteStep{place.number, values});
    }
  }

  /// As a transfer that no one waits for, so that on CUDA later steps find it in flight.
  void copy(const Place& source, const Place& target) {
    if (is_busy(source, false) || is_busy(target, true)) {
      EXPECT_ERROR(Transfer::start(source.tensor, target.tensor), Code::kBusy);
    } else {
      Transfer::start(source.tensor, target.tensor).close();
      steps_.emplace_back(CopyStep{source.number, target.number});
    }
  }

  const std::array<Session, 2>& sessions_;
  std::mt19937 random_;
  Counts& counts_;
  std::vector<Memory> memories_ = all_memories();
  Tensor fit_ = Tensor::of(Longs{2, 2});
  Tensor misfit_ = Tensor::of(Longs{3, 3});
  CompletionQueue queue_ = CompletionQueue::create();
  std::vector<Step> steps_;
  std::array<Place, 10> places_;
  std::array<Player, 6> players_;
};

/// ORTBIND_TEST_SECONDS asks for games to go on for that long.
std::chrono::seconds wanted_duration() {
  const char* seconds = std::getenv("ORTBIND_TEST_SECONDS");  // NOLINT(concurrency-mt-unsafe)
  return std::chrono::seconds(seconds != nullptr ? std::stol(seconds) : 0);
}

TEST(RandomGraphs, EachRunAndCopyEndsAsItWouldInSequence) {
  const std::array sessions = {open("turn_and_add"), open_gated("gated_turn_and_add")};
  const auto end = std::chrono::steady_clock::now() + wanted_duration();
  const unsigned fewest_games = has_device() ? 40 : 200;
  Counts counts;
  for (unsigned game = 0; game < fewest_games || std::chrono::steady_clock::now() < end; ++game) {
    Game(sessions, seed() + game, counts).play();
    ASSERT_FALSE(HasFailure()) << "in the game that ORTBIND_TEST_SEED=" << seed() + game
                               << " plays first";
    ++counts["games"];
  }
  for (const char* what :
       {"games", "runs", "succeeded", "succeeded behind another", "failed", "failed behind another",
        "cancelled", "timed out", "copies refused", "values compared"}) {
    EXPECT_GT(counts[what], 0) << what;
    if (wanted_duration().count() > 0) {
      std::cout << what << ": " << counts[what] << '\n';
    }
  }
}

}  // namespace
}  // namespace ortbind::test
