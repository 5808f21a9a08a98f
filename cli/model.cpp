#include "model.hpp"

#include <cstdint>
#include <utility>
#include <vector>

#include "console.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

std::pair<std::string, std::string> split(const std::string& pair) {
  const std::size_t sign = pair.find('=', 1);
  return {pair.substr(0, sign), pair.substr(sign + 1)};
}

}  // namespace

Options as_options(const std::vector<std::string>& pairs) {
  Options options;
  for (const std::string& pair : pairs) {
    const auto [key, value] = split(pair);
    options.add(key, value);
  }
  return options;
}

void load_runtime(const Arguments& arguments) {
  Options options;
  if (!arguments.onnxruntime.empty()) {
    options.add("library", arguments.onnxruntime);
  }
  runtime::load(options);
  for (const std::string& plugin : arguments.plugins) {
    const auto [name, library] = split(plugin);
    device::register_plugin(name, as_path(library));
  }
}

Session open_model(const Arguments& arguments) {
  Options options = {{"device", arguments.device}};
  for (const std::string& option : arguments.options) {
    const auto [key, value] = split(option);
    if (key == "device") {
      throw UsageError("choose the device with --device, not with --option");
    }
    options.add(key, value);
  }
  load_runtime(arguments);
  Session session = Session::open(as_path(arguments.model), options);
  if (const auto about = session.describe(); !about.device_reason.empty()) {
    print_note("running on " + about.device + ": " + about.device_reason);
  }
  return session;
}

std::string describe(ElementType type, const Shape& shape) {
  std::vector<std::string> sizes;
  for (const std::int64_t size : shape) {
    sizes.push_back(std::to_string(size));
  }
  return std::string(name_of(type)) + "[" + joined(sizes) + "]";
}

}  // namespace ortbind::cli
