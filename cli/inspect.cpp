#include <cstdint>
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

Json to_json(const Session& session) {
  const Session::Description about = session.describe();
  Json state = Json::array();
  for (const StatePair& pair : session.state_pairs()) {
    state.push_back({{"output", pair.output}, {"input", pair.input}});
  }
  return {{"device", about.device},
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
  print_section("Metadata", metadata_rows(about));
}

}  // namespace ortbind::cli
