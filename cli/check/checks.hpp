// Every check. One that returns has passed; see expect.hpp for the other ways to end.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "check/device.hpp"

namespace ortbind::cli::checks {

// guarantees.cpp
void fresh_inputs(const Device& device);
void results_stay(const Device& device);
void changing_shapes(const Device& device);
void mistakes(const Device& device);
void closing_order(const Device& device);
void counted_copies(const Device& device);
void memory_bounds(const Device& device);
void threads(const Device& device);
void leaks(const Device& device);

// state.cpp
void state_advances_once(const Device& device);
void rearranged_state(const Device& device);
void graph_state(const Device& device);

// copies.cpp
void copies(const Device& device);

// attention.cpp
void kv_cache(const Device& device);
void uneven_rows(const Device& device);
void padded_prompts(const Device& device);
void graph_decode(const Device& device);

// cuda.cpp
void pinned_memory(const Device& device);
void streams(const Device& device);
void graph_replay(const Device& device);

struct Figure {
  std::string name;
  double value = 0;
  std::string unit;
};
using Figures = std::vector<Figure>;

// measurements.cpp
Figures bandwidth(const Device& device);
Figures bound_run(const Device& device);

struct Check {
  /// What --only takes, so it must not change.
  std::string_view name;
  std::string_view summary;
  Figures (*run)(const Device&);
};

template <void (*Function)(const Device&)>
Figures unmeasured(const Device& device) {
  Function(device);
  return {};
}

/// In the order in which they run. The first ten are the guarantees of the manual.
inline constexpr auto kChecks = std::to_array<Check>({
    {"fresh-inputs", "a run reads its inputs as they are now", unmeasured<fresh_inputs>},
    {"results-stay", "no run changes a result that is held", unmeasured<results_stay>},
    {"shapes", "shapes may change from run to run", unmeasured<changing_shapes>},
    {"mistakes", "mistakes are refused and change nothing", unmeasured<mistakes>},
    {"closing", "objects may be closed in any order", unmeasured<closing_order>},
    {"counted-copies", "no copy is hidden", unmeasured<counted_copies>},
    {"bounds", "memory is never overrun", unmeasured<memory_bounds>},
    {"state", "state advances once, and only on success", unmeasured<state_advances_once>},
    {"threads", "threads share a session, and runs are ordered", unmeasured<threads>},
    {"leaks", "live objects and bytes are counted and freed", unmeasured<leaks>},
    {"copies", "copies and slices, between all memories", unmeasured<copies>},
    {"state-copies", "state is forked, reordered and reset", unmeasured<rearranged_state>},
    {"kv-cache", "a float16 GroupQueryAttention decode", unmeasured<kv_cache>},
    {"uneven-rows", "that decode with rows of different lengths", unmeasured<uneven_rows>},
    {"padding", "that decode after prompts padded on the left", unmeasured<padded_prompts>},
    {"pinned-memory", "asynchronous copies are ordered with runs", unmeasured<pinned_memory>},
    {"streams", "runs are ordered on the caller's stream", unmeasured<streams>},
    {"graphs", "a replay sees what is bound now", unmeasured<graph_replay>},
    {"graph-state", "state advances once in a capture or replay", unmeasured<graph_state>},
    {"graph-decode", "one graph serves a whole decode", unmeasured<graph_decode>},
    {"bandwidth", "copies of 32 MiB", bandwidth},
    {"bound-run", "a small model with 1 MiB in and out", bound_run},
});

}  // namespace ortbind::cli::checks
