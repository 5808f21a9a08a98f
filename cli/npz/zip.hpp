// Reads ZIP archives, ZIP64 included, whose entries are stored or deflated.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

namespace ortbind::cli::npz {

struct ZipEntry {
  std::string name;
  std::uint64_t flags = 0;
  std::uint64_t method = 0;
  std::uint64_t checksum = 0;
  std::uint64_t packed_bytes = 0;
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;

  [[nodiscard]] bool is_compressed() const { return method != 0; }
};

/// The entries of an archive, whose stream must be able to seek. Throws npy::FormatError.
[[nodiscard]] std::vector<ZipEntry> list_zip(std::istream& archive);

/// The contents of an entry, unpacked as they are read, and never more than `entry.bytes`. The
/// buffer throws npy::FormatError; it checks the length and the checksum when it reaches the end.
[[nodiscard]] std::unique_ptr<std::streambuf> open_zip_entry(std::istream& archive,
                                                             const ZipEntry& entry);

}  // namespace ortbind::cli::npz
