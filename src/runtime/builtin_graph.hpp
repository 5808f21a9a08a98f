// Tiny models that the core builds for itself. They let ORT allocate, zero, slice and gather on
// devices whose memory ortbind cannot reach any other way.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "runtime/element_type.hpp"
#include "runtime/owned.hpp"

namespace ortbind::core {

/// Each returns a serialised ONNX model. Inputs are in the order given, and there is one output.
namespace graphs {

/// (type[n])
std::string identity(ElementType type);
/// (int64[1] count) gives that many int32 zeros.
std::string zeros();
/// (int32[a, b, c], int32[1] start, int32[1] end) slices axis 1.
std::string slice();
/// (int32[a, b, c], int32[n] indices) gathers along axis 1.
std::string gather();
/// (int32[n] target, then as int32[1]: size, start, end, pitch) zeroes `size` words at each pitch
/// from start to end. Give it `target` as its output too, and it touches nothing else.
std::string zero_block();
/// (the same, then start, end and pitch in the source, int32[m] source) copies such rows.
std::string copy_block();
/// () gives an empty sequence.
std::string empty_sequence(ElementType type);
/// (type[rows, tokens, n], and unless `only_best`, int64[1] k) gives float32[rows, 1, 2k + 1]: the
/// k largest values of each row's last token, their indices, and the sum of all n.
std::string top_tokens(ElementType type, bool only_best);

}  // namespace graphs

/// Options for a session that does next to nothing: no threads, no optimiser, no logs.
Owned<OrtSessionOptions> builtin_session_options();

/// A bare ORT session over one of the graphs above.
class BuiltinSession {
 public:
  BuiltinSession(const std::string& model, const OrtSessionOptions& options);

  [[nodiscard]] OrtSession* native() const { return session_.get(); }
  [[nodiscard]] const OrtMemoryInfo* output_memory() const;

  /// Writes into `output`, or where that is null returns a new host value.
  Owned<OrtValue> run(std::span<const OrtValue* const> inputs, OrtValue* output,
                      const OrtRunOptions* options = nullptr) const;

 private:
  Owned<OrtSession> session_;
};

/// An OrtValue over memory that it does not own.
Owned<OrtValue> view_value(const OrtMemoryInfo* memory, const void* data, int64_t bytes,
                           ElementType type, std::span<const int64_t> shape);

}  // namespace ortbind::core
