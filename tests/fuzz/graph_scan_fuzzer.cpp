// Scanning any bytes as a model ends without an error, and finds the same in memory as in a file.
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <tuple>

#include "require.hpp"
#include "runtime/platform.hpp"
#include "session/graph_scan.hpp"

namespace {

namespace core = ortbind::core;

auto all_of(const core::GraphFacts& facts) {
  return std::tuple(facts.known, facts.has_grouped_attention, facts.in_place, facts.last_positions,
                    facts.total_length, facts.dimension_names, facts.denotations, facts.operators);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using ortbind::test::require;
  const std::string model(data, data + size);
  const core::File file(fdopen(memfd_create("model", 0), "w+"));
  require(file && std::fwrite(model.data(), 1, size, file.get()) == size);
  require(std::fflush(file.get()) == 0);

  const core::GraphFacts facts = core::scan_model(model);
  require(all_of(facts) == all_of(core::scan_model(file.get())));
  require(facts.in_place.empty() || facts.has_grouped_attention);
  require(!facts.has_grouped_attention || model.find("GroupQueryAttention") != std::string::npos);
  return 0;
}
