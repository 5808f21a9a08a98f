// The contents of string tensors. The caller has the tensor's Access.
#pragma once

#include <string_view>

#include "tensor/tensor.hpp"

namespace ortbind::core {

std::vector<std::string> read_strings(const OrtValue* tensor, int64_t count,
                                      const CopyContext& context = {});
std::vector<std::string> read_strings(const Tensor& tensor, const CopyContext& context = {});
void write_strings(const Tensor& tensor, std::span<const std::string_view> strings,
                   const CopyContext& context = {});

}  // namespace ortbind::core
