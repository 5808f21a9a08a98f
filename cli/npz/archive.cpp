#include "npz/archive.hpp"

#include <string_view>
#include <utility>

#include "npy/header.hpp"

namespace ortbind::cli::npz {
namespace {

std::string in_mebibytes(std::uint64_t bytes) {
  constexpr std::uint64_t kMebibyte = 1 << 20;
  return std::to_string((bytes + kMebibyte - 1) / kMebibyte) + " MiB";
}

/// A short string takes far more room in memory than in the file.
std::uint64_t memory_for(const npy::Header& header) {
  const std::uint64_t bytes = npy::data_bytes(header);
  const bool strings = header.dtype.type == ElementType::kString;
  return bytes + (strings ? bytes / header.dtype.bytes * sizeof(std::string) : 0);
}

}  // namespace

Archive::Archive(std::unique_ptr<std::istream> stream, std::uint64_t most_unpacked)
    : stream_(std::move(stream)), most_unpacked_(most_unpacked) {
  constexpr std::string_view kExtension = ".npy";
  for (const ZipEntry& entry : list_zip(*stream_)) {
    // macOS adds a file of attributes for each file that it packs.
    if (!entry.name.ends_with(kExtension) || entry.name.starts_with("__MACOSX/")) {
      continue;
    }
    const std::string name = entry.name.substr(0, entry.name.size() - kExtension.size());
    if (!arrays_.emplace(name, entry).second) {
      throw npy::FormatError("the archive has two arrays named \"" + name + '"');
    }
  }
  if (arrays_.empty()) {
    throw npy::FormatError("it is a zip archive with no .npy file in it; save it with numpy.savez");
  }
}

std::vector<std::string> Archive::names() const {
  std::vector<std::string> names;
  names.reserve(arrays_.size());
  for (const auto& array : arrays_) {
    names.push_back(array.first);
  }
  return names;
}

npy::Array Archive::read(const std::string& name) {
  const ZipEntry& entry = arrays_.at(name);
  const std::unique_ptr<std::streambuf> buffer = open_zip_entry(*stream_, entry);
  std::istream contents(buffer.get());
  contents.exceptions(std::ios::badbit);  // Or the stream would swallow the buffer's errors.
  const npy::Header header = npy::read_header(contents);
  if (npy::data_bytes(header) > entry.bytes) {
    throw npy::FormatError("it is truncated: its header describes more data than it has");
  }
  if (entry.is_compressed()) {
    const std::uint64_t total = unpacked_ + memory_for(header);
    if (total > most_unpacked_) {
      throw npy::FormatError("the archive would unpack to " + in_mebibytes(total) +
                             ", and the limit is " + in_mebibytes(most_unpacked_) +
                             "; raise it with --max-unpacked, or save it with numpy.savez");
    }
    unpacked_ = total;
  }
  return npy::read_data(contents, header);
}

}  // namespace ortbind::cli::npz
