// The parts of Session that make and end it.
#include <cerrno>
#include <cstring>
#include <limits>

#include "device/cuda_memory.hpp"
#include "device/plugin.hpp"
#include "runtime/exit_guard.hpp"
#include "runtime/ort_messages.hpp"
#include "runtime/platform.hpp"
#include "session/captured_graphs.hpp"
#include "session/graph_editor.hpp"
#include "session/known_faults.hpp"
#include "session/own_arenas.hpp"
#include "session/session.hpp"

namespace ortbind::core {
namespace {

[[noreturn]] void fail_to_load(OrtStatus* status, const std::string& source) {
  const LoadProblem problem = find_load_problem(ort().GetErrorMessage(status));
  if (problem == LoadProblem::kCannotCapture || problem == LoadProblem::kSplitForCapture) {
    const bool split = problem == LoadProblem::kSplitForCapture;
    fail_with(status, Code::kUnsupported,
              text(source, " cannot be captured in a CUDA graph",
                   split ? ", because some of its operators run on the CPU" : ""));
  }
  if (problem == LoadProblem::kDeviceFailed) {
    fail_with(status, Code::kFailed, text("the device failed while ", source, " was loading"));
  }
  if (problem == LoadProblem::kNoSharedThreads) {
    succeeded(status);
    fail(Code::kInvalidState, "shared_threads needs the runtime's thread pools: load the runtime ",
         "with intra_op_threads before anything else uses it");
  }
  const bool garbled = ort().GetErrorCode(status) == ORT_INVALID_PROTOBUF;
  fail_with(status, Code::kInvalidModel,
            text(source, garbled ? " is truncated or is not an ONNX model" : " did not load"));
}

/// From ORT 1.27, WebGPU frees a buffer through the provider of the session that allocated it, and
/// crashes if that is gone. What a plugin does is not known.
bool needs_session_to_free(const Device& device) {
  constexpr uint32_t kFirstVersion = 27;
  return device.memory->kind() == MemoryKind::kOpaque &&
         (Runtime::get().library().minor_version >= kFirstVersion ||
          find_plugin(device.provider->name) != nullptr);
}

/// Where ORT wants or leaves each port; null where it cannot say.
std::vector<const OrtMemoryInfo*> ask_places(const OrtSession* session, Role role) {
  const OrtApi& api = ort();
  const bool inputs = role == Role::kInput;
  const auto count =
      ask<size_t>(inputs ? api.SessionGetInputCount : api.SessionGetOutputCount, session);
  const auto query =
      inputs ? api.SessionGetMemoryInfoForInputs : api.SessionGetMemoryInfoForOutputs;
  std::vector<const OrtMemoryInfo*> places(count);
  if (count > 0 && !succeeded(query(session, places.data(), count))) {
    places.assign(count, nullptr);
  }
  return places;
}

Device find_device(const OrtSession* session) {
  for (const Role role : {Role::kInput, Role::kOutput}) {
    for (const OrtMemoryInfo* place : ask_places(session, role)) {
      if (place != nullptr && !Memory::host().matches(place)) {
        return device_of(place);
      }
    }
  }
  return open_device("cpu");
}

File open_model(const std::string& path, const std::string& source) {
  if (is_directory(path)) {
    fail(Code::kInvalidModel, source, " is a folder");
  }
  File file = open_file(path);
  if (!file) {
    const int problem = errno;
    fail(Code::kInvalidModel, source,
         problem == ENOENT ? " does not exist: " : " cannot be read: ", std::strerror(problem));
  }
  return file;
}

/// Whether the file at `path` is still the one that had this stamp and these facts.
bool is_unchanged(const std::string& path, const FileStamp& stamp, const GraphFacts& facts) {
  // A pipe has no size, gave no facts, and cannot be opened twice.
  if (stamp.size == 0) {
    return true;
  }
  // File times are coarse, so a quick rewrite can leave them as they were.
  const File file = open_file(path);
  return file && stamp_of(file.get()) == stamp && scan_model(file.get()) == facts;
}

/// ORT ignores an override that matches nothing.
void check_overrides(const Options& options, const GraphFacts& facts) {
  const auto require = [&facts](std::string_view what, const std::string& name,
                                const std::set<std::string>& known) {
    if (facts.known && !known.contains(name)) {
      fail(Code::kUnknownName, "no input of the model has the ", what, " '", name, "'; they have ",
           known.empty() ? "none" : join(known));
    }
  };
  for (const auto& pair : options.with_prefix("dimension.")) {
    require("dimension", pair.first, facts.dimension_names);
  }
  for (const auto& pair : options.with_prefix("denotation.")) {
    require("denotation", lowered(pair.first), facts.denotations);
  }
}

std::shared_lock<CaptureMutex> exclude_captures(Memory& memory) {
  return memory.kind() == MemoryKind::kCuda
             ? std::shared_lock(CudaMemory::from(memory).capture_mutex())
             : std::shared_lock<CaptureMutex>();
}

}  // namespace

Session::Session(Private /*unused*/, SessionSettings settings) : settings_(std::move(settings)) {
  if (memory().kind() == MemoryKind::kCuda) {
    headroom_ = std::make_unique<Headroom>(CudaMemory::from(memory()));
  }
}

Session::~Session() {
  graphs_.reset();
  if (!owned_) {
    return;
  }
  memory().when_idle([native = native_, &memory = memory()] {
    try {
      const DeviceScope scope(memory);
      const auto no_capture = exclude_captures(memory);
      ort().ReleaseSession(native);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the GPU is gone, with all on it
    }
    // Else a process that reloads its models can come to hold several times their size.
    trim_heap();
  });
}

SessionPtr Session::load(const Options& options, const std::string& source, const GraphFacts& facts,
                         const Create& create) {
  auto session = std::make_shared<Session>(Private{}, read_settings(options));
  {
    const DeviceScope scope(session->memory());
    const auto no_capture = exclude_captures(session->memory());
    if (session->memory().kind() == MemoryKind::kCuda) {
      // A GPU that has failed reports it to every call. ORT's plugin would end the process for it.
      cuda().wait_for(own_stream());
    }
    const auto native = native_options(options, session->settings_);
    const bool reduces = has_reductions(options);
    if (OrtStatus* status = create(native.get(), reduces, &session->native_)) {
      fail_to_load(status, source);
    }
    session->owned_ = true;
    if (reduces) {
      session->reduce(facts, options);
      if (OrtStatus* status =
              model_editor().FinalizeModelEditorSession(session->native_, native.get(), nullptr)) {
        fail_to_load(status, text(source, ", with its reductions,"));
      }
    }
  }
  ExitGuard::arm();
  session->read_model();
  if (session->settings_.most_graphs > 0) {
    require_own_arenas(*session, options);
    session->graphs_ = std::make_unique<CapturedGraphs>(*session, session->settings_.most_graphs);
    session->run_queue_ = &session->graphs_->run_queue();
  }
  return session;
}

SessionPtr Session::open(const std::string& path, const Options& options) {
  const std::string source = text("the model file ", path);
  // ORT writes this file itself, after it has read it.
  const bool is_saved_over =
      is_same_file(path, options.string("optimized_model_path").value_or(""));
  // ORT opens the file by its path, so the graph is read apart, and must be the one that ORT saw.
  constexpr int kAttempts = 3;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const File file = open_model(path, source);
    const FileStamp stamp = stamp_of(file.get());
    GraphFacts facts = scan_model(file.get());
    SessionPtr session =
        load(options, source, facts, [&](const auto* native, bool editable, OrtSession** result) {
          const auto create =
              editable ? model_editor().CreateModelEditorSession : ort().CreateSession;
          return create(Runtime::get().env(), native_path(path).c_str(), native, result);
        });
    if (is_saved_over || is_unchanged(path, stamp, facts)) {
      session->take_facts(std::move(facts), options);
      return session;
    }
  }
  fail(Code::kInvalidModel, source, " kept changing while it was loading");
}

SessionPtr Session::open_bytes(std::string_view model, const Options& options) {
  if (model.empty()) {
    fail(Code::kInvalidModel, "the model is empty");
  }
  if (model.size() > std::numeric_limits<int32_t>::max()) {
    fail(Code::kInvalidModel, "the model has ", model.size(),
         " bytes, but ONNX allows 2 GB; save its weights as external data");
  }
  GraphFacts facts = scan_model(model);
  SessionPtr session = load(
      options, "the model", facts, [&](const auto* native, bool editable, OrtSession** result) {
        const auto create = editable ? model_editor().CreateModelEditorSessionFromArray
                                     : ort().CreateSessionFromArray;
        return create(Runtime::get().env(), model.data(), model.size(), native, result);
      });
  session->take_facts(std::move(facts), options);
  return session;
}

SessionPtr Session::wrap(OrtSession* native, bool owned) {
  auto session = std::make_shared<Session>(Private{}, SessionSettings{find_device(native)});
  session->native_ = native;
  session->wrapped_ = true;
  session->read_model();
  session->take_facts({}, {});
  session->owned_ = owned;
  // Holding on to a borrowed session does not stop its owner from freeing it.
  session->frees_within_run_ = !owned && needs_session_to_free(session->device());
  for (Port& output : session->outputs_) {
    output.must_be_copied = session->frees_within_run_ && !output.place->on_host();
  }
  ExitGuard::arm();
  return session;
}

void Session::take_facts(GraphFacts facts, const Options& options) {
  facts_ = std::move(facts);
  for (const ReducedOutput& reduced : reduced_) {
    facts_.axes.ports[reduced.name] = reduced.axes;
    // The Model Editor API loses the names of dimensions.
    Port& port = outputs_[output(reduced.name).index];
    for (size_t axis = 0; port.shape && axis < port.shape->size(); ++axis) {
      if ((*port.shape)[axis] == kFreeDimension) {
        port.dimension_names[axis] = reduced.axes.at(axis).name;
      }
    }
  }
  // ORT describes such an output as dense.
  for (Port& port : outputs_) {
    if (facts_.sparse_values.contains(port.name)) {
      port.sparse = true;
      port.place = &Memory::host();
    }
  }
  check_overrides(options, facts_);
  warn_of_known_faults(*device().provider, facts_.operators);
  layout_ = std::make_shared<const ModelLayout>(*this, Options());
}

void Session::reduce(const GraphFacts& facts, const Options& options) {
  if (!facts.known) {
    fail(Code::kUnsupported, "reductions need the model's graph, which cannot be read from the ",
         ".ort format or from a pipe; open the .onnx file");
  }
  // Until it is initialised, the session has ports but no places for them.
  inputs_ = read_ports(*native_, Role::kInput, 0);
  outputs_ = read_ports(*native_, Role::kOutput, 0);
  required_inputs_ = inputs_.size();
  index_ports();
  facts_ = facts;
  layout_ = std::make_shared<const ModelLayout>(*this, Options());
  reduced_ = add_reductions(*this, options);
}

void Session::read_model() {
  inputs_ = read_ports(*native_, Role::kInput, 0);
  outputs_ = read_ports(*native_, Role::kOutput, 0);
  required_inputs_ = inputs_.size();
  place_ports(Role::kInput);
  place_ports(Role::kOutput);
  for (Port& port : read_ports(*native_, Role::kInitializer, required_inputs_)) {
    // ORT does not say where it wants these.
    port.place = port.type.is_numeric_tensor() ? &memory() : &Memory::host();
    port.rebinds = device().provider->name != "cpu" || wrapped_;
    inputs_.push_back(std::move(port));
  }
  if (headroom_) {
    headroom_->set_input_count(inputs_.size());
  }
  index_ports();
}

void Session::index_ports() {
  input_names_.clear();
  output_names_.clear();
  for (const Port& port : inputs_) {
    input_names_.emplace(port.name, &port);
  }
  for (Port& port : outputs_) {
    output_names_.emplace(port.name, &port);
    port.passes_through = input_names_.contains(port.name);
  }
}

void Session::place_ports(Role role) {
  std::vector<Port>& ports = role == Role::kInput ? inputs_ : outputs_;
  const auto places = ask_places(native_, role);
  for (Port& port : ports) {
    const OrtMemoryInfo* info = places[port.index];
    port.place = info != nullptr ? device().memory_for(info) : nullptr;
    port.rebinds = port.place == nullptr || !device().provider->binds_in_place;
    if (port.type.element == ElementType::kString) {
      port.place = &Memory::host();
    } else if (port.place == nullptr) {
      port.place = info != nullptr && is_host_accessible(info) ? &Memory::host() : &memory();
    }
  }
}

}  // namespace ortbind::core
