// The C++20 API of ortbind: header-only, over the C ABI in ortbind.h, whose comments are the
// contract of each call. Failures throw ortbind::Error.
#ifndef ORTBIND_ORTBIND_HPP
#define ORTBIND_ORTBIND_HPP

// IWYU pragma: begin_exports
#include "ortbind/cpp/batcher.hpp"
#include "ortbind/cpp/binding.hpp"
#include "ortbind/cpp/buffer.hpp"
#include "ortbind/cpp/completion.hpp"
#include "ortbind/cpp/containers.hpp"
#include "ortbind/cpp/device.hpp"
#include "ortbind/cpp/element_type.hpp"
#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/generation.hpp"
#include "ortbind/cpp/generator.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/memory.hpp"
#include "ortbind/cpp/options.hpp"
#include "ortbind/cpp/pool.hpp"
#include "ortbind/cpp/runtime.hpp"
#include "ortbind/cpp/session.hpp"
#include "ortbind/cpp/shape.hpp"
#include "ortbind/cpp/statistics.hpp"
#include "ortbind/cpp/tensor.hpp"
#include "ortbind/cpp/text.hpp"
#include "ortbind/cpp/transfer.hpp"
#include "ortbind/cpp/value.hpp"
// IWYU pragma: end_exports

#endif  // ORTBIND_ORTBIND_HPP
