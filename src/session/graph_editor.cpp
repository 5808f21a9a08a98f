#include "session/graph_editor.hpp"

namespace ortbind::core {
namespace {

/// For a model that has none of ONNX's own operators, such as a converted decision tree.
constexpr int kDefaultOpset = 17;

std::vector<const char*> c_strings(std::initializer_list<std::string> names) {
  std::vector<const char*> pointers;
  for (const std::string& name : names) {
    pointers.push_back(name.c_str());
  }
  return pointers;
}

/// For a call that takes over some objects, and sets the pointer to each one it took to null.
template <typename Object, typename Call>
void hand_over(std::vector<Owned<Object>> objects, const Call& call) {
  std::vector<Object*> pointers;
  pointers.reserve(objects.size());
  for (Owned<Object>& object : objects) {
    pointers.push_back(object.release());
  }
  OrtStatus* status = call(pointers.data(), pointers.size());
  for (size_t i = 0; i < objects.size(); ++i) {
    objects[i].reset(pointers[i]);
  }
  check(status);
}

/// The API only describes tensors. But it keeps the type of a value that the model already has, so
/// any description will do for an output of another kind.
Owned<OrtValueInfo> value_info(const Port& port) {
  const OrtApi& api = ort();
  const auto tensor = create<OrtTensorTypeAndShapeInfo>(api.CreateTensorTypeAndShapeInfo);
  const bool has_element = port.type.element != ElementType::kUndefined;
  check(api.SetTensorElementType(tensor.get(),
                                 to_ort(has_element ? port.type.element : ElementType::kFloat32)));
  if (port.shape) {
    check(api.SetDimensions(tensor.get(), port.shape->data(), port.shape->size()));
    // ORT would give every free dimension the first one's name, and then take them to be equal.
    std::vector<const char*> no_names(port.shape->size(), "");
    check(api.SetSymbolicDimensions(tensor.get(), no_names.data(), no_names.size()));
  }
  const auto type = create<OrtTypeInfo>(model_editor().CreateTensorTypeInfo, tensor.get());
  return create<OrtValueInfo>(model_editor().CreateValueInfo, port.name.c_str(), type.get());
}

}  // namespace

const OrtModelEditorApi& model_editor() {
  const OrtModelEditorApi* api = ort().GetModelEditorApi();
  if (api == nullptr) {
    fail(Code::kUnsupported, "reductions need the Model Editor API, which minimal builds of ONNX ",
         "Runtime lack");
  }
  return *api;
}

GraphEditor::GraphEditor(OrtSession& session)
    : session_(session), graph_(create<OrtGraph>(model_editor().CreateGraph)) {
  if (!succeeded(model_editor().SessionGetOpsetForDomain(&session, "", &opset_))) {
    opset_ = kDefaultOpset;
  }
}

std::string GraphEditor::new_name() { return text("ortbind/reduction/", names_++); }

void GraphEditor::add_node(const char* op_type, std::initializer_list<std::string> inputs,
                           std::initializer_list<std::string> outputs,
                           std::vector<Owned<OrtOpAttr>> attributes) {
  const std::string name = new_name();
  const auto from = c_strings(inputs);
  const auto to = c_strings(outputs);
  OrtNode* made = nullptr;
  hand_over(std::move(attributes), [&](OrtOpAttr** pointers, size_t count) {
    return model_editor().CreateNode(op_type, "", name.c_str(), from.data(), from.size(), to.data(),
                                     to.size(), pointers, count, &made);
  });
  Owned<OrtNode> node(made);
  check(model_editor().AddNodeToGraph(graph_.get(), node.get()));
  std::ignore = node.release();
}

void GraphEditor::add_named(const char* op_type, std::initializer_list<std::string> inputs,
                            std::initializer_list<std::string> outputs,
                            const std::vector<Attribute>& attributes) {
  std::vector<Owned<OrtOpAttr>> native;
  native.reserve(attributes.size());
  for (const Attribute& each : attributes) {
    native.push_back(create<OrtOpAttr>(ort().CreateOpAttr, each.name, each.values.data(),
                                       static_cast<int>(each.values.size()),
                                       each.is_list ? ORT_OP_ATTR_INTS : ORT_OP_ATTR_INT));
  }
  add_node(op_type, inputs, outputs, std::move(native));
}

std::string GraphEditor::add(const char* op_type, std::initializer_list<std::string> inputs,
                             const std::vector<Attribute>& attributes) {
  std::string result = new_name();
  add_named(op_type, inputs, {result}, attributes);
  return result;
}

// Not AddInitializerToGraph, since versions of ORT differ on who then owns the tensor. ORT turns a
// Constant into an initializer before it checks the node, so these attributes work at any opset.
std::string GraphEditor::constant(const char* key, const void* data, size_t count,
                                  OrtOpAttrType type) {
  std::string result = new_name();
  std::vector<Owned<OrtOpAttr>> value;
  value.push_back(create<OrtOpAttr>(ort().CreateOpAttr, key, data, static_cast<int>(count), type));
  add_node("Constant", {}, {result}, std::move(value));
  return result;
}

std::string GraphEditor::scalar(int64_t value) {
  return constant("value_int", &value, 1, ORT_OP_ATTR_INT);
}

std::string GraphEditor::list(const Integers& values) {
  return constant("value_ints", values.data(), values.size(), ORT_OP_ATTR_INTS);
}

std::string GraphEditor::real(float value) {
  return constant("value_float", &value, 1, ORT_OP_ATTR_FLOAT);
}

void GraphEditor::apply(const std::vector<Port>& outputs) {
  const OrtModelEditorApi& api = model_editor();
  std::vector<Owned<OrtValueInfo>> infos;
  infos.reserve(outputs.size());
  for (const Port& port : outputs) {
    infos.push_back(value_info(port));
  }
  hand_over(std::move(infos), [&](OrtValueInfo** pointers, size_t count) {
    return api.SetGraphOutputs(graph_.get(), pointers, count);
  });
  const char* const domain = "";
  const auto model = create<OrtModel>(api.CreateModel, &domain, &opset_, size_t{1});
  check(api.AddGraphToModel(model.get(), graph_.get()));
  std::ignore = graph_.release();
  check(api.ApplyModelToModelEditorSession(&session_, model.get()), Code::kUnsupported,
        "the reductions could not be added to the model");
}

}  // namespace ortbind::core
