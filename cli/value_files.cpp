#include "value_files.hpp"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "pb/value.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

std::ifstream open_for_reading(const std::filesystem::path& file) {
  if (std::error_code ignored; std::filesystem::is_directory(file, ignored)) {
    throw std::runtime_error("it is a folder");
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    const std::string reason = system_reason();
    const std::filesystem::path extension = file.extension();
    const bool is_file_name = extension == ".npy" || extension == ".npz" || extension == ".pb";
    throw std::runtime_error(
        reason +
        (is_file_name ? "" : R"(; a literal is JSON, such as 0.5, true, [1,2] or "text")"));
  }
  return stream;
}

/// Looks only into a regular file, since a pipe cannot be read twice.
bool is_zip_file(const std::filesystem::path& file) {
  std::error_code ignored;
  std::string start(2, '\0');
  return std::filesystem::is_regular_file(file, ignored) &&
         std::ifstream(file, std::ios::binary).read(start.data(), 2) && start == "PK";
}

npy::Array read_array_for(npz::Archive& archive, const Port& port) {
  const std::vector<std::string> names = archive.names();
  if (std::ranges::find(names, port.name) != names.end()) {
    return archive.read(port.name);
  }
  if (names.size() != 1) {
    throw std::runtime_error("it has no array of that name; its arrays are: " + joined(names));
  }
  return archive.read(names.front());
}

}  // namespace

StoredValue read_value_file(const std::filesystem::path& file, const Port& port,
                            std::uint64_t most_unpacked) {
  // Of the three formats, only this one has no signature.
  if (file.extension() == ".pb") {
    return pb::parse(read_message_file(file), port.kind);
  }
  if (is_zip_file(file)) {
    return {.array = read_array_for(*open_archive(file, most_unpacked), port)};
  }
  std::ifstream stream = open_for_reading(file);
  return {.array = npy::read(stream)};
}

std::shared_ptr<npz::Archive> open_archive(const std::filesystem::path& file,
                                           std::uint64_t most_unpacked) {
  auto stream = std::make_unique<std::ifstream>(file, std::ios::binary);
  if (!*stream) {
    throw std::runtime_error(system_reason());
  }
  if (!is_zip_file(file)) {
    throw std::runtime_error("it is neither a folder nor an .npz file");
  }
  return std::make_shared<npz::Archive>(std::move(stream), most_unpacked);
}

std::string read_message_file(const std::filesystem::path& file) {
  constexpr std::uintmax_t kLargestMessage = INT32_MAX;
  std::ifstream stream = open_for_reading(file);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) {
    throw std::runtime_error("it is not a regular file");
  }
  if (size == 0) {
    throw std::runtime_error("it is empty");
  }
  if (size > kLargestMessage) {
    throw std::runtime_error("it has " + std::to_string(size) +
                             " bytes, and no .pb file can reach 2 GiB");
  }
  std::string bytes;
  try {
    bytes.resize(size);
  } catch (const std::bad_alloc&) {
    throw std::runtime_error("there is not enough memory for it");
  }
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw std::runtime_error("it cannot be read");
  }
  return bytes;
}

}  // namespace ortbind::cli
