// Finding and loading ONNX Runtime. That happens once in a process, so most tests start their own.
#include <dlfcn.h>
#include <onnxruntime_c_api.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

constexpr const char* kVariable = "ORTBIND_ONNXRUNTIME";

/// Clears the variable that names ONNX Runtime, and returns what it held.
std::filesystem::path forget_library() {
  std::filesystem::path library = environment(kVariable);
  unsetenv(kVariable);
  return library;
}

std::filesystem::path old_library() {
  return Gate::library().replace_filename("libortbind_test_old_onnxruntime.so");
}

const OrtApi& api_of(const std::filesystem::path& library, unsigned version) {
  void* entry = dlsym(dlopen(library.c_str(), RTLD_NOW), "OrtGetApiBase");
  return *reinterpret_cast<decltype(&OrtGetApiBase)>(entry)()->GetApi(version);
}

void expect_working(const std::filesystem::path& library) {
  EXPECT_TRUE(std::filesystem::equivalent(runtime::describe().path, library));
  Binding binding(open("linear"));
  EXPECT_EQ(run_on(binding, rows({1, 2})), linear({1, 2}));
}

void run_c_program() {
  const auto program = std::filesystem::canonical("/proc/self/exe").replace_filename("abi_test");
  execl(program.c_str(), program.c_str(), nullptr);
}

TEST(Runtime, ItDescribesItself) {
  const runtime::Description description = runtime::describe();
  EXPECT_TRUE(description.version.starts_with("1."));
  EXPECT_GE(description.api_version, 23);
  EXPECT_EQ(std::ranges::count(description.providers, "CPUExecutionProvider"), 1);
  EXPECT_TRUE(ortbind_runtime_is_chosen());
  expect_working(environment(kVariable));
}

TEST(LoadingOnCpu, WithNoneItListsWhereItLookedAndCanTryAgain) {
  EXPECT_IN_CHILD([] {
    const auto library = forget_library();
    EXPECT_FALSE(ortbind_runtime_is_chosen());
    EXPECT_EQ(runtime::live_objects(), 0);
    EXPECT_ERROR(open("linear"), Code::kRuntimeUnavailable, kVariable, "in the process",
                 "search path", "1.23");
    runtime::load({{"library", library}});
    expect_working(library);
  });
}

TEST(LoadingOnCpu, ABadLibraryIsNamedAndNoOtherIsTakenInstead) {
  EXPECT_IN_CHILD([] {
    EXPECT_ERROR(runtime::load({{"library", old_library()}}), Code::kRuntimeUnavailable, "1.17.3",
                 "1.23", old_library().string());
    EXPECT_ERROR(runtime::load({{"library", "absent/libonnxruntime.so"}}),
                 Code::kRuntimeUnavailable, "absent/libonnxruntime.so");
    EXPECT_ERROR(runtime::load({{"library", Gate::library()}}), Code::kRuntimeUnavailable,
                 "OrtGetApiBase");
    EXPECT_ERROR(runtime::load({{"library", model_path("linear")}}), Code::kRuntimeUnavailable,
                 "linear.onnx");
    EXPECT_ERROR(runtime::adopt(api_of(old_library(), 17), 17), Code::kRuntimeUnavailable, "17");
    expect_working(environment(kVariable));
  });
}

TEST(LoadingOnCpu, TheVariableComesBeforeAPackagedCopy) {
  EXPECT_IN_CHILD([] {
    runtime::load({{"packaged_library", old_library()}});
    expect_working(environment(kVariable));
  });
}

TEST(LoadingOnCpu, ACopyInTheProcessComesBeforeAPackagedCopy) {
  EXPECT_IN_CHILD([] {
    const auto library = forget_library();
    api_of(library, 23);
    EXPECT_TRUE(ortbind_runtime_is_chosen());
    runtime::load({{"packaged_library", old_library()}});
    expect_working(library);
  });
}

TEST(LoadingOnCpu, APackagedCopyMayBeGivenByItsFolder) {
  EXPECT_IN_CHILD([] {
    const auto library = forget_library();
    runtime::load({{"packaged_library", library.parent_path()}});
    expect_working(library);
  });
}

TEST(LoadingOnCpu, AFolderMayHaveOnlyAVersionedLibrary) {
  for (const std::string way : {"library", "packaged_library", kVariable}) {
    SCOPED_TRACE(way);
    EXPECT_IN_CHILD([&] {
      const auto library = forget_library();
      const ScratchFolder folder;
      for (const char* name : {"libonnxruntime.so.1.32.0", "libonnxruntime.so.1.32"}) {
        create_symlink(library, folder.path() / name);
      }
      for (const char* name : {"libonnxruntime.so.1.17.3.bak", "libonnxruntime_providers.so.1"}) {
        create_symlink(old_library(), folder.path() / name);
      }
      create_symlink(folder.path() / "removed", folder.path() / "libonnxruntime.so.1.30.0");
      if (way == kVariable) {
        setenv(kVariable, folder.path().c_str(), 1);
      } else {
        runtime::load({{way, folder.path()}});
      }
      expect_working(library);
      runtime::load({{"library", folder.path()}});
    });
  }
}

TEST(LoadingOnCpu, AFolderWithSeveralVersionsIsRefusedUnlessOneHasThePlainName) {
  EXPECT_IN_CHILD([] {
    const auto library = forget_library();
    const ScratchFolder folder;
    const Options options{{"library", folder.path()}};
    EXPECT_ERROR(runtime::load(options), Code::kRuntimeUnavailable, folder.path().string());
    create_symlink(library, folder.path() / "libonnxruntime.so.1.32.0");
    create_symlink(old_library(), folder.path() / "libonnxruntime.so.1.17.3");
    EXPECT_ERROR(runtime::load(options), Code::kRuntimeUnavailable, "several versions",
                 "libonnxruntime.so.1.17.3", "libonnxruntime.so.1.32.0");
    create_symlink(library, folder.path() / "libonnxruntime.so");
    runtime::load(options);
    expect_working(library);
  });
}

TEST(LoadingOnCpu, ATableOfTheOldestVersionIsAdopted) {
  EXPECT_IN_CHILD([] {
    const auto library = forget_library();
    runtime::adopt(api_of(library, 23), 23);
    expect_working(library);
  });
}

TEST(LoadingOnCpu, OnceLoadedOnlyTheSameChoiceIsAccepted) {
  runtime::load();
  runtime::load({{"library", environment(kVariable)}});
  runtime::adopt(*runtime::native().api, 23);
  EXPECT_ERROR(runtime::load({{"library", old_library()}}), Code::kRuntimeUnavailable,
               environment(kVariable), old_library().string());
  EXPECT_ERROR(runtime::load({{"intra_op_threads", 2}}), Code::kInvalidState, "intra_op_threads");
  EXPECT_ERROR(runtime::load({{"path", "x"}}), Code::kInvalidArgument, "'path'", "library");
}

TEST(CAbi, APlainCProgramWorks) { EXPECT_EXIT(run_c_program(), testing::ExitedWithCode(0), ""); }

TEST(CAbiOnCpu, APlainCProgramFindsAVersionedLibrary) {
  EXPECT_IN_CHILD([] {
    const ScratchFolder folder;
    create_symlink(forget_library(), folder.path() / "libonnxruntime.so.1.32.0");
    setenv(kVariable, folder.path().c_str(), 1);
    const pid_t child = fork();
    if (child == 0) {
      run_c_program();
      _exit(1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  });
}

TEST(PluginsOnCpu, ALibraryThatIsNoProviderIsRefused) {
  EXPECT_ERROR(device::register_plugin("mine", "absent.so"), Code::kDeviceUnavailable, "absent.so");
  EXPECT_ERROR(device::register_plugin("mine", Gate::library()), Code::kDeviceUnavailable);
  EXPECT_ERROR(Memory("mine"), Code::kInvalidArgument, "'mine'");
}

}  // namespace
}  // namespace ortbind::test
