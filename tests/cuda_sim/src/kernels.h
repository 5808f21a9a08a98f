// Work that the simulator cannot compute.
#pragma once

#include <memory>
#include <string>

#include "scheduler.h"

namespace cuda_sim {

// A violation, or with the setting ledger_only, work that is counted and does nothing.
void issue_kernel(const std::shared_ptr<Stream>& stream, const std::string& name);

}  // namespace cuda_sim
