#include "tensor/strings.hpp"

#include "device/copy.hpp"

namespace ortbind::core {
namespace {

void require_strings(const Tensor& tensor) {
  if (!tensor.holds_strings()) {
    fail(Code::kTypeMismatch, "the tensor is ", tensor.description(),
         ", which does not go with strings");
  }
}

}  // namespace

std::vector<std::string> read_strings(const OrtValue* tensor, int64_t count,
                                      const CopyContext& context) {
  std::vector<std::string> strings(static_cast<size_t>(count));
  int64_t bytes = 0;
  for (size_t i = 0; i < strings.size(); ++i) {
    std::string& string = strings[i];
    string.resize(ask<size_t>(ort().GetStringTensorElementLength, tensor, i));
    check(ort().GetStringTensorElement(tensor, string.size(), i, string.data()));
    bytes += std::ssize(string);
  }
  count_copy(Memory::host(), Memory::host(), bytes, context);
  return strings;
}

std::vector<std::string> read_strings(const Tensor& tensor, const CopyContext& context) {
  require_strings(tensor);
  return read_strings(tensor.native(), tensor.count(), context);
}

void write_strings(const Tensor& tensor, std::span<const std::string_view> strings,
                   const CopyContext& context) {
  require_strings(tensor);
  if (std::ssize(strings) != tensor.count()) {
    fail(Code::kShapeMismatch, "the tensor ", tensor.description(), " has ", tensor.count(),
         " elements, but there are ", strings.size(), " strings");
  }
  int64_t bytes = 0;
  for (size_t i = 0; i < strings.size(); ++i) {
    // FillStringTensor would cut a string at its first NUL.
    char* room = ask<char*>(ort().GetResizedStringTensorElementBuffer, tensor.native(), i,
                            strings[i].size());
    bytes += static_cast<int64_t>(strings[i].copy(room, strings[i].size()));
  }
  count_copy(tensor.memory(), tensor.memory(), bytes, context);
}

}  // namespace ortbind::core
