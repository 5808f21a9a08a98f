// A replay writes to memory that its arena takes to be free, so no one else may use that arena.
#include <string_view>

#include "providers/stand_in.hpp"
#include "support/support.hpp"

namespace ortbind::test {
namespace {

const Options kCapture{{"graph_capture", true}};

// As the stand-alone CUDA plugin does: all sessions get the first one's arena of that name.
void share_arena(const char* name) {
  static const std::string_view shared = name;
  adopt_changed_api([](OrtApi& api) {
    api.CreateAllocator = [](const OrtSession* session, const OrtMemoryInfo* memory,
                             OrtAllocator** allocator) noexcept {
      static const OrtSession* const first = session;
      const char* asked = nullptr;
      EXPECT_EQ(real_api().MemoryInfoGetName(memory, &asked), nullptr);
      return real_api().CreateAllocator(asked == shared ? first : session, memory, allocator);
    };
  });
}

void expect_only_plain_runs(Options options, const char* memory) {
  Binding binding(open("linear", options));
  EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{7, 10}));
  EXPECT_ERROR(open("linear", options.add("graph_capture", true)), Code::kUnsupported,
               "graph_capture", "arena of its own", memory);
}

TEST(SharedArenaOnCuda, GraphsAreRefusedIfAllSessionsShareTheGpusArena) {
  EXPECT_IN_CHILD([] {
    share_arena("Cuda");
    expect_only_plain_runs({}, "cuda:0");
  });
}

TEST(SharedArenaOnCuda, GraphsAreRefusedIfAllSessionsShareThePinnedArena) {
  EXPECT_IN_CHILD([] {
    share_arena("CudaPinned");
    expect_only_plain_runs({}, "cuda-pinned:0");
  });
}

TEST(SharedArenaOnCuda, GraphsAreRefusedOnTheEnvironmentsArena) {
  EXPECT_IN_CHILD([] {
    const Options shared{{"config.session.use_env_allocators", 1}};
    EXPECT_NO_THROW(open("linear", Options(shared).add("graph_capture", true)));

    const auto [api, env] = runtime::native();
    OrtMemoryInfo* memory = nullptr;
    ASSERT_EQ(api->CreateMemoryInfo("Cuda", OrtArenaAllocator, 0, OrtMemTypeDefault, &memory),
              nullptr);
    OrtArenaCfg* arena = nullptr;
    ASSERT_EQ(api->CreateArenaCfgV2(nullptr, nullptr, 0, &arena), nullptr);
    EXPECT_EQ(api->CreateAndRegisterAllocatorV2(env, "CUDAExecutionProvider", memory, arena,
                                                nullptr, nullptr, 0),
              nullptr);
    api->ReleaseArenaCfg(arena);
    api->ReleaseMemoryInfo(memory);
    expect_only_plain_runs(shared, "cuda:0");
    EXPECT_NO_THROW(open("linear", kCapture));
  });
}

}  // namespace
}  // namespace ortbind::test
