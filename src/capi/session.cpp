// The C ABI of sessions.
#include "session/session.hpp"

#include <algorithm>

#include "capi/objects.hpp"

using namespace ortbind::core;

namespace {

Role role_from(int32_t role) {
  if (role < ORTBIND_ROLE_INPUT || role > ORTBIND_ROLE_INITIALIZER) {
    fail(Code::kInvalidArgument, role, " is not a role");
  }
  return static_cast<Role>(role);
}

const Port& port_at(const Session& session, int32_t role, int64_t index) {
  const auto ports = session.ports(role_from(role));
  if (index < 0 || index >= std::ssize(ports)) {
    fail(Code::kInvalidArgument, "there is no port ", index, "; the model has ", ports.size(),
         " of that role");
  }
  return ports[static_cast<size_t>(index)];
}

}  // namespace

ortbind_error* ortbind_session_open(const char* path, const char* const* options,
                                    int64_t option_count, ortbind_session* session) {
  return giving(session, [&] {
    return HeldSession::open(
        Session::open(required(path, "the path"), Options(options, option_count)));
  });
}

ortbind_error* ortbind_session_open_bytes(const void* model, int64_t bytes,
                                          const char* const* options, int64_t option_count,
                                          ortbind_session* session) {
  return giving(session, [&] {
    const auto data = array_of(static_cast<const char*>(model), bytes, "the model");
    return HeldSession::open(
        Session::open_bytes({data.data(), data.size()}, Options(options, option_count)));
  });
}

ortbind_error* ortbind_session_wrap_native(void* ort_session, int32_t owned,
                                           ortbind_session* session) {
  return giving(session, [&] {
    auto* native = static_cast<OrtSession*>(required(ort_session, "the OrtSession"));
    return HeldSession::open(Session::wrap(native, owned != 0));
  });
}

ortbind_error* ortbind_session_close(ortbind_session session) {
  return HeldSession::close(session);
}

ortbind_error* ortbind_session_get_native(ortbind_session session, void** ort_session) {
  return giving(ort_session, [&] { return HeldSession(session)->native(); });
}

ortbind_error* ortbind_session_get_memory(ortbind_session session, ortbind_memory* memory) {
  return giving(memory, [&] { return open_memory_handle(HeldSession(session)->memory()); });
}

ortbind_error* ortbind_session_describe(ortbind_session session, ortbind_strings** pairs) {
  return giving(pairs, [&] { return to_strings(HeldSession(session)->describe()); });
}

ortbind_error* ortbind_session_get_port_count(ortbind_session session, int32_t role,
                                              int64_t* count) {
  return giving(count, [&] { return std::ssize(HeldSession(session)->ports(role_from(role))); });
}

ortbind_error* ortbind_session_get_port(ortbind_session session, int32_t role, int64_t index,
                                        int32_t* kind, int32_t* type, int64_t* shape, int64_t* rank,
                                        ortbind_strings** texts) {
  return guarded([&] {
    const HeldSession pinned(session);
    const Port& port = port_at(*pinned, role, index);
    tell(kind, port.type.kind());
    tell(type, port.type.element);
    tell(rank, port.shape ? std::ssize(*port.shape) : -1);
    if (shape != nullptr && port.shape) {
      std::ranges::copy(*port.shape, shape);
    }
    if (texts != nullptr) {
      std::vector<std::string> items = {port.name, port.description(), port.place->name()};
      items.insert(items.end(), port.dimension_names.begin(), port.dimension_names.end());
      *texts = to_strings(std::move(items));
    }
  });
}

ortbind_error* ortbind_session_get_state_pairs(ortbind_session session, ortbind_strings** pairs) {
  return giving(pairs, [&] {
    const HeldSession pinned(session);
    Pairs names;
    for (const CachePair& pair : pinned->layout()->pairs()) {
      names.emplace_back(pair.output->name, pair.input->name);
    }
    return to_strings(std::move(names));
  });
}

ortbind_error* ortbind_session_get_port_layout(ortbind_session session, int32_t role, int64_t index,
                                               ortbind_strings** pairs) {
  return giving(pairs, [&] {
    const HeldSession pinned(session);
    return to_strings(pinned->layout()->describe(port_at(*pinned, role, index)));
  });
}

ortbind_error* ortbind_session_get_statistics(ortbind_session session, ortbind_strings** pairs) {
  return giving(pairs, [&] { return to_strings(HeldSession(session)->statistics()); });
}

ortbind_error* ortbind_session_shrink(ortbind_session session) {
  return guarded([&] { HeldSession(session)->request_shrink(); });
}

ortbind_error* ortbind_session_end_profiling(ortbind_session session, ortbind_strings** path) {
  return giving(path,
                [&] { return to_strings(std::vector{HeldSession(session)->end_profiling()}); });
}
