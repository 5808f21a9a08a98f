// ortbind from C++. Beside the floor and the Java sides, it shows what the core costs by itself.
#include <string>
#include <utility>
#include <vector>

#include "ortbind/ortbind.hpp"
#include "side.hpp"

namespace bench {
namespace {

using ortbind::Binding;
using ortbind::Memory;
using ortbind::Session;
using ortbind::Tensor;

Session open_session(const Settings& settings) {
  return Session::open(settings.text("model"), {{"intra_op_threads", 1}});
}

class Bound : public Side {
 public:
  explicit Bound(const Settings& settings) : binding_(open_session(settings)) {
    const Shape in = settings.shape("input_shape");
    const Shape out = settings.shape("output_shape");
    std::size_t index = 0;
    for (const std::string& name : settings.list("inputs")) {
      binding_.bind_input(name, Tensor::of(floats(element_count(in), index++), in));
    }
    for (const std::string& name : settings.list("outputs")) {
      binding_.bind_output(name, Tensor::of(std::vector<float>(element_count(out)), out));
    }
  }

  void step() override { binding_.run(); }

  std::vector<float> result() override {
    std::vector<float> all;
    for (const std::string& name : binding_.output_names()) {
      const std::vector<float> values = binding_.output(name).to_vector<float>();
      all.insert(all.end(), values.begin(), values.end());
    }
    return all;
  }

 protected:
  Binding binding_;
};

class Fetching : public Bound {
 public:
  explicit Fetching(const Settings& settings) : Bound(settings) {
    binding_.bind_output("y", Memory::cpu());
  }

  void step() override {
    binding_.run();
    const Tensor output = binding_.output("y");
  }
};

/// What Raku's one-call run does: wraps the input, and reads the output into a new array.
class Arrays : public Side {
 public:
  explicit Arrays(const Settings& settings)
      : binding_(open_session(settings)),
        shape_(settings.shape("input_shape")),
        input_(floats(element_count(shape_))) {}

  void step() override {
    binding_.bind_input("x", Tensor::wrap(input_, shape_));
    binding_.run();
    output_ = binding_.output("y").to_vector<float>();
  }

  std::vector<float> result() override { return output_; }

 private:
  Binding binding_;
  Shape shape_;
  std::vector<float> input_;
  std::vector<float> output_;
};

class Request : public RequestSide {
 public:
  explicit Request(const Settings& settings)
      : RequestSide(settings), session_(open_session(settings)) {}

 private:
  std::vector<float> serve(const std::vector<float>& request) override {
    const Tensor input = Tensor::of(request);
    std::vector<ortbind::Value> results = session_.run({{"x", input}}, {"y"});
    return std::move(results.front()).as<Tensor>().to_vector<float>();
  }

  Session session_;
};

}  // namespace

Sides cpp_api_sides() {
  return {
      {"ortbind/bound", make<Bound>},
      {"ortbind/fetching", make<Fetching>},
      {"ortbind/arrays", make<Arrays>},
      {"ortbind/request", make<Request>},
  };
}

}  // namespace bench
