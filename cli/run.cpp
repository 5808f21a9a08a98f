#include <algorithm>
#include <map>
#include <optional>
#include <ostream>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "comparison.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "json.hpp"
#include "model.hpp"
#include "output_folder.hpp"
#include "results.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

struct Result {
  std::string name;
  Value value;                           ///< An optional that has content is replaced by it.
  std::optional<Difference> difference;  ///< None if nothing was expected.
};

std::uint64_t most_unpacked(const Arguments& arguments) {
  return arguments.most_unpacked_mib << 20U;
}

const std::string& input_collection(const Arguments& arguments) {
  return arguments.test_data.empty() ? arguments.inputs_from : arguments.test_data;
}

void bind_given_inputs(Binding& binding, const Session& session, const Arguments& arguments) {
  const Side side = Side::inputs_of(session);
  std::set<std::string> given;
  for (const Source& source : find_sources(side, arguments.inputs, input_collection(arguments),
                                           most_unpacked(arguments))) {
    binding.bind_input(source.port.name, read_value(source, side));
    given.insert(source.port.name);
  }
  for (const Port& port : session.inputs()) {
    if (given.contains(port.name)) {
      continue;
    }
    if (port.kind == Kind::kOptional) {
      binding.bind_input(port.name, Optional::none());
    } else if (port.kind != Kind::kUnsupported) {
      throw std::runtime_error("input " + in_quotes(port.name) + " (" + port.description +
                               ") is missing; add --input " + port.name +
                               (port.kind == Kind::kTensor ? "=FILE.npy" : "=FILE.pb"));
    }
  }
}

/// A comparison that failed would pass the next time.
void refuse_overwriting(const Source& expected, const Side& side, const Arguments& arguments) {
  for (const Port& output : side.ports) {
    const auto written = as_path(arguments.output_dir) / as_path(safe_stem(output.name) + ".npy");
    if (std::error_code ignored;
        std::filesystem::equivalent(as_path(expected.origin), written, ignored)) {
      throw UsageError("the run would write over the expected " + expected.origin +
                       "; give another --output-dir");
    }
  }
}

std::map<std::string, Value> read_expected(const Session& session, const Arguments& arguments) {
  const std::string& from =
      arguments.test_data.empty() ? arguments.expected_from : arguments.test_data;
  std::error_code ignored;
  Side side = Side::outputs_of(session);
  // Or an input would be compared with itself.
  side.takes_unnamed_array =
      !std::filesystem::equivalent(as_path(from), as_path(input_collection(arguments)), ignored);
  if (std::filesystem::equivalent(as_path(from), as_path(arguments.output_dir), ignored)) {
    throw UsageError("--output-dir is the folder of the expected outputs; give another one");
  }
  const auto sources = find_sources(side, arguments.expected, from, most_unpacked(arguments));
  std::map<std::string, Value> expected;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    refuse_overwriting(sources[i], side, arguments);
    const std::string& name = sources[i].port.name;
    if (arguments.outputs.empty() || std::ranges::count(arguments.outputs, name) != 0) {
      expected.emplace(name, read_value(sources[i], side));
    } else if (i < arguments.expected.size()) {
      throw UsageError("--expect names " + in_quotes(name) + ", which --output leaves out");
    }
  }
  if (!sources.empty() && expected.empty()) {
    throw std::runtime_error(from + " has none of the outputs that --output names");
  }
  return expected;
}

std::vector<Result> run_once(const Session& session, const Arguments& arguments) {
  Binding binding(session);
  for (const std::string& name : arguments.outputs) {
    binding.bind_output(name, Memory::cpu());
  }
  if (arguments.outputs.empty()) {
    for (const Port& port : session.outputs()) {
      binding.bind_output(port.name, Memory::cpu());
    }
  }
  bind_given_inputs(binding, session, arguments);
  const std::map<std::string, Value> expected = read_expected(session, arguments);
  binding.run();

  std::vector<Result> results;
  for (const std::string& name : binding.output_names()) {
    auto value = binding.output<Value>(name);
    if (value.kind() == Kind::kOptional && value.as<Optional>().has_value()) {
      value = value.as<Optional>().value<Value>();
    }
    std::optional<Difference> difference;
    if (const auto wanted = expected.find(name); wanted != expected.end()) {
      difference = compare_values(value, wanted->second,
                                  {arguments.relative_tolerance, arguments.absolute_tolerance});
    }
    results.push_back({name, std::move(value), difference});
  }
  return results;
}

OutputFile file_for(const Result& result) {
  if (result.value.kind() == Kind::kTensor) {
    return {result.name, ".npy", [&result](std::ostream& stream) {
              write_npy(stream, result.value.as<Tensor>(), result.name);
            }};
  }
  return {result.name, ".json",
          [&result](std::ostream& stream) { write_json(stream, result.value); }};
}

bool is_compared(const Result& result) { return result.difference.has_value(); }

Json difference_to_json(const Difference& difference) {
  return {{"matches", difference.matches()},
          {"reason", difference.reason},
          {"elements", difference.elements},
          {"differing", difference.differing},
          {"max_error", real_to_json(difference.largest)}};
}

void require_matches(const std::vector<Result>& results) {
  std::vector<std::string> differing;
  for (const Result& result : results) {
    if (result.difference && !result.difference->matches()) {
      differing.push_back(in_quotes(result.name));
    }
  }
  if (!differing.empty()) {
    throw std::runtime_error("not as expected: " + joined(differing));
  }
}

void report(const std::string& device, const std::vector<Result>& results,
            const std::vector<std::filesystem::path>& paths, bool as_json) {
  Json list = Json::array();
  Table rows;
  const bool compares = std::ranges::any_of(results, is_compared);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& [name, value, difference] = results[i];
    std::string description(name_of(value.kind()));
    Json entry = {{"name", name}, {"kind", description}, {"type", nullptr}, {"shape", nullptr}};
    if (value.kind() == Kind::kTensor) {
      const auto tensor = value.as<Tensor>();
      entry["type"] = name_of(tensor.type());
      entry["shape"] = tensor.shape();
      description = describe(tensor.type(), tensor.shape());
    }
    entry["file"] = as_text(paths[i]);
    rows.push_back({name, description, as_text(paths[i])});
    if (compares) {
      entry["comparison"] = difference ? difference_to_json(*difference) : Json();
      rows.back().push_back(difference ? difference->summary() : "not compared");
    }
    list.push_back(entry);
  }
  if (as_json) {
    print_json({{"device", device}, {"outputs", list}});
  } else {
    print_table(rows);
  }
}

}  // namespace

void run(const Arguments& arguments) {
  if (arguments.output_dir.empty()) {
    throw UsageError("--output-dir is empty; use . for the current folder");
  }
  const Session session = open_model(arguments);
  const std::vector<Result> results = run_once(session, arguments);
  std::vector<OutputFile> files;
  files.reserve(results.size());
  for (const Result& result : results) {
    files.push_back(file_for(result));
  }
  const auto paths = write_files(as_path(arguments.output_dir), files);
  report(session.describe().device, results, paths, arguments.json);
  require_matches(results);
}

}  // namespace ortbind::cli
