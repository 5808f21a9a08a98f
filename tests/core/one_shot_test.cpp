// A run in one call gives what a new binding would.
#include <array>
#include <cstdint>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

TEST(OneShotRuns, TheyTakeInputsFromAnyMemoryAndLeaveResultsInAny) {
  const Session session = open("linear");
  for (const Memory& from : all_memories()) {
    for (const Memory& to : all_memories()) {
      const auto y = session.run({{"x", rows({1, 2, 3, 4}, from)}}, {"y"}, to)[0].as<Tensor>();
      EXPECT_EQ(y.memory_name(), to.name());
      EXPECT_EQ(floats(y), linear({1, 2, 3, 4}));
    }
  }
}

TEST(OneShotRuns, ResultsComeInTheOrderOfTheirNamesAndOutliveTheSession) {
  const std::vector<Value> results =
      open("linear_pair")
          .run({{"b", rows({3, 4})}, {"a", rows({1, 2})}}, {"q", "p", "q"}, device_memory());
  ASSERT_EQ(results.size(), 3);
  EXPECT_EQ(floats(results[0].as<Tensor>()), linear({3, 4}));
  EXPECT_EQ(floats(results[1].as<Tensor>()), linear({1, 2}));
  EXPECT_EQ(floats(results[2].as<Tensor>()), linear({3, 4}));
}

TEST(OneShotRuns, AnOutputThatIsAlsoAnInputIsACopy) {
  const Tensor x = rows({1, 2});
  const std::vector<Value> results = open("passthrough").run({{"x", x}}, {"x"});
  x.write(Floats{0, 0});
  EXPECT_EQ(floats(results[0].as<Tensor>()), (Floats{1, 2}));
}

TEST(OneShotRuns, WritingAResultThatIsAWeightDoesNotChangeTheModel) {
  const Session session = open("passthrough");
  session.run({{"x", rows({1, 2})}}, {"w"})[0].as<Tensor>().write(Floats{0, 0, 0, 0});
  EXPECT_EQ(floats(session.run({{"x", rows({1, 2})}}, {"y"})[0].as<Tensor>()), linear({1, 2}));
}

TEST(OneShotRuns, MistakesAreNamedAsABindingNamesThem) {
  const Session session = open("linear");
  const Tensor x = rows({1, 2});
  EXPECT_ERROR(session.run({{"z", x}}, {"y"}), Code::kUnknownName, "'z'", "x");
  EXPECT_ERROR(session.run({{"x", x}}, {"z"}), Code::kUnknownName, "'z'", "y");
  EXPECT_ERROR(session.run({}, {"y"}), Code::kInvalidState, "x", "not bound");
  EXPECT_ERROR(session.run({{"x", x}}, {}), Code::kInvalidArgument, "at least one output");
  EXPECT_ERROR(session.run({{"x", Tensor::of(Longs{1, 2})}}, {"y"}), Code::kTypeMismatch, "int64");
  EXPECT_ERROR(session.run({{"x", Tensor::of(Floats{1, 2})}}, {"y"}), Code::kShapeMismatch);
}

TEST(OneShotRuns, AFailedOneLeavesItsInputsFree) {
  const Session session = open("reshape");
  const Tensor x = rows({1, 2});
  EXPECT_ERROR(session.run({{"x", x}, {"shape", Tensor::of(Longs{3})}}, {"y"}), Code::kFailed);
  x.write(Floats{3, 4});
  const auto results = session.run({{"x", x}, {"shape", Tensor::of(Longs{2})}}, {"y"});
  EXPECT_EQ(floats(results[0].as<Tensor>()), (Floats{3, 4}));
}

}  // namespace
}  // namespace ortbind::test
