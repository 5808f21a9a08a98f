#include "check/checks.hpp"
#include "check/expect.hpp"
#include "check/models.hpp"

namespace ortbind::cli::checks {
namespace {

std::int64_t bytes_between(const Memory& from, const Memory& to, const Transfers& moved) {
  if (from.is_host_accessible()) {
    return to.is_host_accessible() ? moved.host_to_host : moved.host_to_device;
  }
  return to.is_host_accessible() ? moved.device_to_host : moved.device_to_device;
}

/// A byte for each element, so that a size need not be a whole number of a device's words.
void copy_bytes(const Memory& from, const Memory& to, std::int64_t size, int seed) {
  const std::string what = std::to_string(size) + " bytes copied from " + std::string(from.name()) +
                           " to " + std::string(to.name());
  const Tensor source = Tensor::allocate(from, ElementType::kInt8, {size});
  const Tensor target = Tensor::allocate(to, ElementType::kInt8, {size});
  Floats values = sample_rows(size, seed);
  values.resize(static_cast<std::size_t>(size));
  source.write(values);
  const Transfers before = runtime::transfers();
  source.copy_to(target);
  expect_count(bytes_between(from, to, runtime::transfers() - before), size,
               "the count of " + what);
  expect_values(target, values, what);

  values = scaled(values, -1);
  source.write(values);
  Transfer::start(source, target).wait();
  expect_values(target, values, what + " by a transfer");
}

void copy_parts(const Memory& memory) {
  const std::string where = " in " + std::string(memory.name());
  const Floats values = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  for (const ElementType type : {ElementType::kFloat32, ElementType::kFloat16}) {
    // The new tensor after this one is likely to get the same memory.
    Tensor::create(memory, type, {3, 4}, values).close();
    const Tensor tensor = Tensor::allocate(memory, type, {3, 4});
    const std::string what = " of " + std::string(name_of(type)) + where;
    expect_values(tensor, Floats(values.size()), "a new tensor" + what);
    tensor.write(values);
    expect_values(tensor.slice(0, 1, 2), Floats{5, 6, 7, 8}, "a row" + what);
    expect_values(tensor.slice(1, 1, 3), Floats{2, 3, 6, 7, 10, 11}, "two columns" + what);
    expect_values(tensor.to_vector<float>(5, 3), Floats{6, 7, 8}, "a part of a tensor" + what);
  }
}

}  // namespace

void copies(const Device& device) {
  const std::vector<Memory> memories = device.memories();
  int seed = 0;
  for (const Memory& from : memories) {
    for (const Memory& to : memories) {
      // CUDA stages copies of more than 64 kB in another way than smaller ones.
      for (const std::int64_t size : {1, 7, 4096, 300'001}) {
        copy_bytes(from, to, size, ++seed);
      }
    }
    copy_parts(from);
  }
}

}  // namespace ortbind::cli::checks
