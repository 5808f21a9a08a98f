// Results of a binding that is run again and again, whatever the model declares about their shapes.
#include <cstdint>
#include <fstream>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

void warm_up(Binding& binding) {
  for (int run = 0; run < 5; ++run) {
    binding.run();
  }
}

TEST(SteadyResults, OneThatIsHeldInAnyWayStays) {
  const Session session = open("linear");
  const Tensor x = rows({1, 2});
  Binding binding(session);
  binding.bind_input("x", x);
  const auto after_another_run = [&](const std::function<Floats()>& read) {
    x.write(Floats{5, 6});
    binding.run();
    EXPECT_EQ(floats(binding.output("y")), linear({5, 6}));
    const Floats held = read();
    x.write(Floats{1, 2});
    warm_up(binding);
    return held;
  };
  warm_up(binding);

  const Tensor handle = binding.output("y");
  EXPECT_EQ(after_another_run([&] { return floats(handle); }), linear({1, 2}));

  const Tensor reshaped = binding.output("y").reshape({2});
  EXPECT_EQ(after_another_run([&] { return floats(reshaped); }), linear({1, 2}));

  Binding next(session);
  next.bind_input("x", binding.output("y"));
  const auto run_next = [&] {
    next.run();
    return floats(next.output("y"));
  };
  EXPECT_EQ(after_another_run(run_next), linear(linear({1, 2})));
}

TEST(SteadyResults, OneCanBeTheNextRunsInput) {
  Binding binding(open("linear"));
  Floats expected = {1, 0};
  binding.bind_input("x", rows(expected));
  for (int run = 0; run < 7; ++run) {
    binding.run();
    expected = linear(expected);
    binding.bind_input("x", binding.output("y"));
  }
  EXPECT_EQ(floats(binding.output("y")), expected);
}

TEST(SteadyResults, EachOutputFollowsItsOwnInput) {
  Binding binding(open("linear_pair"));
  for (const std::int64_t count : {1, 1, 1, 3, 0, 3, 20000, 2, 2}) {
    binding.bind_input("a", rows(counting(2 * count)));
    binding.bind_input("b", rows(counting(2 * (count % 3))));
    binding.run();
    EXPECT_EQ(binding.output("p").shape(), (Longs{count, 2}));
    EXPECT_EQ(floats(binding.output("p")), linear(counting(2 * count)));
    EXPECT_EQ(floats(binding.output("q")), linear(counting(2 * (count % 3))));
  }
}

TEST(SteadyResultsWithKernels, AModelThatIsWrongAboutItsShapesStillGivesTheRightOnes) {
  const Session session = open("positives");
  for (const bool rebinds : {false, true}) {
    const Tensor x = Tensor::of(Floats{1, 2, 3});
    Binding binding(session);
    binding.bind_input("x", x);
    binding.bind_output("y", Memory::cpu());
    warm_up(binding);
    if (rebinds) {
      binding.bind_input("x", Tensor::of(Floats{4, -5, 6}));
    } else {
      x.write(Floats{4, -5, 6});
    }
    for (int run = 0; run < 3; ++run) {
      binding.run();
      EXPECT_EQ(floats(binding.output("y")), (Floats{4, 6}));
    }
    EXPECT_EQ(binding.runs(), 8);
  }
}

/// How often ONNX Runtime itself says that it has run the model, with success or not.
int count_runs_in_profile(const Session& session) {
  std::ifstream profile(session.end_profiling());
  int count = 0;
  for (std::string event; std::getline(profile, event);) {
    count += event.find("\"model_run\"") != std::string::npos ? 1 : 0;
  }
  return count;
}

// A second attempt would show in a model that draws random numbers or has side effects.
TEST(SteadyResultsOnCpu, AModelThatIsWrongAboutItsShapesRunsOnceForEachRun) {
  for (const char* model : {"positives", "positives_of_three"}) {
    SCOPED_TRACE(model);
    const ScratchFolder folder;
    const Session session = open(model, {{"profile_prefix", folder.path() / "profile"}});
    const Tensor x = Tensor::of(Floats{1, 2, 3});
    Binding binding(session);
    binding.bind_input("x", x);
    warm_up(binding);
    for (const auto& [given, kept] : std::vector<std::pair<Floats, Floats>>{
             {{4, -5, 6}, {4, 6}}, {{7, 8, 9}, {7, 8, 9}}, {{-1, -2, -3}, {}}}) {
      x.write(given);
      binding.run();
      EXPECT_EQ(floats(binding.output("y")), kept);
    }
    EXPECT_EQ(count_runs_in_profile(session), 8);
  }
}

}  // namespace
}  // namespace ortbind::test
