// CUDA graphs. A replay ignores what is bound, so each test here is a way to get a stale result.
#include <atomic>
#include <future>
#include <vector>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

using GraphOnCuda = CudaTest;
using GraphOnSim = CudaTest;

Session open_capturing(const char* model = "linear", Options options = {}) {
  return open(model, options.add("graph_capture", true));
}

TEST_F(GraphOnCuda, OneCaptureServesEveryRunOfAShape) {
  const Tensor x = zeros(gpu());
  const Tensor y = zeros(gpu());
  Binding binding = bound(open_capturing(), x, y);
  binding.run();
  EXPECT_LEDGER("captures", 1);
  sim::reset_ledger();
  for (int step = 0; step < 20; ++step) {
    x.write(row_of(step));
    binding.run();
    EXPECT_EQ(floats(y), linear(row_of(step)));
  }
  EXPECT_EQ(binding.graph_captures(), 1);
  EXPECT_EQ(binding.graph_replays(), 20);
  EXPECT_EQ(binding.runs_without_graph(), 0);
  EXPECT_LEDGER("graph_launches", 20);
  for (const char* line : {"captures", "allocations", "device_waits"}) {
    EXPECT_LEDGER(line, 0);
  }
}

TEST_F(GraphOnCuda, WarmUpRunsCanBeKeptFromUsingUpTheGraphs) {
  Binding binding(open_capturing("linear", {{"max_graphs", 1}}));
  binding.set_graph_capture(false);
  EXPECT_EQ(run_on(binding, rows({1, 2, 3, 4})), linear({1, 2, 3, 4}));
  EXPECT_EQ(binding.graph_captures(), 0);
  binding.set_graph_capture(true);
  for (int step = 0; step < 3; ++step) {
    EXPECT_EQ(run_on(binding, rows(row_of(step))), linear(row_of(step)));
  }
  EXPECT_EQ(binding.graph_replays(), 2);
  EXPECT_EQ(binding.runs_without_graph(), 1);
}

TEST_F(GraphOnCuda, ReboundInputsReachTheGraph) {
  Binding binding(open_capturing());
  std::vector<Tensor> kept;  // So that each has an address of its own.
  for (int step = 0; step < 30; ++step) {
    const Memory memory(step % 3 == 0 ? "cuda:0" : step % 3 == 1 ? "cpu" : "cuda-pinned");
    EXPECT_EQ(run_on(binding, kept.emplace_back(rows(row_of(step), memory))), linear(row_of(step)));
  }
  EXPECT_LE(binding.graph_captures(), 2);
  EXPECT_EQ(binding.runs_without_graph(), 0);
  for (int step = 0; step < 30; ++step) {
    EXPECT_EQ(floats(kept.at(step)), row_of(step)) << "an earlier input was overwritten";
  }
}

TEST_F(GraphOnCuda, ReboundOutputsAreWrittenAndEarlierOnesLeftAlone) {
  const Tensor x = zeros(gpu());
  Binding binding(open_capturing());
  binding.bind_input("x", x);
  std::vector<Tensor> outputs;
  for (int step = 0; step < 30; ++step) {
    x.write(row_of(step));
    binding.bind_output("y", outputs.emplace_back(zeros(step % 3 == 2 ? Memory::cpu() : gpu())));
    binding.run();
  }
  EXPECT_LE(binding.graph_captures(), 2);
  EXPECT_EQ(binding.runs_without_graph(), 0);
  for (int step = 0; step < 30; ++step) {
    EXPECT_EQ(floats(outputs.at(step)), linear(row_of(step)));
  }
}

TEST_F(GraphOnCuda, AHostInputIsReadAnewAtEachReplay) {
  Floats x{0, 0};
  const Tensor y = zeros(gpu());
  Binding binding = bound(open_capturing(), Tensor::wrap(x, {1, 2}), y);
  for (int step = 0; step < 5; ++step) {
    x[1] = static_cast<float>(step);
    binding.run();
    EXPECT_EQ(floats(y), linear(x));
  }
  EXPECT_LEDGER("captures", 1);
}

TEST_F(GraphOnCuda, HeldResultsStayUnchanged) {
  const Tensor x = zeros(gpu());
  Binding binding(open_capturing());
  binding.bind_input("x", x);
  std::vector<Tensor> held;
  for (int step = 0; step < 30; ++step) {
    x.write(row_of(step));
    binding.run();
    held.push_back(binding.output("y"));
  }
  EXPECT_LEDGER("captures", 1);
  EXPECT_EQ(binding.runs_without_graph(), 0);
  binding.close();
  for (int step = 0; step < 30; ++step) {
    EXPECT_EQ(floats(held.at(step)), linear(row_of(step)));
  }
}

TEST_F(GraphOnCuda, EachShapeGetsAGraphUpToTheLimit) {
  Binding binding(open_capturing("linear", {{"max_graphs", 3}}));
  for (int round = 0; round < 4; ++round) {
    for (std::int64_t count = 1; count <= 5; ++count) {
      const Floats x = counting(2 * count, static_cast<float>(round));
      EXPECT_EQ(run_on(binding, rows(x)), linear(x));
    }
  }
  EXPECT_EQ(binding.graph_captures(), 3);
  EXPECT_EQ(binding.graph_replays(), 9);
  EXPECT_EQ(binding.runs_without_graph(), 8);
  EXPECT_LEDGER("captures", 3);
  EXPECT_LEDGER("graph_launches", 12);
}

TEST_F(GraphOnCuda, TheFirstShapePastTheLimitGivesOneWarning) {
  Binding binding(open_capturing("linear", {{"max_graphs", 7}}));
  const auto warnings_of = [&](std::int64_t first, std::int64_t last) {
    ::testing::internal::CaptureStderr();
    for (std::int64_t count = first; count <= last; ++count) {
      run_on(binding, zeros(gpu(), count));
    }
    return ::testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(warnings_of(1, 7), "");
  EXPECT_THAT(warnings_of(8, 8),
              ::testing::ContainsRegex("warning.*max_graphs.*7.*setGraphCapture.*set_graph_capt"));
  EXPECT_EQ(warnings_of(8, 10), "");
}

TEST_F(GraphOnCuda, ShapesOfOneSizeAtOneAddressDoNotShareAGraph) {
  const Tensor a = Tensor::of(counting(2), {1, 2}, gpu());
  const Tensor b = Tensor::of(counting(2, 10), {2, 1}, gpu());
  Binding binding(open_capturing("cuda_product"));
  for (int round = 0; round < 2; ++round) {
    binding.bind_input("a", a);
    binding.bind_input("b", b);
    binding.run();
    EXPECT_EQ(floats(binding.output("y")), Floats{32});
    binding.bind_input("a", a.reshape({2, 1}));
    binding.bind_input("b", b.reshape({1, 2}));
    binding.run();
    EXPECT_EQ(floats(binding.output("y")), (Floats{10, 11, 20, 22}));
  }
}

// A MatMul that broadcasts uploads a table of addresses from pinned scratch memory.
TEST_F(GraphOnCuda, GraphsDoNotOverwriteEachOthersScratchMemory) {
  Binding binding(open_capturing("cuda_product", {{"max_graphs", 3}}));
  for (const float factor : {1.0F, 2.0F, 3.0F}) {
    // The last runs without a graph, and the one before it has tables of several hundred bytes.
    for (const std::int64_t batch : {2, 3, 100, 5}) {
      const Floats b = counting(2 * batch);
      Floats expected;
      for (std::size_t i = 0; i < b.size(); i += 2) {
        expected.push_back(factor * b[i]);
      }
      binding.bind_input("a", rows({factor, 0}));
      binding.bind_input("b", Tensor::of(b, {batch, 2, 1}));
      binding.run();
      EXPECT_EQ(floats(binding.output("y")), expected);
    }
  }
  EXPECT_EQ(binding.graph_replays(), 6);
}

// Gemm spreads its bias with a vector of ones, which it frees and makes anew for a larger batch.
TEST_F(GraphOnCuda, ALargerBatchDoesNotFreeWhatAnEarlierGraphReads) {
  Binding binding(open_capturing("cuda_affine", {{"max_graphs", 2}}));
  for (const std::int64_t batch : {1, 2, 1, 300, 1, 2}) {
    const Floats y = run_on(binding, Tensor::allocate(gpu(), kFloat, {batch, 3}));
    EXPECT_EQ(Floats(y.end() - 2, y.end()), (Floats{10, 20}));
  }
  EXPECT_EQ(binding.graph_replays(), 3);
}

TEST_F(GraphOnCuda, AnEmptyInputRuns) {
  Binding binding(open_capturing());
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(run_on(binding, zeros(gpu(), 0)), Floats{});
    EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{7, 10}));
  }
}

TEST_F(GraphOnCuda, AnOutputThatIsBoundLaterIsComputed) {
  Binding binding(open_capturing("linear_pair"));
  binding.bind_input("a", rows({1, 2}));
  binding.bind_input("b", rows({3, 4}));
  binding.bind_output("p", gpu());
  binding.run();
  binding.bind_output("q", gpu());
  binding.run();
  EXPECT_EQ(floats(binding.output("q")), linear({3, 4}));
}

TEST_F(GraphOnCuda, AWronglyShapedOutputIsRefusedAlsoAfterACapture) {
  const Tensor y = zeros(gpu());
  Binding binding = bound(open_capturing(), rows({1, 2}), y);
  binding.run();
  binding.bind_output("y", zeros(gpu(), 2));
  EXPECT_ERROR(binding.run(), Code::kShapeMismatch, "y");
  binding.bind_output("y", y);
  binding.bind_input("x", rows({3, 4}));
  binding.run();
  EXPECT_EQ(floats(y), linear({3, 4}));
}

TEST_F(GraphOnCuda, AnInputThatTheModelReadsOnTheHostIsNotFrozen) {
  const Tensor shape = Tensor::of<std::int64_t>({1, 4});
  Binding binding(open_capturing("reshape"));
  binding.bind_input("x", rows(counting(4), gpu()));
  binding.bind_input("shape", shape);
  for (const Shape& wanted : {Shape{1, 4}, Shape{1, 4}, Shape{4, 1}, Shape{2, 2}, Shape{1, 4}}) {
    shape.write(wanted);
    binding.run();
    EXPECT_EQ(binding.output("y").shape(), wanted);
    EXPECT_EQ(floats(binding.output("y")), counting(4));
  }
}

TEST_F(GraphOnCuda, AnOutputThatTheModelWritesOnTheHostIsWrittenAtEachRun) {
  const Tensor shape = Tensor::of<std::int64_t>({0, 0});
  Binding binding = bound(open_capturing("measure"), rows(counting(6), gpu()), zeros(gpu(), 3));
  binding.bind_output("shape", shape);
  for (int round = 0; round < 3; ++round) {
    shape.write({-1, -1});
    binding.run();
    EXPECT_EQ(shape.to_vector<std::int64_t>(), (Longs{3, 2}));
  }
}

TEST_F(GraphOnCuda, AnInputOrAWeightThatIsAlsoAnOutputIsFresh) {
  Binding binding(open_capturing("passthrough"));
  for (int step = 0; step < 3; ++step) {
    EXPECT_EQ(run_on(binding, rows(row_of(step), gpu())), linear(row_of(step)));
    EXPECT_EQ(floats(binding.output("x")), row_of(step));
    EXPECT_EQ(floats(binding.output("w")), counting(4));
  }
}

TEST_F(GraphOnCuda, BindingsOfOneSessionKeepTheirResultsApart) {
  const Session session = open_capturing();
  Binding first(session);
  Binding second(session);
  for (int step = 0; step < 5; ++step) {
    run_on(first, rows(row_of(step), gpu()));
    run_on(second, rows(row_of(-step), gpu()));
    EXPECT_EQ(floats(first.output("y")), linear(row_of(step)));
    EXPECT_EQ(floats(second.output("y")), linear(row_of(-step)));
  }
}

TEST_F(GraphOnCuda, BindingsThatLiveForOneRunDoNotUseUpTheGraphs) {
  const Session session = open_capturing("linear", {{"max_graphs", 4}});
  for (int step = 0; step < 20; ++step) {
    Binding binding(session);
    EXPECT_EQ(run_on(binding, rows(row_of(step))), linear(row_of(step)));
    EXPECT_EQ(binding.runs_without_graph(), 0);
  }
}

TEST_F(GraphOnCuda, RunsFromNewThreadsDoNotCaptureAgain) {
  Binding binding(open_capturing());
  for (int step = 0; step < 10; ++step) {
    const auto run = [&] { return run_on(binding, rows(row_of(step))); };
    EXPECT_EQ(std::async(std::launch::async, run).get(), linear(row_of(step)));
  }
  binding.start();
  binding.wait();
  EXPECT_EQ(binding.graph_captures(), 1);
  EXPECT_LEDGER("captures", 1);
  EXPECT_LEDGER("graph_launches", 11);
}

TEST_F(GraphOnCuda, APoolCapturesAtMostOnceForEachSlot) {
  const Pool pool(bound(open_capturing(), zeros(gpu()), zeros(gpu())), 3);
  std::vector<std::future<void>> callers;
  callers.reserve(6);
  for (int caller = 0; caller < 6; ++caller) {
    callers.push_back(std::async(std::launch::async, [&, caller] {
      for (int step = 100 * caller; step < (100 * caller) + 20; ++step) {
        Binding binding = pool.take();
        binding.input("x").write(row_of(step));
        binding.run();
        EXPECT_EQ(floats(binding.output("y")), linear(row_of(step)));
      }
    }));
  }
  for (auto& caller : callers) {
    caller.get();
  }
  EXPECT_LEDGER("graph_launches", 120);
  EXPECT_TRUE(!sim::is_present() || sim::count("captures") <= 3);
}

TEST_F(GraphOnCuda, GraphsRunOnTheCallersStreamAfterUploads) {
  const cuda::Stream stream;
  const Tensor x = zeros(gpu());
  const Tensor y = zeros(gpu());
  Binding binding = bound(open_capturing("linear", {stream.option()}), x, y);
  for (int step = 0; step < 4; ++step) {
    const Tensor in = rows(row_of(step), pinned());
    if (step % 2 == 0) {
      Transfer::start(in, x);
    } else {
      stream.copy(x.device_data(), in.view<float>().data(), 8);
    }
    binding.start();
    binding.wait();
    EXPECT_EQ(floats(y), linear(row_of(step)));
  }
  EXPECT_LEDGER("captures", 1);
}

// ONNX Runtime counts failed runs towards the capture, and would keep what the third had recorded.
TEST_F(GraphOnCuda, FailedRunsLeaveNoPartialGraph) {
  const Tensor x = rows({1, 2}, gpu());
  const Tensor y = zeros(gpu());
  const Tensor shape = Tensor::of<std::int64_t>({3});
  Binding binding = bound(open_capturing("cuda_fails_late"), x, y);
  binding.bind_input("shape", shape);
  binding.bind_output("reshaped", zeros(gpu()).reshape({2}));
  for (int round = 0; round < 20; ++round) {
    EXPECT_ERROR(binding.run(), Code::kFailed, "Reshape");
  }
  shape.write({2});
  binding.run();
  EXPECT_EQ(floats(binding.output("reshaped")), (Floats{7, 10}));
}

// CUDA breaks a capture when any thread allocates, frees or waits during it.
TEST_F(GraphOnCuda, CapturesAndOtherThreadsDoNotBreakEachOther) {
  std::atomic<bool> done = false;
  auto neighbour = std::async(std::launch::async, [&] {
    while (!done) {
      Binding plain(open("linear"));
      const Tensor x = zeros(gpu());
      Transfer::start(rows({1, 2}, pinned()), x).wait();
      EXPECT_EQ(run_on(plain, x), (Floats{7, 10}));
      gpu().shrink();
    }
  });
  EXPECT_NO_THROW({
    Binding binding(open_capturing("cuda_long_chain", {{"max_graphs", 32}}));
    for (std::int64_t count = 1; count <= 32; ++count) {
      EXPECT_EQ(run_on(binding, rows(counting(2 * count))), counting(2 * count));
    }
    EXPECT_EQ(binding.graph_captures(), 32);
  });
  done = true;
  neighbour.get();
}

TEST_F(GraphOnCuda, ShrinkingTheArenaLeavesTheGraphsMemory) {
  const Options shrinkable{{"provider.arena_extend_strategy", "kSameAsRequested"}};
  const Session session = open_capturing("cuda_long_chain", shrinkable);
  Binding binding(session);
  EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{1, 2}));
  error_of([&] { session.shrink(); });  // Refusing is as safe as keeping the memory.
  EXPECT_EQ(run_on(binding, rows(counting(4))), counting(4));
  gpu().shrink();
  EXPECT_EQ(run_on(binding, rows({5, 6})), (Floats{5, 6}));
}

TEST_F(GraphOnCuda, AModelThatCannotBeCapturedSaysWhy) {
  EXPECT_ERROR(open_capturing("slow"), Code::kUnsupported, "control flow");
  EXPECT_ERROR(open_capturing("decoder_sum"), Code::kUnsupported, "CPU");
}

TEST_F(GraphOnSim, ClosingTheSessionFreesItsGraphsAndStreams) {
  const auto use_a_session = [] {
    Binding binding(open_capturing());
    run_on(binding, rows({1, 2}));
  };
  use_a_session();
  const std::int64_t streams = sim::count("live_streams");
  const std::int64_t bytes = sim::count("live_bytes");
  use_a_session();
  EXPECT_LEDGER("live_graphs", 0);
  EXPECT_LEDGER("live_streams", streams);
  EXPECT_LEDGER("live_bytes", bytes);
}

}  // namespace
}  // namespace ortbind::test
