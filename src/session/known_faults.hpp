// Wrong results that ORT itself is known to give, by version, provider and operator.
#pragma once

#include <set>
#include <string>

#include "device/provider.hpp"

namespace ortbind::core {

/// Warns, once in a process for each, about the faults that a model with these operators can meet
/// on this provider of the loaded ORT.
void warn_of_known_faults(const Provider& provider, const std::set<std::string>& operators);

/// Whether this provider's GroupQueryAttention is known to give each row its own length.
bool attends_by_row(const Provider& provider);

}  // namespace ortbind::core
