// A GPU's context takes hundreds of megabytes, so a process must create none on a GPU that it does
// not use. Contexts stay for good, so each test needs a process of its own.
#include <future>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

void use_the_second_gpu(Options options) {
  const Session session = open("state_rnn", options.add("device", "cuda:1"));
  const Tensor x = zeros(gpu(1));
  const Tensor y = zeros(pinned(1));
  Binding binding = bound(session, x, y);
  binding.bind_state("h_out", "h_in");
  Transfer::start(rows({1, 2}, pinned(1)), x);
  binding.start();
  binding.wait();
  EXPECT_EQ(floats(y), (Floats{10, 20}));
  binding.run();
  binding.reorder_state({0});
  binding.reset_state();
  (void)Tensor::import_dlpack(x.export_dlpack());
  (void)session.statistics();
  gpu(1).shrink();
}

TEST(ContextsOnSim, AProcessThatUsesOnlyTheSecondGpuLeavesTheFirstAlone) {
  EXPECT_IN_CHILD([] {
    (void)device::list();
    use_the_second_gpu({});
    use_the_second_gpu({{"graph_capture", true}});
    EXPECT_TRUE(error_of([] { open("truncated", {{"device", "cuda:1"}}); }));
    EXPECT_EQ(device::current_gpu(), 0);
    EXPECT_LEDGER("contexts:0", 0);
    EXPECT_LEDGER("contexts:1", 1);
  });
}

// Any call of CUDA's on a new thread would create the context of GPU 0.
TEST(ContextsOnSim, NewThreadsLeaveTheFirstGpuAloneToo) {
  EXPECT_IN_CHILD([] {
    const auto on_new_thread = [](const char* what, const std::function<void()>& action) {
      std::async(std::launch::async, action).get();
      EXPECT_EQ(sim::count("contexts:0"), 0) << what;
    };
    cuda::set_current_gpu(1);
    const cuda::Stream stream;
    const auto block = cuda::allocate(8);
    const Session session = open("linear", {{"device", "cuda:1"}, stream.option()});
    const Tensor y = zeros(Memory::cpu());
    Tensor x;
    Binding binding;
    Transfer transfer;
    on_new_thread("wrap", [&] { x = Tensor::wrap(gpu(1), block.get(), 8, kFloat, {1, 2}); });
    on_new_thread("bind", [&] { binding = bound(session, x, y); });
    on_new_thread("transfer", [&] { transfer = Transfer::start(rows({1, 2}, pinned(1)), x); });
    on_new_thread("start", [&] { binding.start(); });
    on_new_thread("wait", [&] { binding.wait(); });
    EXPECT_EQ(floats(y), (Floats{7, 10}));
    on_new_thread("close the transfer", [&] { transfer.close(); });
    on_new_thread("close the binding", [&] { binding.close(); });
    on_new_thread("close the tensor", [&] { x.close(); });
    on_new_thread("all", [&] { use_the_second_gpu({stream.option()}); });
  });
}

TEST(ContextsOnSim, TheCurrentGpuStaysTheFirstUntilTheCallerChoosesAnother) {
  EXPECT_IN_CHILD([] {
    zeros(gpu(1));
    EXPECT_EQ(device::current_gpu(), 0);
    cuda::set_current_gpu(1);
    EXPECT_EQ(Memory("cuda").name(), "cuda:1");
    EXPECT_EQ(ortbind_device_restore_current_gpu(0), nullptr);
    EXPECT_LEDGER("contexts:0", 0);
    Binding binding(open("linear", {{"device", "cuda"}}));
    EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{7, 10}));
    EXPECT_LEDGER("gemms:0", 1);
    // Now that it costs nothing, CUDA's own choice is put back on a new thread as well.
    const auto after_work = [] {
      zeros(gpu(1));
      return cuda::current_gpu();
    };
    EXPECT_EQ(std::async(std::launch::async, after_work).get(), 0);
  });
}

}  // namespace
}  // namespace ortbind::test
