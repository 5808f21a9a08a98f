package dev.ortbind.cuda;

import static dev.ortbind.cuda.Cuda.assertLedger;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtDeviceInfo;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtDevices;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.testing.Fixtures;
import dev.ortbind.testing.Jvm;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Several GPUs, and the current one of a Java thread. */
@EnabledIfEnvironmentVariable(named = OnCuda.TARGET, matches = "cuda.*")
class GpusTest extends OnCuda {
  @BeforeEach
  void needTwoGpus() {
    assumeTrue(Cuda.gpuCount() >= 2, "needs two GPUs");
  }

  @Test
  void theListHasEachGpu() {
    assertThat(OrtDevices.list())
        .filteredOn(OrtDeviceInfo::available)
        .extracting(OrtDeviceInfo::device)
        .contains("cpu", "cuda:0", "cuda:1");
    assertRefused(Code.DEVICE_UNAVAILABLE, () -> OrtDevices.setCurrentGpuDeviceId(99), "cuda:99");
  }

  @Test
  void sessionOnAnotherGpuLeavesTheCurrentOneAlone() {
    OrtDeviceTensor y = zeros("cuda:1");
    IoBindingSession session = own(Fixtures.builder("linear").device("cuda:1").open());
    OrtIoBinding binding = bound(session, row("cuda:0", 1, 2), y);
    binding.run();
    assertLedger("gemms:1", 1);
    assertLedger("peer_bytes", 8);
    assertThat(y.toFloatArray()).containsExactly(7, 10);
    session.close();
    binding.close();
    assertThat(Cuda.currentGpu()).isZero();
  }

  @Test
  void theCurrentGpuChoosesWhatHasNoId() {
    OrtDevices.setCurrentGpuDeviceId(1);
    assertThat(Cuda.currentGpu()).isEqualTo(1);
    assertChosen(1);
  }

  @Test
  void eachVirtualThreadHasItsOwnCurrentGpu() throws Exception {
    var allHaveChosen = new CyclicBarrier(16);
    List<Callable<Integer>> tasks = new ArrayList<>();
    for (int thread = 0; thread < 16; thread++) {
      int id = thread % 2;
      tasks.add(
          () -> {
            OrtDevices.setCurrentGpuDeviceId(id);
            allHaveChosen.await();
            assertChosen(id);
            return Cuda.currentGpu();
          });
    }
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<Integer> carriersGpu : threads.invokeAll(tasks)) {
        assertThat(carriersGpu.get()).isZero();
      }
    }
  }

  /** Prints how many contexts GPUs 0 and 1 have after a virtual thread has used the second. */
  static final class OnlyTheSecondGpu {
    private OnlyTheSecondGpu() {}

    public static void main(String[] arguments) throws InterruptedException {
      Thread.startVirtualThread(
              () -> {
                OrtDevices.setCurrentGpuDeviceId(1);
                OrtDeviceMemorySpec.createCuda().close();
              })
          .join();
      System.out.println(Cuda.ledger("contexts:0") + " and " + Cuda.ledger("contexts:1"));
    }
  }

  @Test
  void aVirtualThreadOnTheSecondGpuLeavesTheFirstAlone() {
    assumeTrue(Cuda.SIMULATED, "needs the simulator's ledger");
    var jvm = new Jvm().with(Jvm.classesOf(Assertions.class));
    assertThat(jvm.run(OnlyTheSecondGpu.class).ok()).contains("0 and 1");
  }

  private static void assertChosen(int id) {
    assertThat(OrtDevices.getCurrentGpuDeviceId()).isEqualTo(id);
    try (var gpu = OrtDeviceMemorySpec.createCuda();
        var pinned = OrtDeviceMemorySpec.createCudaPinned();
        var session = Fixtures.builder("linear").device("cuda").open()) {
      assertThat(gpu.name()).isEqualTo("cuda:" + id);
      assertThat(pinned.name()).isEqualTo("cuda-pinned:" + id);
      assertThat(session.device()).isEqualTo("cuda:" + id);
    }
  }
}
