// Runs linear.onnx on the row (1, 2), and prints the result.
#include <iostream>
#include <ortbind/ortbind.hpp>

int main() {
  ortbind::Binding binding(ortbind::Session::open("linear.onnx"));
  binding.bind_input("x", ortbind::Tensor::of({1.0F, 2.0F}, {1, 2}));
  binding.run();
  for (const float number : binding.output("y").to_vector<float>()) {
    std::cout << number << '\n';
  }
}
