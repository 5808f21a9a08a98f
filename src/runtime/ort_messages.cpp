#include "runtime/ort_messages.hpp"

#include <array>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

/// The text between `before` and the next closing brace.
std::string braced_after(std::string_view message, std::string_view before) {
  const size_t start = message.find(before);
  if (start == std::string_view::npos) {
    return {};
  }
  const std::string_view rest = message.substr(start + before.size());
  return std::string(rest.substr(0, rest.find('}')));
}

struct ShapeWording {
  std::string_view marker;
  std::string_view before_bound;
  std::string_view before_computed;
};

constexpr std::array<ShapeWording, 2> kShapeWordings = {{
    // Up to 1.26.
    {"OrtValue shape verification failed", "Current shape:{", "Requested shape:{"},
    // From 1.27.
    {"The output OrtValue provided for output", " has shape {", "shape for this run is {"},
}};

}  // namespace

bool reports_out_of_memory(std::string_view message) {
  return contains(message, "Failed to allocate memory") || contains(message, "out of memory") ||
         contains(message, "bad_alloc") || reports_arena_limit(message);
}

bool reports_arena_limit(std::string_view message) {
  return contains(message, "is smaller than requested bytes");
}

std::optional<ShapeConflict> find_shape_conflict(std::string_view message) {
  for (const ShapeWording& wording : kShapeWordings) {
    if (contains(message, wording.marker)) {
      return ShapeConflict{braced_after(message, wording.before_bound),
                           braced_after(message, wording.before_computed)};
    }
  }
  return std::nullopt;
}

LoadProblem find_load_problem(std::string_view message) {
  if (contains(message, "cannot use the graph capture")) {
    return contains(message, "have not been partitioned") ? LoadProblem::kSplitForCapture
                                                          : LoadProblem::kCannotCapture;
  }
  for (const char* library : {"CUDA", "CUBLAS", "CUDNN"}) {
    if (contains(message, text(library, " failure"))) {
      return LoadProblem::kDeviceFailed;
    }
  }
  return contains(message, "CreateEnvWithGlobalThreadPools") ? LoadProblem::kNoSharedThreads
                                                             : LoadProblem::kOther;
}

}  // namespace ortbind::core
