// Adds nodes to a model that is loaded but not yet initialised, with ORT's Model Editor API.
#pragma once

#include <initializer_list>

#include "runtime/owned.hpp"
#include "session/port.hpp"

namespace ortbind::core {

/// Refuses a build of ORT that has no such API.
const OrtModelEditorApi& model_editor();

class GraphEditor {
 public:
  using Integers = std::vector<int64_t>;

  struct Attribute {
    const char* name = nullptr;
    Integers values;
    bool is_list = false;
  };

  /// `session` is from CreateModelEditorSession.
  explicit GraphEditor(OrtSession& session);

  /// The model's version of ONNX's own operators, which the new nodes must keep to.
  [[nodiscard]] int opset() const { return opset_; }

  /// These return the name of the new value.
  std::string add(const char* op_type, std::initializer_list<std::string> inputs,
                  const std::vector<Attribute>& attributes = {});
  std::string scalar(int64_t value);
  std::string list(const Integers& values);
  std::string real(float value);

  /// A node whose outputs have these names.
  void add_named(const char* op_type, std::initializer_list<std::string> inputs,
                 std::initializer_list<std::string> outputs,
                 const std::vector<Attribute>& attributes = {});

  /// Adds the nodes to the session, and makes `outputs` the model's only outputs.
  void apply(const std::vector<Port>& outputs);

 private:
  std::string new_name();
  std::string constant(const char* key, const void* data, size_t count, OrtOpAttrType type);
  void add_node(const char* op_type, std::initializer_list<std::string> inputs,
                std::initializer_list<std::string> outputs,
                std::vector<Owned<OrtOpAttr>> attributes);

  OrtSession& session_;
  Owned<OrtGraph> graph_;
  int opset_ = 0;
  int64_t names_ = 0;
};

}  // namespace ortbind::core
