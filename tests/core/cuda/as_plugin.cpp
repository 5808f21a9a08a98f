// Registers the CUDA provider as a plugin before the first test, so that every session attaches it
// by its OrtEpDevice and not in the classic way.
#include <onnxruntime_c_api.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

#include "cuda/cuda.hpp"

extern "C" void show_cards_in(const char* folder);

namespace ortbind::test {
namespace {

void write_card(const std::filesystem::path& cards, int id) {
  const std::filesystem::path device = cards / ("0000:0" + std::to_string(id + 1) + ":00.0");
  const std::filesystem::path card = cards / ("card" + std::to_string(id));
  create_directory(device);
  create_directory(card);
  create_directory_symlink(device, card / "device");
  std::ofstream(device / "vendor") << "0x10de\n";
  std::ofstream(device / "device") << "0x0000\n";
}

class AsPlugin : public ::testing::Environment {
  void SetUp() override {
    const ScratchFolder cards;
    if (sim::is_present()) {
      write_card(cards.path(), 0);
      write_card(cards.path(), 1);
      show_cards_in(cards.path().c_str());
    }
    const std::filesystem::path library = environment("ORTBIND_ONNXRUNTIME");
    EXPECT_NO_THROW(device::register_plugin(
        "cuda", library.parent_path() / "libonnxruntime_providers_cuda.so"));
    show_cards_in(nullptr);
  }
};

[[maybe_unused]] const auto* const kRegistered = ::testing::AddGlobalTestEnvironment(new AsPlugin);

// With no device of its own, a plugin named cuda would be attached in the classic way after all.
TEST(PluginOnSim, TheProviderHasDiscoveredBothGpus) {
  const runtime::Native native = runtime::native();
  const OrtEpDevice* const* devices = nullptr;
  std::size_t count = 0;
  ASSERT_EQ(native.api->GetEpDevices(native.env, &devices, &count), nullptr);
  const auto is_cuda = [&](const OrtEpDevice* each) {
    return std::string_view(native.api->EpDevice_EpName(each)) == "CUDAExecutionProvider";
  };
  EXPECT_EQ(std::ranges::count_if(std::span(devices, count), is_cuda), 2);
}

}  // namespace
}  // namespace ortbind::test
