#include "sources.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "commands.hpp"
#include "console.hpp"
#include "literal.hpp"
#include "output_folder.hpp"
#include "pb/value.hpp"
#include "text.hpp"
#include "value_files.hpp"

namespace ortbind::cli {
namespace {

using Path = std::filesystem::path;

std::string port_names(const Side& side) {
  std::vector<std::string> names;
  names.reserve(side.ports.size());
  for (const Port& port : side.ports) {
    names.push_back(port.name);
  }
  return "its " + side.noun() + "s are: " + (names.empty() ? "none" : joined(names));
}

const Port* port_with_name(const std::vector<Port>& ports, const std::string& name) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  return found == ports.end() ? nullptr : &*found;
}

/// The port whose file `run` would name so, unless two would compete for that name.
const Port* port_with_stem(const std::vector<Port>& ports, const std::string& stem) {
  if (const Port* port = port_with_name(ports, stem)) {
    return port;
  }
  const auto fits = [&](const Port& port) { return safe_stem(port.name) == stem; };
  return std::ranges::count_if(ports, fits) == 1 ? &*std::ranges::find_if(ports, fits) : nullptr;
}

/// Both a name and a path may hold "=", so the longest name that fits wins.
const Port& port_named_in(const std::string& pair, const Side& side) {
  const Port* best = nullptr;
  for (const Port& port : side.ports) {
    const bool longer = best == nullptr || port.name.size() > best->name.size();
    if (longer && pair.starts_with(port.name + '=')) {
      best = &port;
    }
  }
  if (best == nullptr) {
    throw std::runtime_error("the model has no " + side.noun() + " " +
                             in_quotes(pair.substr(0, pair.find('='))) + "; " + port_names(side));
  }
  return *best;
}

bool has_source(const std::vector<Source>& sources, const Port& port) {
  return std::ranges::any_of(sources,
                             [&](const Source& each) { return each.port.name == port.name; });
}

StoredValue read_literal(const std::string& text, const Port& port) {
  npy::Array array = parse_literal(text, port.type);
  if (array.shape.empty() && port.shape && *port.shape == Shape(port.shape->size(), 1)) {
    array.shape = *port.shape;
  }
  return {.array = std::move(array)};
}

Source source_in_pair(const std::string& pair, const Side& side, std::uint64_t most_unpacked) {
  const Port& port = port_named_in(pair, side);
  const std::string text = pair.substr(port.name.size() + 1);
  std::error_code ignored;
  const auto status = std::filesystem::status(as_path(text), ignored);
  if (is_literal(text) && (!exists(status) || is_directory(status))) {
    return {port, text, true, [=] { return read_literal(text, port); }};
  }
  return {port, text, false, [=] { return read_value_file(as_path(text), port, most_unpacked); }};
}

/// A mistyped input is found missing later. A mistyped output would silently not be compared.
void report_stray(const Side& side, const std::string& what) {
  const std::string message = what + " is no " + side.noun() + " of the model";
  if (!side.is_input) {
    throw std::runtime_error(message + "; " + port_names(side));
  }
  print_note(message + ", and is left out");
}

std::vector<Source> sources_in_archive(const Path& file, const Side& side,
                                       std::uint64_t most_unpacked) {
  const auto archive = open_archive(file, most_unpacked);
  const std::vector<std::string> names = archive->names();
  std::vector<Source> sources;
  for (const std::string& name : names) {
    const Port* port = port_with_name(side.ports, name);
    // numpy's name for an array that was saved without one.
    if (side.takes_unnamed_array && names.size() == 1 && side.ports.size() == 1 &&
        name == "arr_0") {
      port = side.ports.data();
    }
    if (port != nullptr) {
      sources.push_back({*port, in_quotes(name) + " of " + as_text(file), false,
                         [=] { return StoredValue{.array = archive->read(name)}; }});
    } else if (port_with_name(side.others, name) == nullptr) {
      report_stray(side, "the array " + in_quotes(name));
    }
  }
  return sources;
}

/// ONNX's own runner goes by the number of a file, and ONNX Runtime's by the name in it.
Source numbered_source(const Path& file, std::size_t number, const Side& side) {
  const std::string label = as_text(file.filename());
  if (number >= side.ports.size()) {
    throw std::runtime_error("the model has no " + side.noun() + " for " + label + "; " +
                             port_names(side));
  }
  const Port* port = &side.ports[number];
  std::shared_ptr<const std::string> bytes;
  std::string name;
  try {
    bytes = std::make_shared<const std::string>(read_message_file(file));
    name = pb::name_in(*bytes, port->kind);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(label + ": " + error.what());
  }
  if (const Port* named = port_with_name(side.ports, name)) {
    port = named;
  } else if (!name.empty()) {
    print_note(label + " is named " + in_quotes(name) + ", and by its number is taken for " +
               side.noun() + " " + in_quotes(port->name));
  }
  return {*port, as_text(file), false,
          [bytes, kind = port->kind] { return pb::parse(*bytes, kind); }};
}

/// The N of input_N.pb or output_N.pb.
std::optional<std::size_t> number_of_file(const Path& file, const Side& side) {
  const std::string stem = as_text(file.stem());
  const std::string prefix = side.noun() + '_';
  const std::string digits = stem.substr(std::min(prefix.size(), stem.size()));
  if (file.extension() != ".pb" || !stem.starts_with(prefix) || digits.empty() ||
      digits.size() > 9 || digits.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  return std::stoul(digits);
}

/// Reports a file that looks as if it were meant for a port, and is not read.
void check_unread(const Path& file, const Side& side, const std::vector<Source>& sources) {
  const std::string name = as_text(file.filename());
  const Port* port = port_with_stem(side.ports, as_text(file.stem()));
  if (file.extension() == ".pb" && !number_of_file(file, {!side.is_input, {}, {}})) {
    report_stray(side, name + ", which is not named " + side.noun() + "_N.pb,");
  } else if (port != nullptr && file.extension() == ".json" && !side.is_input) {
    throw std::runtime_error(name + " cannot be compared; give that output as a .pb file");
  } else if (port != nullptr && !has_source(sources, *port) && !is_directory(file)) {
    const std::string message = name + " is not read from a folder; save it as " +
                                as_text(file.stem()) + ".npy or " + side.noun() + "_N.pb";
    if (!side.is_input) {
      throw std::runtime_error(message);
    }
    print_note(message);
  }
}

std::vector<Source> sources_in_folder(const Path& folder, const Side& side) {
  std::vector<Path> files(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(files);
  std::vector<Source> sources;
  std::vector<Path> unread;
  for (const Path& file : files) {
    const std::string stem = as_text(file.stem());
    if (const std::optional<std::size_t> number = number_of_file(file, side)) {
      sources.push_back(numbered_source(file, *number, side));
    } else if (stem.starts_with('.')) {
      continue;
    } else if (file.extension() != ".npy") {
      unread.push_back(file);
    } else if (const Port* found = port_with_stem(side.ports, stem)) {
      sources.push_back({*found, as_text(file), false,
                         [file, port = *found] { return read_value_file(file, port, 0); }});
    } else if (port_with_stem(side.others, stem) == nullptr) {
      report_stray(side, "the array " + as_text(file.filename()));
    }
  }
  for (const Path& file : unread) {
    check_unread(file, side, sources);
  }
  if (sources.empty() && std::filesystem::is_directory(folder / "test_data_set_0")) {
    throw std::runtime_error("give one of the test_data_set folders in it");
  }
  return sources;
}

std::vector<Source> sources_in_collection(const std::string& collection, const Side& side,
                                          std::uint64_t most_unpacked) {
  try {
    const Path path = as_path(collection);
    std::error_code ignored;
    std::vector<Source> all;
    for (Source& source : std::filesystem::is_directory(path, ignored)
                              ? sources_in_folder(path, side)
                              : sources_in_archive(path, side, most_unpacked)) {
      if (has_source(all, source.port)) {
        throw std::runtime_error("it has two files for " + in_quotes(source.port.name));
      }
      all.push_back(std::move(source));
    }
    if (all.empty() && !side.is_input) {
      throw std::runtime_error("it has no output of the model; " + port_names(side));
    }
    return all;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot take " + side.noun() + "s from " + collection + ": " +
                             error.what());
  }
}

std::vector<Port> inputs_and_initializers(const Session& session) {
  std::vector<Port> ports = session.inputs();
  std::ranges::move(session.initializers(), std::back_inserter(ports));
  return ports;
}

}  // namespace

Side Side::inputs_of(const Session& session) {
  return {true, inputs_and_initializers(session), session.outputs()};
}

Side Side::outputs_of(const Session& session) {
  return {false, session.outputs(), inputs_and_initializers(session)};
}

std::vector<Source> find_sources(const Side& side, const std::vector<std::string>& pairs,
                                 const std::string& collection, std::uint64_t most_unpacked) {
  std::vector<Source> sources;
  for (const std::string& pair : pairs) {
    Source source = source_in_pair(pair, side, most_unpacked);
    if (has_source(sources, source.port)) {
      throw UsageError(side.noun() + " " + in_quotes(source.port.name) + " is given twice");
    }
    sources.push_back(std::move(source));
  }
  if (!collection.empty()) {
    for (Source& source : sources_in_collection(collection, side, most_unpacked)) {
      if (!has_source(sources, source.port)) {
        sources.push_back(std::move(source));
      }
    }
  }
  return sources;
}

}  // namespace ortbind::cli
