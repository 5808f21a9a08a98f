#pragma once

#include "session/request.hpp"
#include "session/session.hpp"

namespace ortbind::core {

/// Runs a request with ORT's Run, on a session whose tensors are on the host.
void run_plain(const SessionPtr& session, Request& request, const OrtRunOptions* options,
               const CopyContext& context);

}  // namespace ortbind::core
