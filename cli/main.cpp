#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdint>
#include <exception>
#include <iostream>
#include <new>
#include <string>
#include <vector>

#include "commands.hpp"
#include "console.hpp"
#include "ortbind/ortbind.hpp"

namespace ortbind::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsage = 2;
constexpr std::int64_t kMostRuns = 10'000'000;
constexpr std::int64_t kMostCallers = 4096;
constexpr std::uint64_t kLargestTensorMib = std::uint64_t{1}
                                            << (ORTBIND_MAX_TENSOR_BYTES_LOG2 - 20);

/// A flag that may repeat and takes one word each time, so that it never swallows MODEL.
CLI::Option* add_list(CLI::App& command, const std::string& flag, const std::string& form,
                      std::vector<std::string>& words, const std::string& help) {
  return command.add_option(flag, words, help)->type_name(form)->allow_extra_args(false);
}

CLI::Option* add_pairs(CLI::App& command, const std::string& flag, const std::string& form,
                       std::vector<std::string>& words, const std::string& help) {
  return add_list(command, flag, form, words, help)->check([form](const std::string& word) {
    const bool has_name = word.find('=', 1) != std::string::npos;
    return has_name ? std::string() : "expected " + form + ", not \"" + word + '"';
  });
}

/// An empty path, as from a variable that is not set, must not pass for a flag that was left out.
CLI::Option* add_path(CLI::App& command, const std::string& flag, std::string& path,
                      const std::string& help) {
  return command.add_option(flag, path, help)
      ->type_name("PATH")
      ->check([](const std::string& word) {
        return std::string(word.empty() ? "the path is empty" : "");
      });
}

void add_tolerance(CLI::App& command, const std::string& flag, double& tolerance,
                   const std::string& help) {
  const auto set = [flag, &tolerance](const double& number) {
    if (!std::isfinite(number) || number < 0) {
      throw CLI::ValidationError(flag, "expected a number that is 0 or more");
    }
    tolerance = number;
  };
  command.add_option_function<double>(flag, set, help)->type_name("X");
}

void add_model(CLI::App& command, Arguments& arguments) {
  command.add_option("MODEL", arguments.model, "An .onnx or .ort file")->type_name("")->required();
  command.add_option("--device", arguments.device, "cpu (the default), cuda:0, webgpu, auto, ...")
      ->type_name("DEVICE");
  add_pairs(command, "--option", "KEY=VALUE", arguments.options,
            "A session option, such as intra_op_threads=1");
}

void add_common(CLI::App& command, Arguments& arguments) {
  command.add_option("--onnxruntime", arguments.onnxruntime, "The ONNX Runtime library to use")
      ->type_name("PATH");
  add_pairs(command, "--plugin", "NAME=PATH", arguments.plugins,
            "Load a plugin provider as the device NAME");
  command.add_flag("--json", arguments.json, "Print JSON instead of text");
}

void add_run(CLI::App& command, Arguments& arguments) {
  add_pairs(command, "--input", "NAME=FILE", arguments.inputs,
            "An input: a .npy, .npz or .pb file, or a literal such as 16000 or [[1,2]]");
  auto* inputs_from = add_path(command, "--inputs-from", arguments.inputs_from,
                               "Take the other inputs from an .npz file or a folder");
  command.add_option("--output-dir", arguments.output_dir, "Where NAME.npy goes for each output")
      ->type_name("DIR")
      ->required();
  add_list(command, "--output", "NAME", arguments.outputs, "Write only the outputs named so");
  add_pairs(command, "--expect", "NAME=FILE", arguments.expected,
            "Compare an output with a file or a literal, and fail if they differ");
  auto* expected_from = add_path(command, "--expect-from", arguments.expected_from,
                                 "Compare the other outputs with an .npz file or a folder");
  add_path(command, "--test-data", arguments.test_data,
           "Both --inputs-from and --expect-from, as for a test_data_set folder")
      ->each([inputs_from, expected_from](const std::string& /*path*/) {
        if (inputs_from->count() + expected_from->count() != 0) {
          throw CLI::ValidationError("it takes the place of --inputs-from and --expect-from");
        }
      });
  add_tolerance(command, "--rtol", arguments.relative_tolerance,
                "The tolerance for floats, relative to the expected value (default: 0.001)");
  add_tolerance(command, "--atol", arguments.absolute_tolerance,
                "The absolute tolerance, which is added to that (default: 0.00001)");
  command
      .add_option("--max-unpacked", arguments.most_unpacked_mib,
                  "The most that a compressed archive may unpack to (default: 1024)")
      ->type_name("MIB")
      ->check(CLI::Range(std::uint64_t{0}, kLargestTensorMib).description(""));
}

void add_bench(CLI::App& command, Arguments& arguments) {
  add_pairs(command, "--dim", "NAME=N", arguments.dimensions,
            "The size of a free dimension (default: 1)");
  add_pairs(command, "--input", "NAME=FILE", arguments.inputs,
            "An input, from a file or a literal (default: made up)");
  command.add_option("--runs", arguments.runs, "Timed runs of each kind (default: about 3 s)")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, kMostRuns).description(""));
  command.add_option("--warmup", arguments.warmup, "Runs of each kind before timing (default: 3)")
      ->type_name("N")
      ->check(CLI::Range(std::int64_t{1}, kMostRuns).description(""));
  CLI::Option* const callers =
      command
          .add_option("--callers", arguments.callers,
                      "Measure what batching would gain, with 1 to N threads")
          ->type_name("N")
          ->check(CLI::Range(std::int64_t{1}, kMostCallers).description(""));
  add_pairs(command, "--batcher-option", "KEY=VALUE", arguments.batcher_options,
            "With --callers, an option of the batcher, such as max_batch_rows=16")
      ->needs(callers);
}

void add_check(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--device", arguments.checked_device, "auto (the default), cuda:0, webgpu, ...")
      ->type_name("DEVICE");
  add_list(command, "--only", "NAME,...", arguments.checks, "Run only the checks named so")
      ->delimiter(',');
}

void define(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "ortbind " + std::string(core_version()));
  app.require_subcommand(0, 1);
  const auto add = [&](const char* name, void (*action)(const Arguments&), const char* help) {
    return app.add_subcommand(name, help)->callback([action, &arguments] { action(arguments); });
  };
  auto* devices_command = add("devices", devices, "List the devices, and what unusable ones lack");
  auto* inspect_command = add("inspect", inspect, "Show a model's inputs, outputs and metadata");
  auto* run_command = add("run", run, "Run a model once, and write or compare its outputs");
  auto* bench_command =
      add("bench", bench, "Measure what binding or batching would gain on a model");
  auto* check_command = add("check", check_device, "Test whether ortbind is right on a device");
  for (CLI::App* command : {inspect_command, run_command, bench_command}) {
    add_model(*command, arguments);
  }
  add_run(*run_command, arguments);
  add_bench(*bench_command, arguments);
  add_check(*check_command, arguments);
  for (CLI::App* command :
       {devices_command, inspect_command, run_command, bench_command, check_command}) {
    add_common(*command, arguments);
  }
}

int usage_error(const std::string& message) {
  print_error(message + "\nTry --help.");
  return kUsage;
}

int execute(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Try an ONNX model on any device, without writing code.", "ortbind");
  define(app, arguments);
  try {
    app.parse(argc, app.ensure_utf8(argv));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return usage_error(error.what());
  } catch (const UsageError& error) {
    return usage_error(error.what());
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kUsage;
  }
  if (!std::cout.flush()) {
    print_error("cannot write to standard output");
    return kFailure;
  }
  return 0;
}

}  // namespace
}  // namespace ortbind::cli

int main(int argc, char** argv) {
  try {
    return ortbind::cli::execute(argc, argv);
  } catch (const std::bad_alloc&) {
    ortbind::cli::print_error("out of memory");
  } catch (const std::exception& error) {
    ortbind::cli::print_error(error.what());
  }
  return ortbind::cli::kFailure;
}
