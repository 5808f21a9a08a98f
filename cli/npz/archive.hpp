// numpy's .npz files: ZIP archives of .npy files. This folder links without the core.
#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "npy/array.hpp"
#include "npz/zip.hpp"

namespace ortbind::cli::npz {

/// Unpacks only the arrays that are asked for. Throws npy::FormatError.
class Archive {
 public:
  /// A small file can unpack to a thousand times its size. So the compressed arrays that are read
  /// may take `most_unpacked` bytes between them, and one past that is refused by its header.
  Archive(std::unique_ptr<std::istream> stream, std::uint64_t most_unpacked);

  /// Never empty.
  [[nodiscard]] std::vector<std::string> names() const;

  /// `name` is one of `names()`.
  [[nodiscard]] npy::Array read(const std::string& name);

 private:
  std::unique_ptr<std::istream> stream_;
  std::map<std::string, ZipEntry> arrays_;
  std::uint64_t most_unpacked_;
  std::uint64_t unpacked_ = 0;
};

}  // namespace ortbind::cli::npz
