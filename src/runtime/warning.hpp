// Warnings about things that are not errors, but that the user would want to know.
#pragma once

#include <string>

namespace ortbind::core {

/// Writes "ortbind: warning: " and `message` to standard error, unless the same message has been
/// written before. Leave out of the message whatever varies between occurrences of one cause.
void warn_once(const std::string& message);

/// Warnings are on until the user sets the runtime's log level to error or fatal.
void enable_warnings(bool enabled);

}  // namespace ortbind::core
