// numpy stores Unicode as UTF-32, and ONNX as UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ortbind::cli::npy {

/// None if a number is a surrogate or lies past the end of Unicode.
[[nodiscard]] std::optional<std::string> to_utf8(std::u32string_view text);

/// None if the text is not UTF-8.
[[nodiscard]] std::optional<std::u32string> to_utf32(std::string_view text);

}  // namespace ortbind::cli::npy
