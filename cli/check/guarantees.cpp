// The guarantees of the manual, apart from the one on state.
#include <future>
#include <numeric>

#include "check/checks.hpp"
#include "check/expect.hpp"
#include "check/models.hpp"

namespace ortbind::cli::checks {
namespace {

std::string in_memory(const Memory& memory) { return " in " + std::string(memory.name()); }

}  // namespace

void fresh_inputs(const Device& device) {
  Binding binding(device.open(linear_model()));
  int seed = 0;
  for (const Memory& memory : device.memories()) {
    const Tensor x = zero_rows(3, memory);
    binding.bind_input("x", x);
    for (int round = 0; round < 3; ++round) {
      const Floats rows = sample_rows(3, ++seed);
      x.write(rows);
      binding.run();
      expect_values(binding.output("y"), linear(rows),
                    "the result of an input" + in_memory(memory));
    }
  }
}

void results_stay(const Device& device) {
  constexpr int kRuns = 4;
  Binding binding(device.open(linear_model()));
  for (const Memory& memory : device.memories()) {
    binding.bind_output("y", memory);
    std::vector<Tensor> held;
    for (int seed = 0; seed < kRuns; ++seed) {
      binding.bind_input("x", as_rows(sample_rows(3, seed), device.memory()));
      binding.run();
      held.push_back(binding.output("y"));
    }
    const Tensor own = zero_rows(3, memory);
    binding.bind_input("x", as_rows(sample_rows(3, kRuns), device.memory()));
    binding.bind_output("y", own);
    binding.run();
    expect_values(own, linear(sample_rows(3, kRuns)), "an output tensor" + in_memory(memory));
    int seed = 0;
    for (const Tensor& result : held) {
      expect_values(result, linear(sample_rows(3, seed++)), "a held result" + in_memory(memory));
    }
  }
}

void changing_shapes(const Device& device) {
  Binding product(device.open(linear_model()));
  product.bind_output("y", device.memory());
  int seed = 0;
  for (const std::int64_t count : {1, 1000, 0, 7, 1}) {
    const Floats rows = sample_rows(count, ++seed);
    product.bind_input("x", as_rows(rows, device.memory()));
    product.run();
    expect_values(product.output("y"), linear(rows), std::to_string(count) + " rows");
  }

  Binding identity(device.open(identity_model()));
  identity.bind_output("y", device.memory());
  for (const Shape& shape : {Shape{2, 3}, Shape{}, Shape{4, 0}, Shape{3, 1, 2}}) {
    const Tensor x = Tensor::allocate(device.memory(), ElementType::kFloat32, shape);
    Floats values(static_cast<std::size_t>(x.size()));
    std::iota(values.begin(), values.end(), static_cast<float>(++seed));
    x.write(values);
    identity.bind_input("x", x);
    identity.run();
    const std::string what = "a result of rank " + std::to_string(shape.size());
    expect(identity.output("y").shape() == shape, what + " has the wrong shape");
    expect_values(identity.output("y"), values, what);
  }
}

void mistakes(const Device& device) {
  Binding binding(device.open(linear_model()));
  expect_refusal(Code::kInvalidState, "a run with no input", [&] { binding.run(); });
  const Floats rows = sample_rows(2, 1);
  binding.bind_input("x", as_rows(rows, device.memory()));
  const Tensor integers = Tensor::allocate(device.memory(), ElementType::kInt32, {2, 2});
  const Tensor wide = Tensor::allocate(device.memory(), ElementType::kFloat32, {2, 3});
  expect_refusal(Code::kTypeMismatch, "a wrong type", [&] { binding.bind_input("x", integers); });
  expect_refusal(Code::kShapeMismatch, "a wrong shape", [&] { binding.bind_input("x", wide); });
  expect_refusal(Code::kUnknownName, "a wrong input name", [&] { binding.bind_input("z", wide); });
  expect_refusal(Code::kUnknownName, "a wrong output name",
                 [&] { binding.bind_output("z", device.memory()); });
  binding.run();
  expect_values(binding.output("y"), linear(rows), "the result after those mistakes");
}

void closing_order(const Device& device) {
  const Floats rows = sample_rows(3, 1);
  Session session = device.open(linear_model());
  Tensor x = as_rows(rows, device.memory());
  Binding binding(session);
  binding.bind_input("x", x);
  session.close();
  x.close();
  x.close();
  expect_refusal(Code::kClosed, "writing to a closed tensor", [&] { x.write(rows); });
  binding.run();
  const Tensor result = binding.output("y");

  const Tensor own = zero_rows(3, device.memory());
  binding.bind_output("y", own);
  binding.start();
  binding.close();
  expect_values(result, linear(rows), "a result that outlived its session and binding");
  expect_refusal(Code::kClosed, "running a closed binding", [&] { binding.run(); });
  own.write(rows);
  expect_values(own, rows, "a tensor whose binding was closed during a run");
}

void counted_copies(const Device& device) {
  const Session session = device.open(linear_model());
  const Floats rows = sample_rows(100, 1);
  const Tensor on_host = as_rows(rows);

  Binding strict(session, {{"strict", true}});
  strict.bind_input("x", on_host.clone(device.memory()));
  strict.bind_output("y", zero_rows(100, device.memory()));
  const Transfers before = runtime::transfers();
  strict.run();
  expect_count((runtime::transfers() - before).total(), 0, "the bytes that a strict run copied");
  expect(strict.output("y").memory() == device.memory(), "a result left the device");
  expect_values(strict.output("y"), linear(rows), "the result of a strict run");

  Binding plain(session);
  plain.bind_input("x", on_host);
  plain.bind_output("y", Memory::cpu());
  plain.run();
  const std::int64_t each_way = device.has_own_memory() ? on_host.size_bytes() : 0;
  expect_count(plain.transfers().host_to_device, each_way, "the bytes copied to the device");
  expect_count(plain.transfers().device_to_host, each_way, "the bytes copied from the device");
  expect_values(plain.output("y"), linear(rows), "the result on the host");

  if (device.has_own_memory()) {
    expect_refusal(Code::kCopyRefused, "a host input of a strict binding", [&] {
      strict.bind_input("x", on_host);
      strict.run();
    });
  }
}

void memory_bounds(const Device& device) {
  const Floats rows = sample_rows(4, 1);
  const Tensor x = as_rows(rows, device.memory());
  const Tensor larger = zero_rows(5, Memory::cpu());
  const Tensor narrower = Tensor::allocate(Memory::cpu(), ElementType::kUint8, {4, 2});
  Floats two(2);
  expect_refusal(Code::kShapeMismatch, "copying a larger tensor", [&] { larger.copy_to(x); });
  expect_refusal(Code::kTypeMismatch, "copying into a narrower type", [&] { x.copy_to(narrower); });
  expect_refusal(Code::kShapeMismatch, "writing too much", [&] { x.write(sample_rows(5, 2)); });
  expect_refusal(Code::kShapeMismatch, "reading past the end", [&] { x.read(two, 7); });
  if (device.has_own_memory()) {
    expect_refusal(Code::kInvalidArgument, "viewing device memory from the host",
                   [&] { static_cast<void>(x.view<float>()); });
  }
  Binding binding(device.open(linear_model()));
  binding.bind_input("x", x);
  expect_refusal(Code::kInvalidArgument, "an output that overlaps the input", [&] {
    binding.bind_output("y", x);
    binding.run();
  });
  expect_values(x, rows, "the tensor after those refusals");
}

void threads(const Device& device) {
  constexpr int kThreads = 4;
  constexpr int kRuns = 20;
  const Session session = device.open(linear_model());
  const auto work = [&](int thread) {
    Binding binding(session);
    for (int run = 0; run < kRuns; ++run) {
      const Floats rows = sample_rows(1 + thread, (thread * kRuns) + run);
      binding.bind_input("x", as_rows(rows, device.memory()));
      binding.run();
      expect_values(binding.output("y"), linear(rows), "a result on one of several threads");
    }
  };
  std::array<std::future<void>, kThreads> workers;
  int started = 0;
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, work, started++);
  }
  for (std::future<void>& worker : workers) {
    worker.get();
  }

  const Floats rows = sample_rows(1000, 1);
  const Tensor x = as_rows(rows, device.memory());
  const Tensor between = zero_rows(1000, device.memory());
  Binding first(session);
  Binding second(device.open(linear_model()));
  first.bind_input("x", x);
  first.bind_output("y", between);
  second.bind_input("x", between);
  first.start();
  expect_refusal(Code::kBusy, "rebinding during a run", [&] { first.bind_input("x", x); });
  expect_refusal(Code::kBusy, "writing to the input of a run", [&] { x.write(rows); });
  second.run();
  first.wait();
  expect_values(second.output("y"), linear(linear(rows)), "the result of two chained sessions");
}

void leaks(const Device& device) {
  const std::int64_t objects = runtime::live_objects();
  const std::int64_t bytes = runtime::live_bytes();
  {
    const Tensor x = zero_rows(1000, device.memory());
    expect_count(runtime::live_bytes() - bytes, x.size_bytes(), "the live bytes of one tensor");
    expect(runtime::live_objects() > objects, "a tensor is not counted as a live object");
    Binding prototype(device.open(linear_model()));
    prototype.bind_input("x", x);
    const Pool pool(prototype, 2);
    for (int round = 0; round < 10; ++round) {
      pool.take().run();
    }
  }
  expect_count(runtime::live_objects() - objects, 0, "the objects left alive");
  expect_count(runtime::live_bytes() - bytes, 0, "the bytes left alive");
}

}  // namespace ortbind::cli::checks
