#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"
#include "model.hpp"

namespace ortbind::cli {
namespace {

/// A free dimension is its name, or null if it has none. An unknown rank is null.
Json shape_of(const Port& port) {
  if (!port.shape) {
    return nullptr;
  }
  Json shape = Json::array();
  for (std::size_t axis = 0; axis < port.shape->size(); ++axis) {
    const std::int64_t size = (*port.shape)[axis];
    const std::string& name = port.dimension_names.at(axis);
    if (size >= 0) {
      shape.push_back(size);
    } else {
      shape.push_back(name.empty() ? Json() : Json(name));
    }
  }
  return shape;
}

Json to_json(const std::vector<Port>& ports) {
  Json list = Json::array();
  for (const Port& port : ports) {
    const bool typed = port.type != ElementType::kUndefined;
    list.push_back({{"name", port.name},
                    {"kind", name_of(port.kind)},
                    {"type", typed ? Json(name_of(port.type)) : Json()},
                    {"shape", shape_of(port)},
                    {"description", port.description},
                    {"memory", port.memory}});
  }
  return list;
}

using Layout = std::map<std::string, std::string>;

struct LaidOutPort {
  std::string name;
  bool is_output = false;
  Layout layout;
};

/// Empty for a model without a KV cache.
std::vector<LaidOutPort> layout_of(const Session& session) {
  std::vector<LaidOutPort> all;
  const auto add = [&all](const std::vector<Port>& ports, const std::vector<Layout>& layouts,
                          bool is_output) {
    for (std::size_t i = 0; i < ports.size(); ++i) {
      all.push_back({ports[i].name, is_output, layouts.at(i)});
    }
  };
  if (!session.state_pairs().empty()) {
    add(session.inputs(), session.input_layouts(), false);
    add(session.outputs(), session.output_layouts(), true);
  }
  return all;
}

/// For one row. Nothing if there is no attention cache, or if a size is unknown.
std::optional<std::int64_t> bytes_per_token(const std::vector<LaidOutPort>& ports) {
  std::optional<std::int64_t> total;
  for (const auto& [name, is_output, layout] : ports) {
    if (!is_output && layout.at("role") == "attention_cache") {
      if (!layout.contains("bytes_per_token")) {
        return std::nullopt;
      }
      total = total.value_or(0) + std::stoll(layout.at("bytes_per_token"));
    }
  }
  return total;
}

Json to_json(const std::vector<LaidOutPort>& ports) {
  Json list = Json::array();
  for (const auto& [name, is_output, layout] : ports) {
    const auto axis = [&layout](const char* key) {
      return layout.contains(key) ? Json(std::stoll(layout.at(key))) : Json();
    };
    const auto source = [&layout](const char* key) {
      return layout.contains(key) && !layout.at(key).empty() ? Json(layout.at(key)) : Json();
    };
    list.push_back({{"name", name},
                    {"is_output", is_output},
                    {"role", layout.at("role")},
                    {"role_source", source("role_source")},
                    {"batch_axis", axis("batch_axis")},
                    {"batch_axis_source", source("batch_axis_source")},
                    {"token_axis", axis("token_axis")},
                    {"token_axis_source", source("token_axis_source")}});
  }
  return list;
}

Json to_json(const Session& session) {
  const Session::Description about = session.describe();
  Json state = Json::array();
  for (const StatePair& pair : session.state_pairs()) {
    state.push_back({{"output", pair.output}, {"input", pair.input}});
  }
  Json report = {{"device", about.device},
                 {"inputs", to_json(session.inputs())},
                 {"initializers", to_json(session.initializers())},
                 {"outputs", to_json(session.outputs())},
                 {"state", state},
                 {"metadata",
                  {{"producer", about.producer},
                   {"domain", about.domain},
                   {"version", about.version},
                   {"description", about.description},
                   {"graph_name", about.graph_name},
                   {"graph_description", about.graph_description},
                   {"custom", about.metadata}}}};
  if (const std::vector<LaidOutPort> layout = layout_of(session); !layout.empty()) {
    const auto bytes = bytes_per_token(layout);
    report["layout"] = to_json(layout);
    report["cache_bytes_per_token"] = bytes ? Json(*bytes) : Json();
  }
  return report;
}

void print_section(const char* title, const Table& rows) {
  if (!rows.empty()) {
    print_line();
    print_line(title);
    print_table(rows, "  ");
  }
}

Table port_rows(const std::vector<Port>& ports) {
  Table rows;
  for (const Port& port : ports) {
    rows.push_back({port.name, port.description, "in " + port.memory});
  }
  return rows;
}

Table state_rows(const std::vector<StatePair>& pairs) {
  Table rows;
  for (const StatePair& pair : pairs) {
    rows.push_back({pair.output, "->", pair.input});
  }
  return rows;
}

Table layout_rows(const std::vector<LaidOutPort>& ports) {
  Table rows;
  for (const LaidOutPort& port : ports) {
    const auto fact = [&port](const std::string& key, const char* label) -> std::string {
      if (!port.layout.contains(key)) {
        return "";
      }
      const std::string& source = port.layout.at(key + "_source");
      return label + port.layout.at(key) + (source.empty() ? "" : " (" + source + ")");
    };
    rows.push_back({port.name, fact("role", ""), fact("batch_axis", "batch on "),
                    fact("token_axis", "tokens on ")});
  }
  return rows;
}

Table metadata_rows(const Session::Description& about) {
  // ORT reports a version that was never set as the largest number.
  const bool versioned = about.version != 0 && about.version != INT64_MAX;
  Table rows = {{"producer", about.producer},
                {"domain", about.domain},
                {"version", versioned ? std::to_string(about.version) : ""},
                {"description", about.description},
                {"graph name", about.graph_name},
                {"graph description", about.graph_description}};
  std::erase_if(rows, [](const auto& row) { return row.back().empty(); });
  for (const auto& [key, value] : about.metadata) {
    rows.push_back({key, value});
  }
  return rows;
}

}  // namespace

void inspect(const Arguments& arguments) {
  const Session session = open_model(arguments);
  if (arguments.json) {
    print_json(to_json(session));
    return;
  }
  const Session::Description about = session.describe();
  print_line(arguments.model + " on " + about.device);
  print_section("Inputs", port_rows(session.inputs()));
  print_section("Inputs with a default", port_rows(session.initializers()));
  print_section("Outputs", port_rows(session.outputs()));
  print_section("State", state_rows(session.state_pairs()));
  const std::vector<LaidOutPort> layout = layout_of(session);
  print_section("Layout", layout_rows(layout));
  if (const auto bytes = bytes_per_token(layout)) {
    print_line();
    print_line("The cache takes " + std::to_string(*bytes) + " bytes a token in each row.");
  }
  print_section("Metadata", metadata_rows(about));
}

}  // namespace ortbind::cli
