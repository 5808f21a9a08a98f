#include "binding/run_options.hpp"

#include "device/cuda_memory.hpp"
#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

/// ORT would keep a capture that was cut short, and a replay cannot be stopped anyway.
bool can_stop(const RunOptions::Variant& variant) {
  return variant.graph == CapturedGraphs::kNoGraph;
}

Owned<OrtLoraAdapter> load_adapter(const std::string& path) {
  if (!open_file(path)) {
    fail(Code::kInvalidModel, "the LoRA adapter ", path, " does not exist or cannot be read");
  }
  OrtLoraAdapter* adapter = nullptr;
  check(ort().CreateLoraAdapter(native_path(path).c_str(), nullptr, &adapter), Code::kInvalidModel,
        text("the LoRA adapter ", path, " did not load"));
  return Owned<OrtLoraAdapter>(adapter);
}

}  // namespace

Failure StopReason::describe() const noexcept {
  return timeout.count() == 0 ? make_failure(Code::kCancelled, "the run was cancelled")
                              : make_failure(Code::kTimedOut, "the run timed out after ",
                                             timeout.count(), " microseconds");
}

RunOptions::RunOptions(const Session& session, const Options& options)
    : session_(session), entries_(options.with_prefix("run.")) {
  for (const auto& entry : entries_) {
    refuse_reserved(entry.first);
  }
  for (const std::string& path : options.all("lora_adapter")) {
    if (session.memory().kind() != MemoryKind::kHost) {
      fail(Code::kUnsupported, "LoRA adapters work on cpu sessions only, because ONNX Runtime ",
           "ignores them in a run that keeps its tensors on ", session.device().name,
           "; bind the adapter's weights as inputs instead");
    }
    adapters_.push_back(load_adapter(path));
  }
  ordinary_ = make({});
}

Owned<OrtRunOptions> RunOptions::make(Variant variant) const {
  Pairs entries = entries_;
  if (session_.may_capture()) {
    entries.emplace_back("gpu_graph_id", text(variant.graph));
  }
  if (variant.queued) {
    entries.emplace_back("disable_synchronize_execution_providers", "1");
  }
  if (variant.shrinks) {
    entries.emplace_back(
        kShrinkOption, session_.memory().on_host() ? "cpu:0" : text("gpu:", session_.device().id));
  }
  auto options = create<OrtRunOptions>(ort().CreateRunOptions);
  for (const auto& [key, value] : entries) {
    check(ort().AddRunConfigEntry(options.get(), key.c_str(), value.c_str()),
          Code::kInvalidArgument, text("run option '", key, "'"));
  }
  for (const auto& adapter : adapters_) {
    check(ort().RunOptionsAddActiveLoraAdapter(options.get(), adapter.get()));
  }
  return options;
}

const OrtRunOptions* RunOptions::get(Variant variant) {
  if (variant == Variant()) [[likely]] {
    return ordinary();
  }
  const std::scoped_lock lock(mutex_);
  if (const auto found = variants_.find(variant); found != variants_.end()) {
    return found->second.get();
  }
  Owned<OrtRunOptions> options = make(variant);
  if (stopped_ && can_stop(variant)) {
    check(ort().RunOptionsSetTerminate(options.get()));
  }
  return variants_.emplace(variant, std::move(options)).first->second.get();
}

void RunOptions::stop(StopReason reason) noexcept {
  const std::scoped_lock lock(mutex_);
  reason_ = reason;
  stopped_ = true;
  succeeded(ort().RunOptionsSetTerminate(ordinary_.get()));
  for (const auto& [variant, options] : variants_) {
    if (can_stop(variant)) {
      succeeded(ort().RunOptionsSetTerminate(options.get()));
    }
  }
}

void RunOptions::resume() noexcept {
  const std::scoped_lock lock(mutex_);
  succeeded(ort().RunOptionsUnsetTerminate(ordinary_.get()));
  for (const auto& entry : variants_) {
    succeeded(ort().RunOptionsUnsetTerminate(entry.second.get()));
  }
  stopped_ = false;
}

}  // namespace ortbind::core
