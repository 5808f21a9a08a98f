#pragma once

namespace ortbind::core {

class Options;
class Session;

/// Refuses graphs on a CUDA session that shares an arena. A replay writes its intermediate values,
/// and reads its tables, where the capture had them. To the arena that memory is free, so anyone
/// else who uses it would be given the same bytes. Call it before anything else uses the session.
void require_own_arenas(const Session& session, const Options& options);

}  // namespace ortbind::core
