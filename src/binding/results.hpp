#pragma once

#include "session/request.hpp"
#include "session/session.hpp"

namespace ortbind::core {

/// Turns a value that ORT allocated in a run into the result of `fetch`, or copies it to where the
/// fetch wants it.
void take_result(const SessionPtr& session, Fetch& fetch, Owned<OrtValue> value,
                 const CopyContext& context);

}  // namespace ortbind::core
