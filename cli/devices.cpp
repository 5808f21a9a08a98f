#include <string>
#include <vector>

#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"
#include "model.hpp"
#include "text.hpp"

namespace ortbind::cli {
namespace {

using Devices = std::vector<device::Description>;

Json to_json(const runtime::Description& library, const Devices& found) {
  Json list = Json::array();
  for (const auto& each : found) {
    list.push_back({{"name", each.name},
                    {"provider", each.provider},
                    {"available", each.available},
                    {"detail", each.detail}});
  }
  return {{"ortbind_version", core_version()},
          {"onnxruntime",
           {{"version", library.version},
            {"path", as_text(library.path)},
            {"providers", library.providers}}},
          {"devices", list}};
}

void print_devices(const char* title, const Devices& found, bool available) {
  Table rows;
  for (const auto& each : found) {
    if (each.available == available) {
      rows.push_back({each.name, each.provider, each.detail});
    }
  }
  if (!rows.empty()) {
    print_line();
    print_line(title);
    print_table(rows, "  ");
  }
}

}  // namespace

void devices(const Arguments& arguments) {
  load_runtime(arguments);
  const runtime::Description library = runtime::describe();
  const Devices found = device::list();
  if (arguments.json) {
    print_json(to_json(library, found));
    return;
  }
  print_table({{"ortbind", std::string(core_version())},
               {"ONNX Runtime", library.version},
               {"Library", as_text(library.path)},
               {"Providers", joined(library.providers)}});
  print_devices("Available", found, true);
  print_devices("Not available", found, false);
}

}  // namespace ortbind::cli
