// Opens a file in whichever format it has. Errors are in words that follow the file's name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "npz/archive.hpp"
#include "stored_value.hpp"

namespace ortbind::cli {

/// Reads a .npy file, a .pb file, or the array for `port` in an .npz archive.
[[nodiscard]] StoredValue read_value_file(const std::filesystem::path& file, const Port& port,
                                          std::uint64_t most_unpacked);

[[nodiscard]] std::shared_ptr<npz::Archive> open_archive(const std::filesystem::path& file,
                                                         std::uint64_t most_unpacked);

/// The bytes of a .pb file.
[[nodiscard]] std::string read_message_file(const std::filesystem::path& file);

}  // namespace ortbind::cli
