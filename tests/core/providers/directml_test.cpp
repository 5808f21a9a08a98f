// DirectML gives each session a queue of its own, and neither a run nor an upload waits for it.
// CUDA's provider does the same once its final wait is off, so here it stands in for DirectML.
#include <array>

#include "providers/stand_in.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

const OrtRunOptions* without_waiting() {
  static const OrtRunOptions* const options = [] {
    OrtRunOptions* created = nullptr;
    EXPECT_EQ(real_api().CreateRunOptions(&created), nullptr);
    EXPECT_EQ(real_api().AddRunConfigEntry(created, "disable_synchronize_execution_providers", "1"),
              nullptr);
    return created;
  }();
  return options;
}

void pose_as_directml(OrtApi& api) {
  api.GetAvailableProviders = [](char*** names, int* count) noexcept -> OrtStatus* {
    static std::array<const char*, 2> providers = {"DmlExecutionProvider", "CPUExecutionProvider"};
    *names = const_cast<char**>(providers.data());
    *count = providers.size();
    return nullptr;
  };
  api.ReleaseAvailableProviders = [](char**, int) noexcept -> OrtStatus* { return nullptr; };
  api.SessionOptionsAppendExecutionProvider = [](OrtSessionOptions* options, auto...) noexcept {
    const OrtCUDAProviderOptions defaults;
    return real_api().SessionOptionsAppendExecutionProvider_CUDA(options, &defaults);
  };
  api.CopyTensors = [](auto...) noexcept {
    return real_api().CreateStatus(ORT_NOT_IMPLEMENTED, "only sessions can copy");
  };
  api.Run = [](OrtSession* session, const OrtRunOptions*, auto... rest) noexcept {
    return real_api().Run(session, without_waiting(), rest...);
  };
  api.RunWithBinding = [](OrtSession* session, const OrtRunOptions*, auto binding) noexcept {
    return real_api().RunWithBinding(session, without_waiting(), binding);
  };
}

TEST(DirectMlStandInOnSim, TensorsThatPassBetweenSessionsArriveInOrder) {
  EXPECT_IN_CHILD([] {
    adopt_changed_api(pose_as_directml);
    const Options options{{"device", "directml:0"}};
    const Memory memory("directml:0");
    const Tensor x = rows({0, 0}, memory);
    const Tensor copied = rows({0, 0}, memory);
    Binding first(open("linear", options));
    Binding second(open("linear", options));
    first.bind_input("x", x);
    second.bind_input("x", copied);
    for (const float value : {1.0F, 2.0F, 3.0F}) {
      x.write({value, 5.0F});
      first.run();
      first.output("y").copy_to(copied);
      second.run();
      EXPECT_EQ(second.output("y").memory_name(), "directml:0");
      EXPECT_EQ(floats(second.output("y")), linear(linear({value, 5})));
    }
  });
}

TEST(DirectMlStandInOnSim, AutoSaysThatItHasNotRunOnHardware) {
  EXPECT_IN_CHILD([] {
    adopt_changed_api(pose_as_directml);
    EXPECT_THAT(open("linear", {{"device", "auto"}}).describe().device_reason,
                ::testing::HasSubstr("never been run on real hardware with directml"));
  });
}

}  // namespace
}  // namespace ortbind::test
