// The subcommands. Each prints its result on stdout, or throws.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace ortbind::cli {

inline constexpr std::uint64_t kMostUnpackedMib = 1024;

/// The command line, in UTF-8. Lists of NAME=VALUE are as they were typed, because only the model
/// can tell where a name ends.
struct Arguments {
  std::string onnxruntime;
  std::vector<std::string> plugins;
  bool json = false;

  std::string model;
  std::string device = "cpu";
  std::vector<std::string> options;

  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string output_dir;
  std::string inputs_from;
  std::vector<std::string> expected;
  std::string expected_from;
  std::string test_data;
  double relative_tolerance = 1e-3;
  double absolute_tolerance = 1e-5;
  std::uint64_t most_unpacked_mib = kMostUnpackedMib;

  std::vector<std::string> dimensions;
  std::optional<std::int64_t> runs;
  std::int64_t warmup = 3;
  std::int64_t callers = 0;  ///< 0 without --callers.
  std::vector<std::string> batcher_options;

  std::string checked_device = "auto";
  std::vector<std::string> checks;
};

/// A command line that is wrong whatever the model is.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void devices(const Arguments& arguments);
void inspect(const Arguments& arguments);
/// Writes and prints all outputs before it throws for one that is not as expected.
void run(const Arguments& arguments);
void bench(const Arguments& arguments);
/// Prints its whole report before it throws for a check that failed.
void check_device(const Arguments& arguments);

}  // namespace ortbind::cli
