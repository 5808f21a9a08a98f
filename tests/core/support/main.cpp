#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <utility>

#include "ortbind/ortbind.hpp"
#include "support/target.hpp"

namespace ortbind::test {
namespace {

/// Fails a test that leaves anything alive. It compares with the test's start, so that one leak
/// does not fail every later test too.
class LeakListener : public ::testing::EmptyTestEventListener {
 public:
  void OnTestStart(const ::testing::TestInfo& /*test*/) override {
    objects_ = runtime::live_objects();
    bytes_ = runtime::live_bytes();
  }

  void OnTestEnd(const ::testing::TestInfo& /*test*/) override {
    EXPECT_EQ(runtime::live_objects(), objects_) << "the test ends with live objects";
    EXPECT_EQ(runtime::live_bytes(), bytes_) << "the test ends with live bytes";
  }

 private:
  std::int64_t objects_ = 0;
  std::int64_t bytes_ = 0;
};

/// Adds to `filter` the suites whose names say that they are for other targets.
std::string without_other_targets(std::string filter) {
  const std::string name = target();
  for (const auto& [suffix, applies] :
       {std::pair{"OnCpu", name == "cpu"}, std::pair{"OnDevice", name != "cpu"},
        std::pair{"WithKernels", name != "cuda-sim"}, std::pair{"OnWebGpu", name == "webgpu"},
        std::pair{"OnCuda", name.starts_with("cuda")}, std::pair{"OnSim", name == "cuda-sim"}}) {
    if (!applies) {
      filter += filter.find('-') == std::string::npos ? '-' : ':';
      filter += std::string("*") + suffix + ".*:*" + suffix + "/*.*";  // The second: typed suites.
    }
  }
  return filter;
}

}  // namespace
}  // namespace ortbind::test

int main(int argc, char** argv) try {
  // This style starts each child anew, where the other would fork ONNX Runtime and its threads.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  ::testing::InitGoogleMock(&argc, argv);
  GTEST_FLAG_SET(filter, ortbind::test::without_other_targets(GTEST_FLAG_GET(filter)));
  ::testing::UnitTest::GetInstance()->listeners().Append(new ortbind::test::LeakListener);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
