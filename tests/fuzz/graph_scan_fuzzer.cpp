// Scanning any bytes as a model ends without an error, and finds the same in memory as in a file.
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>

#include "require.hpp"
#include "runtime/platform.hpp"
#include "session/graph_scan.hpp"

namespace core = ortbind::core;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using ortbind::test::require;
  const std::string model(data, data + size);
  const core::File file(fdopen(memfd_create("model", 0), "w+"));
  require(file && std::fwrite(model.data(), 1, size, file.get()) == size);
  require(std::fflush(file.get()) == 0);

  const core::GraphFacts facts = core::scan_model(model);
  require(facts == core::scan_model(file.get()));
  require(facts.state.empty() || !facts.operators.empty());
  require(!facts.has_grouped_attention || model.find("GroupQueryAttention") != std::string::npos);
  return 0;
}
