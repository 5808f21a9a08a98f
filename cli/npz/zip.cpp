#include "npz/zip.hpp"

#include <algorithm>
#include <boost/beast/zlib/inflate_stream.hpp>
#include <boost/crc.hpp>
#include <istream>
#include <string_view>

#include "npy/array.hpp"

namespace ortbind::cli::npz {
namespace {

namespace zlib = boost::beast::zlib;
using npy::FormatError;

constexpr std::string_view kEntryStart = "PK\3\4";
constexpr std::string_view kListedEntry = "PK\1\2";
constexpr std::string_view kEnd = "PK\5\6";
constexpr std::string_view kEnd64 = "PK\6\6";
constexpr std::string_view kEnd64Locator = "PK\6\7";

constexpr std::uint64_t kStored = 0;
constexpr std::uint64_t kDeflated = 8;
constexpr std::uint64_t kEncrypted = 1;

[[noreturn]] void damaged(const std::string& reason) {
  throw FormatError("the archive is damaged: " + reason);
}

/// Takes the fields of a record in their order.
class Record {
 public:
  explicit Record(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::size_t left() const { return rest_.size(); }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) {
      damaged("a record of its directory is cut short");
    }
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  std::uint64_t number(std::size_t width) {
    const std::string_view bytes = take(width);
    std::uint64_t value = 0;
    for (std::size_t i = width; i-- > 0;) {
      value = (value << 8U) | static_cast<unsigned char>(bytes[i]);
    }
    return value;
  }

  void expect(std::string_view signature) {
    if (take(signature.size()) != signature) {
      damaged("a record is not where its directory says");
    }
  }

 private:
  std::string_view rest_;
};

std::uint64_t size_of(std::istream& archive) {
  archive.clear();
  const std::streamoff size = archive.seekg(0, std::ios::end).tellg();
  if (size < 0) {
    throw FormatError("it cannot be read");
  }
  return static_cast<std::uint64_t>(size);
}

void require_within(std::istream& archive, std::uint64_t offset, std::uint64_t count) {
  if (const std::uint64_t size = size_of(archive); offset > size || count > size - offset) {
    damaged("its directory points past the end of the file");
  }
}

std::string read_at(std::istream& archive, std::uint64_t offset, std::uint64_t count) {
  require_within(archive, offset, count);
  std::string bytes(count, '\0');
  archive.seekg(static_cast<std::streamoff>(offset));
  if (!archive.read(bytes.data(), static_cast<std::streamsize>(count))) {
    throw FormatError("it cannot be read");
  }
  return bytes;
}

struct Directory {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;
};

Directory find_directory(std::istream& archive) {
  constexpr std::size_t kEndBytes = 22;
  constexpr std::size_t kLocatorBytes = 20;
  constexpr std::size_t kEnd64Bytes = 56;
  constexpr std::size_t kLongestComment = 65535;
  const std::uint64_t size = size_of(archive);
  const auto count = std::min<std::uint64_t>(size, kLocatorBytes + kEndBytes + kLongestComment);
  const std::string bytes = read_at(archive, size - count, count);
  const std::string_view tail = bytes;
  const std::size_t end = count < kEndBytes ? tail.npos : tail.rfind(kEnd, count - kEndBytes);
  if (end == tail.npos) {
    throw FormatError("the archive is truncated: it has no directory at its end");
  }
  if (end >= kLocatorBytes && tail.substr(end - kLocatorBytes).starts_with(kEnd64Locator)) {
    Record locator(tail.substr(end - kLocatorBytes));
    locator.take(8);  // Its signature and a disk number.
    const std::string end64 = read_at(archive, locator.number(8), kEnd64Bytes);
    Record record(end64);
    record.expect(kEnd64);
    record.take(28);  // Its length, versions and disks.
    return {record.number(8), record.number(8), record.number(8)};
  }
  Record record(tail.substr(end));
  record.take(10);  // Its signature and disks.
  return {record.number(2), record.number(4), record.number(4)};
}

/// A number that does not fit 32 bits has all of them set, and stands in an extra field.
void read_wide_numbers(Record extras, ZipEntry& entry) {
  constexpr std::uint64_t kZip64 = 1;
  while (extras.left() >= 4) {
    const std::uint64_t kind = extras.number(2);
    Record field(extras.take(extras.number(2)));
    for (std::uint64_t* number : {&entry.bytes, &entry.packed_bytes, &entry.offset}) {
      if (kind == kZip64 && *number == UINT32_MAX) {
        *number = field.number(8);
      }
    }
  }
}

ZipEntry read_listed_entry(Record& record) {
  ZipEntry entry;
  record.expect(kListedEntry);
  record.take(4);  // Versions.
  entry.flags = record.number(2);
  entry.method = record.number(2);
  record.take(4);  // The time.
  entry.checksum = record.number(4);
  entry.packed_bytes = record.number(4);
  entry.bytes = record.number(4);
  const std::uint64_t name_bytes = record.number(2);
  const std::uint64_t extra_bytes = record.number(2);
  const std::uint64_t comment_bytes = record.number(2);
  record.take(8);  // The disk and attributes.
  entry.offset = record.number(4);
  entry.name = record.take(name_bytes);
  read_wide_numbers(Record(record.take(extra_bytes)), entry);
  record.take(comment_bytes);
  return entry;
}

std::string name_of_method(std::uint64_t method) {
  switch (method) {
    case 9:
      return "Deflate64";
    case 12:
      return "bzip2";
    case 14:
      return "LZMA";
    case 93:
      return "Zstandard";
    default:
      return "method " + std::to_string(method);
  }
}

/// Where the entry's data starts. Checksums do not cover names, so its two names are compared.
std::uint64_t find_data(std::istream& archive, const ZipEntry& entry) {
  constexpr std::size_t kFixedBytes = 30;
  const std::string header = read_at(archive, entry.offset, kFixedBytes + entry.name.size());
  Record record(header);
  record.expect(kEntryStart);
  record.take(22);  // What the directory has too.
  const std::uint64_t name_bytes = record.number(2);
  const std::uint64_t extra_bytes = record.number(2);
  if (name_bytes != entry.name.size() || record.take(name_bytes) != entry.name) {
    damaged("an entry has another name than in its directory");
  }
  const std::uint64_t start = entry.offset + header.size() + extra_bytes;
  require_within(archive, start, entry.packed_bytes);
  return start;
}

class EntryBuffer final : public std::streambuf {
 public:
  EntryBuffer(std::istream& archive, const ZipEntry& entry)
      : archive_(archive),
        entry_(entry),
        next_(find_data(archive, entry)),
        end_(next_ + entry.packed_bytes) {}

 protected:
  int_type underflow() override {
    const std::size_t count = entry_.is_compressed() ? inflate() : copy();
    checksum_.process_bytes(chunk_.data(), count);
    unpacked_ += count;
    if (unpacked_ > entry_.bytes || (count == 0 && unpacked_ < entry_.bytes)) {
      damaged("an entry has another length than its directory says");
    }
    if (count == 0 && checksum_.checksum() != entry_.checksum) {
      damaged("an entry does not match its checksum");
    }
    char* const first = chunk_.data();
    setg(first, first, first + count);
    return count == 0 ? traits_type::eof() : traits_type::to_int_type(*first);
  }

 private:
  static constexpr std::size_t kChunkBytes = 65536;

  std::string read_packed() {
    std::string bytes =
        read_at(archive_, next_, std::min<std::uint64_t>(end_ - next_, kChunkBytes));
    next_ += bytes.size();
    return bytes;
  }

  std::size_t copy() {
    chunk_ = read_packed();
    return chunk_.size();
  }

  void refill() {
    if (padded_) {
      damaged("an entry's compressed data is cut short");
    }
    packed_ = read_packed();
    if (packed_.empty()) {
      // Beast looks a whole code ahead, even where the last code is a shorter one.
      packed_.assign(4, '\0');
      padded_ = true;
    }
    flow_.next_in = packed_.data();
    flow_.avail_in = packed_.size();
  }

  std::size_t inflate() {
    chunk_.resize(kChunkBytes);
    flow_.next_out = chunk_.data();
    flow_.avail_out = chunk_.size();
    while (!ended_ && flow_.avail_out != 0) {
      boost::system::error_code error;
      inflater_.write(flow_, zlib::Flush::none, error);
      if (error == zlib::error::end_of_stream) {
        ended_ = true;
      } else if (error == zlib::error::need_buffers && flow_.avail_in == 0) {
        refill();
      } else if (error) {
        damaged("an entry's compressed data is invalid");
      }
    }
    return chunk_.size() - flow_.avail_out;
  }

  std::istream& archive_;
  ZipEntry entry_;
  std::uint64_t next_;
  std::uint64_t end_;
  std::uint64_t unpacked_ = 0;
  boost::crc_32_type checksum_;
  std::string chunk_;

  zlib::inflate_stream inflater_;
  zlib::z_params flow_{};
  std::string packed_;
  bool padded_ = false;
  bool ended_ = false;
};

}  // namespace

std::vector<ZipEntry> list_zip(std::istream& archive) {
  constexpr std::uint64_t kLargestDirectory = 64 << 20;
  const Directory directory = find_directory(archive);
  require_within(archive, directory.offset, directory.bytes);
  if (directory.bytes > kLargestDirectory) {
    throw FormatError("the archive's directory is larger than 64 MiB");
  }
  const std::string bytes = read_at(archive, directory.offset, directory.bytes);
  std::vector<ZipEntry> entries;
  for (Record record(bytes); record.left() != 0;) {
    entries.push_back(read_listed_entry(record));
  }
  if (entries.size() != directory.entries) {
    damaged("its directory has another number of entries than it says");
  }
  return entries;
}

std::unique_ptr<std::streambuf> open_zip_entry(std::istream& archive, const ZipEntry& entry) {
  if ((entry.flags & kEncrypted) != 0) {
    throw FormatError("the archive is encrypted");
  }
  if (entry.method != kStored && entry.method != kDeflated) {
    throw FormatError("the archive is compressed with " + name_of_method(entry.method) +
                      "; save it with numpy.savez or numpy.savez_compressed");
  }
  return std::make_unique<EntryBuffer>(archive, entry);
}

}  // namespace ortbind::cli::npz
