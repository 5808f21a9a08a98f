// The contents of string tensors. The caller has the tensor's Access.
#pragma once

#include <string_view>

#include "tensor/tensor.hpp"

namespace ortbind::core {

std::vector<std::string> read_strings(const OrtValue* tensor, int64_t count, const Lane& lane = {});
std::vector<std::string> read_strings(const Tensor& tensor, const Lane& lane = {});
void write_strings(const Tensor& tensor, std::span<const std::string_view> strings,
                   const Lane& lane = {});

}  // namespace ortbind::core
