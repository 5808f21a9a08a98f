#include <algorithm>
#include <cstdint>
#include <cstring>
#include <istream>
#include <span>
#include <utility>

#include "npy/array.hpp"
#include "npy/header.hpp"
#include "npy/unicode.hpp"

namespace ortbind::cli::npy {
namespace {

using Bytes = std::vector<std::byte>;

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Stops early at the end of the stream.
Bytes read_up_to(std::istream& stream, std::size_t count) {
  constexpr std::size_t kFirstStep = 65536;
  Bytes bytes;
  while (bytes.size() < count && stream) {
    const std::size_t done = bytes.size();
    const std::size_t step = std::min(count - done, std::max(done, kFirstStep));
    bytes.resize(done + step);
    stream.read(reinterpret_cast<char*>(&bytes[done]), static_cast<std::streamsize>(step));
    bytes.resize(done + static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.bad()) {
    throw FormatError("it cannot be read");
  }
  return bytes;
}

Bytes read_exactly(std::istream& stream, std::size_t count, const std::string& part) {
  Bytes bytes = read_up_to(stream, count);
  if (bytes.size() < count) {
    throw FormatError("it is truncated: its " + part + " should have " + std::to_string(count) +
                      " bytes, and has " + std::to_string(bytes.size()));
  }
  return bytes;
}

void read_magic(std::istream& stream) {
  const Bytes bytes = read_up_to(stream, kMagic.size());
  const std::string_view start = as_text(bytes);
  if (start == kMagic) {
    return;
  }
  if (start.empty()) {
    throw FormatError("it is empty");
  }
  if (kMagic.starts_with(start)) {
    throw FormatError("it is truncated before its header");
  }
  if (start.starts_with("PK")) {
    throw FormatError(
        "it is a zip archive, such as .npz, which can be read only from a regular file");
  }
  if (start.starts_with('\x80')) {
    throw FormatError("it is a pickled object, which is never loaded; save it with numpy.save");
  }
  throw FormatError("it is not a .npy file; save the array with numpy.save");
}

void swap_byte_order(std::span<std::byte> data, const Dtype& dtype) {
  std::size_t unit = dtype.bytes;
  if (dtype.kind == 'c') {
    unit /= 2;
  } else if (dtype.type == ElementType::kString) {
    unit = dtype.kind == 'U' ? sizeof(char32_t) : 1;
  }
  for (std::size_t start = 0; start < data.size(); start += unit) {
    std::ranges::reverse(data.subspan(start, unit));
  }
}

/// `data` is not empty, so no stride overflows.
Bytes to_row_major(const Bytes& data, const Shape& shape, std::size_t element) {
  std::vector<std::size_t> strides;
  std::size_t stride = element;
  for (const std::int64_t size : shape) {
    strides.push_back(stride);
    stride *= static_cast<std::size_t>(size);
  }
  Bytes result(data.size());
  Shape index(shape.size());
  std::size_t from = 0;
  for (std::size_t to = 0; to < result.size(); to += element) {
    std::memcpy(&result[to], &data[from], element);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < shape[axis]) {
        break;
      }
      from -= strides[axis] * static_cast<std::size_t>(std::exchange(index[axis], 0));
    }
  }
  return result;
}

std::string from_unicode(std::span<const std::byte> element) {
  std::u32string wide(element.size() / sizeof(char32_t), 0);
  std::memcpy(wide.data(), element.data(), element.size());
  std::optional<std::string> text = to_utf8(wide);
  if (!text) {
    throw FormatError("one of its strings is not valid Unicode");
  }
  return *std::move(text);
}

std::vector<std::string> to_strings(std::span<const std::byte> data, const Dtype& dtype) {
  std::vector<std::string> strings;
  for (std::size_t start = 0; start < data.size(); start += dtype.bytes) {
    const auto element = data.subspan(start, dtype.bytes);
    std::string text = dtype.kind == 'U' ? from_unicode(element) : std::string(as_text(element));
    text.erase(text.find_last_not_of('\0') + 1);  // numpy pads with NUL.
    strings.push_back(std::move(text));
  }
  return strings;
}

}  // namespace

Header read_header(std::istream& stream) {
  read_magic(stream);
  const Bytes version = read_exactly(stream, 2, "version");
  const int major = std::to_integer<int>(version[0]);
  const int minor = std::to_integer<int>(version[1]);
  if (major < 1 || major > 3 || minor != 0) {
    throw FormatError("its format version, " + std::to_string(major) + "." + std::to_string(minor) +
                      ", is none of 1.0, 2.0 and 3.0");
  }
  const Bytes field = read_exactly(stream, major == 1 ? 2 : 4, "header length");
  std::uint32_t length = 0;
  std::memcpy(&length, field.data(), field.size());
  if (constexpr std::uint32_t kLongest = 1 << 20; length > kLongest) {
    throw FormatError("its header is damaged: it claims " + std::to_string(length) + " bytes");
  }
  return parse_header(as_text(read_exactly(stream, length, "header")));
}

std::size_t data_bytes(const Header& header) {
  constexpr std::size_t kLargest = std::size_t{1} << ORTBIND_MAX_TENSOR_BYTES_LOG2;
  if (std::ranges::count(header.shape, 0) != 0) {
    return 0;
  }
  std::size_t bytes = header.dtype.bytes;
  for (const std::int64_t size : header.shape) {
    if (static_cast<std::size_t>(size) > kLargest / bytes) {
      throw FormatError("its header is damaged: the shape is too large for any tensor");
    }
    bytes *= static_cast<std::size_t>(size);
  }
  return bytes;
}

Array read(std::istream& stream) { return read_data(stream, read_header(stream)); }

Array read_data(std::istream& stream, const Header& header) {
  const Dtype& dtype = header.dtype;
  Bytes data = read_exactly(stream, data_bytes(header), "data");
  if (stream.peek() != std::istream::traits_type::eof()) {
    throw FormatError("it has more data than its header describes; give one array per file");
  }
  if (dtype.big_endian) {
    swap_byte_order(data, dtype);
  }
  if (header.fortran_order && !data.empty()) {
    data = to_row_major(data, header.shape, dtype.bytes);
  }
  if (dtype.type == ElementType::kString) {
    return {.type = dtype.type, .shape = header.shape, .strings = to_strings(data, dtype)};
  }
  if (dtype.type == ElementType::kBool) {
    // numpy takes any other byte as true, which operators do not.
    std::ranges::replace_if(data, [](std::byte bit) { return bit != std::byte{0}; }, std::byte{1});
  }
  return {.type = dtype.type, .shape = header.shape, .bytes = std::move(data)};
}

}  // namespace ortbind::cli::npy
