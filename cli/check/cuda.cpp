// What only CUDA has: asynchronous copies, the caller's stream, and graphs.
#include <algorithm>
#include <future>

#include "check/checks.hpp"
#include "check/cuda_stream.hpp"
#include "check/expect.hpp"
#include "check/models.hpp"

namespace ortbind::cli::checks {
namespace {

/// Tensors for an upload, a run and a download.
struct Pipeline {
  // 2 MiB take far longer to copy than a run takes to start, so a missing wait shows.
  static constexpr std::int64_t kRows = 1 << 18;

  Pipeline(const Device& device, const Session& session)
      : in(zero_rows(kRows, device.pinned_memory())),
        x(zero_rows(kRows, device.memory())),
        y(zero_rows(kRows, device.memory())),
        out(zero_rows(kRows, device.pinned_memory())),
        binding(session) {
    binding.bind_input("x", x);
    binding.bind_output("y", y);
  }

  /// Fills `in` through its address, and returns what `out` should come to hold.
  [[nodiscard]] Floats fill(int seed) const {
    const Floats rows = sample_rows(kRows, seed);
    std::ranges::copy(rows, in.view<float>().begin());
    return linear(rows);
  }

  Tensor in;
  Tensor x;
  Tensor y;
  Tensor out;
  Binding binding;
};

}  // namespace

void pinned_memory(const Device& device) {
  device.require_cuda();
  Pipeline pipeline(device, device.open(linear_model()));
  // Taking a view waits for transfers, which would hide a transfer's own wait returning early.
  const View<float> downloaded = pipeline.out.view<float>();
  for (int seed = 1; seed <= 4; ++seed) {
    const Floats expected = pipeline.fill(seed);
    const Transfer upload = Transfer::start(pipeline.in, pipeline.x);
    pipeline.binding.run();
    Transfer::start(pipeline.y, pipeline.out).wait();
    expect_values(downloaded, expected, "a result between two asynchronous copies");
    upload.wait();
  }
}

void streams(const Device& device) {
  device.require_cuda();
  const CudaStream stream;
  Pipeline pipeline(device, device.open(linear_model(), {{"stream", stream.number()}}));
  const View<float> uploaded = pipeline.in.view<float>();
  const View<float> downloaded = pipeline.out.view<float>();
  void* x = pipeline.x.device_data();
  const void* y = pipeline.y.device_data();
  const std::int64_t bytes = pipeline.x.size_bytes();
  for (int seed = 1; seed <= 4; ++seed) {
    const Floats expected = pipeline.fill(seed);
    stream.copy(x, uploaded.data(), bytes);
    pipeline.binding.start();
    stream.copy(downloaded.data(), y, bytes);
    stream.wait();
    expect_values(downloaded, expected, "a result between two copies on the caller's stream");
    pipeline.binding.wait();
  }
}

void graph_replay(const Device& device) {
  constexpr int kRuns = 12;
  const auto rows_of = [](int run) { return sample_rows(run % 2 == 0 ? 3 : 500, run); };
  const Session session = device.open_with_graphs(linear_model());
  const std::vector<Memory> memories = device.memories();
  Binding binding(session);
  std::vector<Tensor> held;
  for (int run = 0; run < kRuns; ++run) {
    const Memory& memory = memories[static_cast<std::size_t>(run) % memories.size()];
    binding.bind_input("x", as_rows(rows_of(run), memory));
    // Each run comes from another thread, since ONNX Runtime keeps its graphs for each thread.
    std::async(std::launch::async, [&] { binding.run(); }).get();
    held.push_back(binding.output("y"));
  }
  int run = 0;
  for (const Tensor& result : held) {
    expect_values(result, linear(rows_of(run++)), "a held result of a graph");
  }
  expect_count(binding.graph_captures(), 2, "the captures for two shapes");
  expect_count(binding.graph_replays(), kRuns - 2, "the replays");

  const Tensor x = zero_rows(7, device.memory());
  const Tensor y = zero_rows(7, device.memory());
  Binding strict(session, {{"strict", true}});
  strict.bind_input("x", x);
  strict.bind_output("y", y);
  for (int seed = 1; seed <= 4; ++seed) {
    x.write(sample_rows(7, seed));
    strict.run();
    expect_values(y, linear(sample_rows(7, seed)), "the result of a strict binding's graph");
  }
  expect_count(strict.graph_replays(), 3, "the replays of a strict binding");
  expect_count(strict.transfers().total(), 0, "the bytes that a strict binding copied");
}

}  // namespace ortbind::cli::checks
