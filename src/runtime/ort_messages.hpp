// All matching of the wording of ORT's errors. ORT rewords them between versions, so an answer from
// here may choose a message or an error code, and never a result. Each has a test that runs on the
// oldest, the pinned and the newest version.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ortbind::core {

/// An allocation failed, on the host or on a device.
bool reports_out_of_memory(std::string_view message);
/// An allocation would have taken an arena past its limit.
bool reports_arena_limit(std::string_view message);

/// The two shapes of an output that was bound to a tensor of the wrong one, each as "2,3".
struct ShapeConflict {
  std::string bound;
  std::string computed;
};
std::optional<ShapeConflict> find_shape_conflict(std::string_view message);

enum class LoadProblem : uint8_t {
  kOther,
  kCannotCapture,
  /// It cannot be captured because some of its operators run on the CPU.
  kSplitForCapture,
  kDeviceFailed,
  kNoSharedThreads,
};
/// Why a session did not open.
LoadProblem find_load_problem(std::string_view message);

}  // namespace ortbind::core
