#include "check/models.hpp"

namespace ortbind::cli::checks {

Model linear_model() {
  ModelWriter model;
  model.input("x", ElementType::kFloat32, {"rows", 2});
  model.constant("weights", {2, 2}, {1, 2, 3, 4});
  model.node({.type = "MatMul", .inputs = {"x", "weights"}, .outputs = {"y"}});
  model.output("y", ElementType::kFloat32, {"rows", 2});
  return model.finish();
}

Floats linear(const Floats& rows) {
  Floats result(rows.size());
  for (std::size_t a = 0; a < rows.size(); a += 2) {
    result[a] = rows[a] + (3 * rows[a + 1]);
    result[a + 1] = (2 * rows[a]) + (4 * rows[a + 1]);
  }
  return result;
}

Model identity_model() {
  ModelWriter model;
  model.input("x", ElementType::kFloat32, {});
  model.node({.type = "Identity", .inputs = {"x"}, .outputs = {"y"}});
  model.output("y", ElementType::kFloat32, {});
  return model.finish();
}

Model running_sum_model() {
  ModelWriter model;
  model.input("x", ElementType::kFloat32, {"batch", 2});
  model.input("sum_in", ElementType::kFloat32, {"batch", 2});
  model.input("shape", ElementType::kInt64, {1});
  model.constant("unit", {2, 2}, {1, 0, 0, 1});
  model.node({.type = "Gemm", .inputs = {"sum_in", "unit", "x"}, .outputs = {"sum_out"}});
  model.node({.type = "Reshape", .inputs = {"sum_out", "shape"}, .outputs = {"y"}});
  model.output("y", ElementType::kFloat32, {"size"});
  model.output("sum_out", ElementType::kFloat32, {"batch", 2});
  return model.finish();
}

Floats sample_rows(std::int64_t count, int seed) {
  Floats values(static_cast<std::size_t>(2 * count));
  std::int64_t next = 7 * seed;
  for (float& value : values) {
    value = static_cast<float>((next++ % 101) - 50);
  }
  return values;
}

Floats scaled(Floats values, int factor) {
  for (float& value : values) {
    value *= static_cast<float>(factor);
  }
  return values;
}

Tensor as_rows(const Floats& values, const Memory& memory) {
  return Tensor::of(values, {std::ssize(values) / 2, 2}, memory);
}

Tensor zero_rows(std::int64_t count, const Memory& memory) {
  return Tensor::allocate(memory, ElementType::kFloat32, {count, 2});
}

}  // namespace ortbind::cli::checks
