#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "commands.hpp"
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
  Value value;  ///< An optional that has content is replaced by it.
};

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
  const std::vector<Input> inputs = read_inputs(session, arguments.inputs);
  for (const Input& input : inputs) {
    binding.bind_input(input.port.name, input.tensor);
  }
  bind_absent_optionals(binding, session, inputs);
  for (const Port& port : session.inputs()) {
    if (port.kind == Kind::kTensor && !is_given(inputs, port)) {
      throw std::runtime_error("input " + in_quotes(port.name) + " (" + port.description +
                               ") is missing; add --input " + port.name + "=FILE.npy");
    }
  }
  binding.run();

  std::vector<Result> results;
  for (const std::string& name : binding.output_names()) {
    auto value = binding.output<Value>(name);
    if (value.kind() == Kind::kOptional && value.as<Optional>().has_value()) {
      value = value.as<Optional>().value<Value>();
    }
    results.push_back({name, std::move(value)});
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

void report(const std::string& device, const std::vector<Result>& results,
            const std::vector<std::filesystem::path>& paths, bool as_json) {
  Json list = Json::array();
  Table rows;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& [name, value] = results[i];
    std::string description(name_of(value.kind()));
    Json entry = {{"name", name}, {"kind", description}, {"type", nullptr}, {"shape", nullptr}};
    if (value.kind() == Kind::kTensor) {
      const auto tensor = value.as<Tensor>();
      entry["type"] = name_of(tensor.type());
      entry["shape"] = tensor.shape();
      description = describe(tensor.type(), tensor.shape());
    }
    entry["file"] = as_text(paths[i]);
    list.push_back(entry);
    rows.push_back({name, description, as_text(paths[i])});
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
}

}  // namespace ortbind::cli
