#ifndef ORTBIND_CPP_SESSION_HPP
#define ORTBIND_CPP_SESSION_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ortbind/cpp/element_type.hpp"
#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/memory.hpp"
#include "ortbind/cpp/options.hpp"
#include "ortbind/cpp/shape.hpp"
#include "ortbind/cpp/text.hpp"
#include "ortbind/cpp/value.hpp"
#include "ortbind/ortbind.h"

struct OrtSession;

namespace ortbind {

/// An input or output of a model.
struct Port {
  std::string name;
  Kind kind = Kind::kUnsupported;
  /// Of the tensor, also inside a sequence or optional; for a map, of its values.
  ElementType type = ElementType::kUndefined;
  /// None where the rank is unknown. A free dimension is -1.
  std::optional<Shape> shape;
  std::vector<std::string> dimension_names;  ///< Empty strings for those without.
  std::string description;                   ///< Such as "float32[batch, 3]".
  std::string memory;                        ///< Where the model wants it or leaves it.
};

/// An output, and the input that it becomes at the next run.
struct StatePair {
  std::string output;
  std::string input;

  bool operator==(const StatePair&) const = default;
};

/// A loaded model on one device. It serves many threads, each with a Binding of its own.
class Session : public Handle<ortbind_session_close> {
 public:
  struct Description {
    std::string device;
    std::string device_reason;  ///< Why "auto" chose it; else empty.
    std::string producer;
    std::string graph_name;
    std::string domain;
    std::string description;
    std::string graph_description;
    std::int64_t version = 0;
    std::map<std::string, std::string> metadata;
  };

  using Handle::Handle;

  /// For the options, see `ortbind_session_open`.
  [[nodiscard]] static Session open(const std::filesystem::path& model,
                                    const Options& options = {}) {
    const detail::FlatOptions flat(options);
    return detail::make<Session>(ortbind_session_open, Text(detail::to_utf8(model)).c_str(),
                                 flat.data(), flat.count());
  }

  /// The bytes are only read during the call.
  [[nodiscard]] static Session open_bytes(std::span<const std::byte> model,
                                          const Options& options = {}) {
    const detail::FlatOptions flat(options);
    return detail::make<Session>(ortbind_session_open_bytes, model.data(), std::ssize(model),
                                 flat.data(), flat.count());
  }

  /// Uses a session of the loaded ORT, which must outlive every call that runs it.
  [[nodiscard]] static Session borrow_native(OrtSession* session) {
    return detail::make<Session>(ortbind_session_wrap_native, session, 0);
  }

  /// Takes over a session of the loaded ORT, unless this throws.
  [[nodiscard]] static Session adopt_native(OrtSession* session) {
    return detail::make<Session>(ortbind_session_wrap_native, session, 1);
  }

  /// The memory of the session's device.
  [[nodiscard]] Memory memory() const {
    return detail::make<Memory>(ortbind_session_get_memory, handle());
  }

  [[nodiscard]] Description describe() const {
    constexpr std::string_view kCustom = "metadata.";
    Description result;
    std::map<std::string, std::string> fixed;
    for (const auto& [key, value] : detail::get_pairs(ortbind_session_describe, handle())) {
      if (key.starts_with(kCustom)) {
        result.metadata[key.substr(kCustom.size())] = value;
      } else {
        fixed[key] = value;
      }
    }
    result.device = fixed.at("device");
    result.device_reason = fixed.at("device_reason");
    result.producer = fixed.at("producer");
    result.graph_name = fixed.at("graph_name");
    result.domain = fixed.at("domain");
    result.description = fixed.at("description");
    result.graph_description = fixed.at("graph_description");
    result.version = std::stoll(fixed.at("version"));
    return result;
  }

  [[nodiscard]] std::vector<Port> inputs() const { return ports(ORTBIND_ROLE_INPUT); }
  [[nodiscard]] std::vector<Port> outputs() const { return ports(ORTBIND_ROLE_OUTPUT); }

  /// The overridable ones: inputs that may stay unbound.
  [[nodiscard]] std::vector<Port> initializers() const { return ports(ORTBIND_ROLE_INITIALIZER); }

  /// The state that Binding::bind_kv_cache would find.
  [[nodiscard]] std::vector<StatePair> state_pairs() const {
    std::vector<StatePair> pairs;
    for (const auto& [from, to] : detail::get_pairs(ortbind_session_get_state_pairs, handle())) {
      pairs.push_back({.output = from, .input = to});
    }
    return pairs;
  }

  /// An input of `run`. It only refers to its name and value, so it must not outlive the call.
  struct Input {
    Text name;
    std::reference_wrapper<const Value> value;

    Input(const char* input_name, const Value& input) : name(input_name), value(input) {}
    Input(const std::string& input_name, const Value& input) : name(input_name), value(input) {}
  };

  /// Runs the model once, and returns the named outputs in `memory`, in that order:
  /// `session.run({{"x", x}}, {"y"})[0].as<Tensor>()`. A Binding does better for repeated runs on a
  /// device, and is needed for state and time-outs.
  [[nodiscard]] std::vector<Value> run(std::initializer_list<Input> inputs,
                                       std::initializer_list<Text> outputs,
                                       const Memory& memory = Memory::cpu()) const {
    std::vector<const char*> names;
    std::vector<ortbind_value> handles;
    names.reserve(inputs.size() + outputs.size());
    handles.reserve(inputs.size() + outputs.size());
    for (const Input& input : inputs) {
      names.push_back(input.name.c_str());
      handles.push_back(input.value.get().handle());
    }
    for (const Text& name : outputs) {
      names.push_back(name.c_str());
      handles.push_back(0);
    }
    std::vector<Value> results;
    results.reserve(outputs.size());
    const std::span received = std::span(handles).last(outputs.size());
    check(ortbind_session_run(handle(), names.data(), handles.data(), std::ssize(inputs),
                              std::span(names).last(outputs.size()).data(), std::ssize(outputs),
                              memory.handle(), received.data(), nullptr));
    for (const ortbind_value value : received) {
      results.emplace_back(kAdopt, value);
    }
    return results;
  }

  /// What each input, or each output, is to that cache, under the keys that
  /// ortbind_session_get_port_layout lists.
  [[nodiscard]] std::vector<std::map<std::string, std::string>> input_layouts() const {
    return layouts(ORTBIND_ROLE_INPUT);
  }
  [[nodiscard]] std::vector<std::map<std::string, std::string>> output_layouts() const {
    return layouts(ORTBIND_ROLE_OUTPUT);
  }

  /// What the allocator of the session's device reports.
  [[nodiscard]] std::map<std::string, std::int64_t> statistics() const {
    return detail::to_integers(detail::get_pairs(ortbind_session_get_statistics, handle()));
  }

  /// The next run gives the unused part of the session's arena back when it ends.
  void shrink() const { check(ortbind_session_shrink(handle())); }

  /// Stops profiling, and returns the file written.
  [[nodiscard]] std::filesystem::path end_profiling() const {
    return detail::to_path(detail::get_strings(ortbind_session_end_profiling, handle()).at(0));
  }

  /// Valid while the session lives.
  [[nodiscard]] OrtSession* native() const& {
    return static_cast<OrtSession*>(detail::get<void*>(ortbind_session_get_native, handle()));
  }
  OrtSession* native() const&& = delete;

 private:
  [[nodiscard]] std::vector<Port> ports(std::int32_t role) const {
    const auto count = detail::get<std::int64_t>(ortbind_session_get_port_count, handle(), role);
    std::vector<Port> all;
    all.reserve(static_cast<std::size_t>(count));
    for (std::int64_t index = 0; index < count; ++index) {
      all.push_back(port(role, index));
    }
    return all;
  }

  [[nodiscard]] std::vector<std::map<std::string, std::string>> layouts(std::int32_t role) const {
    const auto count = detail::get<std::int64_t>(ortbind_session_get_port_count, handle(), role);
    std::vector<std::map<std::string, std::string>> all;
    for (std::int64_t index = 0; index < count; ++index) {
      const auto pairs = detail::get_pairs(ortbind_session_get_port_layout, handle(), role, index);
      all.emplace_back(pairs.begin(), pairs.end());
    }
    return all;
  }

  [[nodiscard]] Port port(std::int32_t role, std::int64_t index) const {
    std::int32_t kind = 0;
    std::int32_t type = 0;
    std::array<std::int64_t, ORTBIND_MAX_RANK> shape{};
    std::int64_t rank = 0;
    const std::vector<std::string> texts = detail::get_strings(
        ortbind_session_get_port, handle(), role, index, &kind, &type, shape.data(), &rank);
    Port result;
    result.name = texts.at(0);
    result.description = texts.at(1);
    result.memory = texts.at(2);
    result.dimension_names.assign(texts.begin() + 3, texts.end());
    result.kind = static_cast<Kind>(kind);
    result.type = static_cast<ElementType>(type);
    if (rank >= 0) {
      result.shape.emplace(shape.begin(), shape.begin() + rank);
    }
    return result;
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_SESSION_HPP
