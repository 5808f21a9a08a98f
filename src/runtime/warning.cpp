#include "runtime/warning.hpp"

#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>

#include "runtime/error.hpp"
#include "runtime/lock_order.hpp"

namespace ortbind::core {
namespace {

std::atomic<bool> warnings_enabled{true};

}  // namespace

void warn_once(const std::string& message) {
  if (!warnings_enabled) {
    return;
  }
  static Mutex<LockRank::kLeaf> mutex;
  // Never destroyed, since other threads may still warn while the process exits.
  static auto* const written = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  if (written->insert(message).second) {
    static_cast<void>(std::fputs(text("ortbind: warning: ", message, "\n").c_str(), stderr));
  }
}

void enable_warnings(bool enabled) { warnings_enabled = enabled; }

}  // namespace ortbind::core
