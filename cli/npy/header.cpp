#include "npy/header.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace ortbind::cli::npy {
namespace {

constexpr std::array<Dtype, 14> kNumbers = {{
    {ElementType::kBool, 'b', 1},
    {ElementType::kInt8, 'i', 1},
    {ElementType::kInt16, 'i', 2},
    {ElementType::kInt32, 'i', 4},
    {ElementType::kInt64, 'i', 8},
    {ElementType::kUint8, 'u', 1},
    {ElementType::kUint16, 'u', 2},
    {ElementType::kUint32, 'u', 4},
    {ElementType::kUint64, 'u', 8},
    {ElementType::kFloat16, 'f', 2},
    {ElementType::kFloat32, 'f', 4},
    {ElementType::kFloat64, 'f', 8},
    {ElementType::kComplex64, 'c', 8},
    {ElementType::kComplex128, 'c', 16},
}};

/// Reads numpy's name of a type, such as "<f4".
Dtype parse_dtype(std::string_view name) {
  std::string_view rest = name;
  if (rest.find_first_of("<>|=") == 0) {
    rest.remove_prefix(1);
  }
  if (rest.starts_with('O')) {
    throw FormatError(
        "it holds pickled Python objects, which are never loaded; save an array of numbers or "
        "strings, such as array.astype(str)");
  }
  std::uint32_t size = 0;
  if (rest.size() >= 2) {
    const char* const last = std::to_address(rest.end());
    if (std::from_chars(&rest[1], last, size).ptr != last) {
      size = 0;
    }
  }
  if (size != 0) {
    const char kind = rest.front();
    const bool big_endian = name.starts_with('>');
    if (kind == 'S' || kind == 'U') {
      const std::size_t bytes = size * (kind == 'U' ? sizeof(char32_t) : 1);
      return {ElementType::kString, kind, bytes, big_endian};
    }
    for (const Dtype& number : kNumbers) {
      if (number.kind == kind && number.bytes == size) {
        return {number.type, kind, number.bytes, big_endian};
      }
    }
  }
  throw FormatError("its dtype, " + std::string(name) +
                    ", has no ONNX type; convert the array with astype first");
}

/// Reads the few Python literals that a header is made of.
class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  Header dictionary() {
    std::optional<Dtype> dtype;
    std::optional<bool> fortran_order;
    std::optional<Shape> shape;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        dtype = description();
      } else if (key == "fortran_order") {
        fortran_order = boolean();
      } else if (key == "shape") {
        shape = tuple();
      } else {
        fail("descr, fortran_order or shape");
      }
      separator("}");
    }
    skip_spaces();
    if (!rest_.empty()) {
      fail("nothing after the dictionary");
    }
    if (!dtype || !fortran_order || !shape) {
      fail("all of descr, fortran_order and shape");
    }
    return {*dtype, *fortran_order, *shape};
  }

 private:
  [[noreturn]] static void fail(std::string_view expected) {
    throw FormatError("its header is damaged: expected " + std::string(expected));
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view word) {
    skip_spaces();
    if (!rest_.starts_with(word)) {
      return false;
    }
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) {
      fail(word);
    }
  }

  /// A comma, which is optional before the closing bracket.
  void separator(std::string_view closing) {
    if (!accept(",") && !rest_.starts_with(closing)) {
      fail("a comma or " + std::string(closing));
    }
  }

  std::string_view string() {
    char quote = '"';
    if (!accept("\"")) {
      quote = '\'';
      expect("'");
    }
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) {
      fail("the end of a string");
    }
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Dtype description() {
    if (accept("[")) {
      throw FormatError("it holds a structured array; save each field as a file of its own");
    }
    return parse_dtype(string());
  }

  bool boolean() {
    if (accept("True")) {
      return true;
    }
    if (!accept("False")) {
      fail("True or False");
    }
    return false;
  }

  std::int64_t dimension() {
    std::int64_t size = 0;
    const char* const first = std::to_address(rest_.begin());
    const auto [end, error] = std::from_chars(first, std::to_address(rest_.end()), size);
    if (error != std::errc() || size < 0) {
      fail("the size of a dimension");
    }
    rest_.remove_prefix(static_cast<std::size_t>(end - first));
    accept("L");  // Python 2 wrote its long integers so.
    return size;
  }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      if (shape.size() == ORTBIND_MAX_RANK) {
        fail("at most " + std::to_string(ORTBIND_MAX_RANK) + " dimensions");
      }
      shape.push_back(dimension());
      separator(")");
    }
    return shape;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<Dtype> numeric_dtype(ElementType type) {
  const auto found = std::ranges::find(kNumbers, type, &Dtype::type);
  return found == kNumbers.end() ? std::nullopt : std::optional(*found);
}

Header parse_header(std::string_view dictionary) { return Parser(dictionary).dictionary(); }

std::string format_header(const Dtype& dtype, const Shape& shape) {
  const std::size_t size = dtype.kind == 'U' ? dtype.bytes / sizeof(char32_t) : dtype.bytes;
  std::string text = "{'descr': '";
  text += dtype.bytes == 1 || dtype.kind == 'S' ? '|' : '<';
  text += dtype.kind + std::to_string(size) + "', 'fortran_order': False, 'shape': (";
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    text += (axis == 0 ? "" : ", ") + std::to_string(shape[axis]);
  }
  text += shape.size() == 1 ? ",), }" : "), }";

  // Version 1.0: its two bytes of length are enough for any rank. The data starts aligned.
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPreamble = kMagic.size() + 4;
  text.append(kAlignment - 1 - ((kPreamble + text.size()) % kAlignment), ' ');
  text += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() % 256),
                                          static_cast<char>(text.size() / 256)};
  return std::string(kMagic) + version_and_length + text;
}

}  // namespace ortbind::cli::npy
