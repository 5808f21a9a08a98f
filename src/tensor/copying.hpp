// Copies from tensor to tensor. The caller has their Access, or is a run with their tickets.
#pragma once

#include "tensor/tensor.hpp"

namespace ortbind::core {

/// Refuses tensors whose types or shapes differ, and a target that is read-only.
void check_copy(const Tensor& source, const Tensor& target);
void copy_tensor(const Tensor& source, const Tensor& target, const CopyContext& context = {});
TensorPtr clone(const Tensor& tensor, Memory& memory, const CopyContext& context = {});

/// Fills `target` with these spans of `source` along `axis`. Their other dimensions are equal.
void select_along(const Tensor& source, size_t axis, std::vector<Selection::Span> spans,
                  const Tensor& target, const CopyContext& context);
/// A copy of [start, end) along `axis`, in the same memory.
TensorPtr slice(const Tensor& tensor, int64_t axis, int64_t start, int64_t end,
                const CopyContext& context = {});

}  // namespace ortbind::core
