#include <algorithm>
#include <ostream>
#include <utility>

#include "npy/array.hpp"
#include "npy/header.hpp"
#include "npy/unicode.hpp"

namespace ortbind::cli::npy {
namespace {

template <class Range>
void write_data(std::ostream& stream, const Range& elements) {
  stream.write(reinterpret_cast<const char*>(elements.data()),
               static_cast<std::streamsize>(elements.size() * sizeof(elements[0])));
}

template <class String>
void write_padded(std::ostream& stream, const Shape& shape, char kind,
                  const std::vector<String>& strings) {
  std::size_t width = 1;
  for (const String& text : strings) {
    width = std::max(width, text.size());
  }
  const std::size_t bytes = width * sizeof(typename String::value_type);
  stream << format_header({ElementType::kString, kind, bytes}, shape);
  for (String text : strings) {
    text.resize(width);
    write_data(stream, text);
  }
}

void write_strings(std::ostream& stream, const Array& array) {
  std::vector<std::u32string> wide;
  for (const std::string& text : array.strings) {
    std::optional<std::u32string> decoded = to_utf32(text);
    if (!decoded) {
      write_padded(stream, array.shape, 'S', array.strings);
      return;
    }
    wide.push_back(*std::move(decoded));
  }
  write_padded(stream, array.shape, 'U', wide);
}

}  // namespace

bool can_hold(ElementType type) { return type == ElementType::kString || numeric_dtype(type); }

void write(std::ostream& stream, const Array& array) {
  if (array.type == ElementType::kString) {
    write_strings(stream, array);
    return;
  }
  stream << format_header(numeric_dtype(array.type).value(), array.shape);
  write_data(stream, array.bytes);
}

}  // namespace ortbind::cli::npy
