// The session options engine_cache, timing_cache and shape_profile.NAME.
#pragma once

#include "runtime/options.hpp"

namespace ortbind::core {

/// Checks them, and returns them as options of TensorRT's provider.
Pairs tensorrt_options(const Options& options);

/// `provider_options` are all that a session on TensorRT gives its provider.
void warn_without_engine_cache(const Pairs& provider_options);

}  // namespace ortbind::core
