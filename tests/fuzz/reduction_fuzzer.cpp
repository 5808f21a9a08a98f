// Any text is either refused as a reduction, or gives steps that can be applied in their order.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "require.hpp"
#include "runtime/error.hpp"
#include "session/reduction_syntax.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace core = ortbind::core;
  using ortbind::test::require;
  const std::array<std::string, 4> ports = {"hidden", "mask", "7", "scores (raw, 0)"};
  const std::string expression(data, data + size);
  core::Reduction reduction;
  try {
    reduction = core::parse_reduction(expression, ports);
  } catch (const core::Error& error) {
    require(error.code() == core::Code::kInvalidArgument);
    return 0;
  }
  require(!reduction.steps.empty() && expression.find(reduction.source) != std::string::npos);
  require(std::ranges::count_if(reduction.steps, &core::ReductionStep::pools) <= 1);
  for (const core::ReductionStep& step : reduction.steps) {
    require(expression.find(step.name()) != std::string::npos);
    require(!step.ranks() || &step == &reduction.steps.back());
    require(step.pools() || step.mask.empty());
    require(step.reducer != core::Reducer::kTopK || step.number.value_or(0) >= 1);
  }
  return 0;
}
