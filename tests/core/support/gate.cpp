#include "support/gate.hpp"

#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "libraries/operators.hpp"
#include "ortbind/ortbind.hpp"
#include "support/target.hpp"

namespace ortbind::test {

Gate::Gate() { gate_operator::set_closed(true); }

Gate::~Gate() { open(); }

void Gate::await(int runs) const {
  if (!closed_ || !gate_operator::await_blocked(runs)) {
    throw std::runtime_error("too few runs are blocked at the gate");
  }
}

void Gate::open() {
  if (std::exchange(closed_, false)) {
    gate_operator::set_closed(false);
  }
}

void Gate::fail_next() { gate_operator::fail_next(); }

float Gate::poison() { return gate_operator::kPoison; }

std::filesystem::path Gate::library() { return gate_operator::library(); }

Session open_gated(std::string_view model, const Options& options) {
  return open(model, Options(options).add("custom_op_library", Gate::library()));
}

}  // namespace ortbind::test
