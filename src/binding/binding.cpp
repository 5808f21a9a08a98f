#include "binding/binding.hpp"

#include "tensor/access.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

bool is_strict(const Options& options) {
  options.allow_only("binding", {"strict", "lora_adapter", "run."});
  return options.boolean("strict").value_or(false);
}

}  // namespace

Binding::Binding(SessionPtr session, Options options, bool one_shot)
    : session_(std::move(session)),
      options_(std::move(options)),
      strict_(is_strict(options_)),
      ports_(*session_, gate_, strict_),
      state_(*session_),
      run_options_(*session_, options_),
      executor_(session_, run_options_, {.strict = strict_, .one_shot = one_shot}),
      control_(*session_, gate_, run_options_, *this) {}

Binding::~Binding() { control_.finish(); }

OrtIoBinding* Binding::native() {
  const Call call(*this);
  return executor_.native_binding();
}

int64_t Binding::count(Counter counter) {
  const Call call(*this);
  return tally_.get(counter);
}

const Port& Binding::bindable(Role role, std::string_view name) const {
  const Port& port = role == Role::kOutput ? session_->output(name) : session_->input(name);
  if (state_.owns(port)) {
    fail(Code::kInvalidState, port.title(), " is state, which the binding keeps for itself; ",
         "it can be read without being bound");
  }
  return port;
}

State::CheckFree Binding::check_free() const {
  return [this](const Port& port) {
    if (ports_.at(port).is_bound()) {
      fail(Code::kInvalidState, port.title(),
           " is bound, so it cannot become state; unbind it first");
    }
  };
}

void Binding::bind_input(std::string_view name, ValuePtr value) {
  const Call call(*this);
  const Port& port = bindable(Role::kInput, name);
  repeatable_ = repeatable_ && ports_.at(port).value == value;
  ports_.bind_input(port, std::move(value));
}

void Binding::bind_output(std::string_view name, TensorPtr tensor) {
  const Call call(*this);
  const Port& port = bindable(Role::kOutput, name);
  repeatable_ = repeatable_ && ports_.at(port).value == tensor;
  ports_.bind_output(port, std::move(tensor));
}

void Binding::bind_output(std::string_view name, Memory& memory) {
  const Call call(*this);
  repeatable_ = false;
  ports_.bind_output(bindable(Role::kOutput, name), memory);
}

void Binding::unbind_input(std::string_view name) {
  const Call call(*this);
  repeatable_ = false;
  ports_.unbind_input(bindable(Role::kInput, name));
}

void Binding::clear_inputs() {
  const Call call(*this);
  repeatable_ = false;
  ports_.clear_inputs();
}

void Binding::clear_outputs() {
  const Call call(*this);
  repeatable_ = false;
  executor_.forget_tensors();
  ports_.clear_outputs();
}

std::vector<std::string> Binding::output_names() {
  const Call call(*this);
  std::vector<std::string> names;
  for (const Port* port : ports_.bound_outputs()) {
    names.push_back(port->name);
  }
  return names;
}

ValuePtr Binding::input(std::string_view name) {
  const Call call(*this);
  const Port& port = session_->input(name);
  if (state_.owns(port)) {
    return state_.read(port, copy_context());
  }
  if (!ports_.at(port).value) {
    fail(Code::kInvalidState, port.title(), " is not bound");
  }
  return ports_.at(port).value;
}

ValuePtr Binding::output(std::string_view name) {
  const Call call(*this);
  const Port& port = session_->output(name);
  const BoundPorts::BoundPort& bound = ports_.at(port);
  if (bound.result) {
    return bound.result;
  }
  if (bound.written) {
    return bound.value;
  }
  const bool is_state = state_.owns(port);
  if (is_state && state_is_result_) {
    return state_.read(port, copy_context());
  }
  const bool fetched = is_state || bound.is_bound() || ports_.bound_outputs().empty();
  fail(Code::kInvalidState, port.title(), " has no result: ",
       fetched ? "there has been no run for it, or the last one failed"
               : "it is not bound, and only bound outputs are fetched");
}

void Binding::set_timeout(std::chrono::microseconds timeout) {
  const Call call(*this);
  control_.set_timeout(timeout);
}

void Binding::set_graph_capture(bool enabled) {
  const Call call(*this);
  graph_capture_ = enabled;
}

void Binding::declare_state(Declaration declaration) {
  const Call call(*this);
  if (const TensorPtr given = declaration.initial) {
    const Port& input = session_->input(declaration.input);
    input.check_tensor(given->type(), given->shape());
    const Access access(given.get(), nullptr);
    declaration.initial = clone(*given, *input.place, copy_context());
  }
  static std::atomic<uint64_t> declarations{0};
  declaration.serial = ++declarations;
  state_.declare(std::move(declaration), check_free(), copy_context());
  repeatable_ = false;
  state_is_result_ = false;
  ports_.drop_results();
}

int64_t Binding::state_length() {
  const Call call(*this);
  return state_.length();
}

void Binding::edit_state(const std::function<void(State&, const CopyContext&)>& edit) {
  const Call call(*this);
  edit(state_, copy_context());
}

void Binding::reorder_state(std::span<const int64_t> rows) {
  const Call call(*this);
  state_.reorder(rows, ports_.last_stamp(), copy_context());
}

void Binding::fork_state_from(Binding& source) {
  if (&source == this) {
    fail(Code::kInvalidArgument, "the source and the target of a fork are the same binding");
  }
  const Call reading(source);
  const Call call(*this);
  const bool is_new = state_.empty();
  state_.fork_from(source.state_, ports_.last_stamp(), check_free(), copy_context());
  repeatable_ = false;
  state_is_result_ = source.state_is_result_;
  if (is_new) {
    ports_.drop_results();
  }
}

BindingTemplate Binding::make_template() {
  const Call call(*this);
  BindingTemplate made = {session_, options_, control_.timeout(), graph_capture_,
                          state_.declarations()};
  for (const Port& port : session_->inputs()) {
    made.add(port, ports_.at(port).value, nullptr);
  }
  for (const Port* port : ports_.bound_outputs()) {
    made.add(*port, ports_.at(*port).value, ports_.at(*port).memory);
  }
  return made;
}

void Binding::clear_for(const BindingTemplate& original) noexcept {
  control_.finish();
  discard_results();
  executor_.forget_tensors();
  ports_.clear_inputs();
  ports_.clear_outputs();
  if (!original.declares(state_)) {
    state_ = State(*session_);
  }
}

void Binding::reset_to(const BindingTemplate& original, std::vector<TensorPtr>& own) {
  if (state_.empty()) {
    for (const Declaration& declaration : original.declarations) {
      state_.declare(declaration, check_free(), {});
    }
  } else {
    state_.reset({});
    state_.scrub();
  }
  own.resize(original.entries.size());
  for (size_t i = 0; i < own.size(); ++i) {
    const BindingTemplate::Entry& entry = original.entries[i];
    if (entry.memory != nullptr) {
      ports_.bind_output(*entry.port, *entry.memory);
    } else if (entry.port->role == Role::kOutput) {
      ports_.bind_output(*entry.port, as_tensor(entry.value_for(own[i])));
    } else {
      ports_.bind_input(*entry.port, entry.value_for(own[i]));
    }
  }
  control_.set_timeout(original.timeout);
  graph_capture_ = original.graph_capture;
  tally_ = {};
}

}  // namespace ortbind::core
