package dev.ortbind.cuda;

import static dev.ortbind.cuda.Cuda.assertLedger;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ortbind.ElementType;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtDevices;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtTransfers;
import dev.ortbind.testing.Fixtures;
import dev.ortbind.testing.Segments;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** What stays on the GPU, and whether the counters tell the truth about what does not. */
@EnabledIfEnvironmentVariable(named = OnCuda.TARGET, matches = "cuda.*")
class ResidencyTest extends OnCuda {
  @Test
  void runsOnDeviceTensorsMoveNothing() {
    OrtDeviceTensor y = zeros("cuda");
    OrtIoBinding binding = bound(open("linear"), row("cuda", 1, 2), y);
    assertThousandStepsMoveNothing(binding::run);
    assertLedger("gemms", 1000);
    assertThat(y.toFloatArray()).containsExactly(7, 10);
  }

  @Test
  void oneSessionsOutputIsAnothersInputWithNoCopy() {
    IoBindingSession first = open("linear");
    OrtDeviceTensor x = row("cuda", 1, 2);
    OrtDeviceTensor y = zeros("cuda");
    OrtIoBinding second = bound(open("linear_fixed"), x, y);
    assertThousandStepsMoveNothing(
        () -> {
          try (var result = first.runWithBinding(Map.of("x", x), List.of("y"))) {
            second.bindInput("x", result.get("y"));
            second.run();
          }
        });
    assertLedger("gemms", 2000);
    assertThat(y.toFloatArray()).containsExactly(37, 54);
  }

  @Test
  void theCountersAgreeWithTheLedger() {
    OrtIoBinding binding = bound(open("linear"), row("cpu", 1, 2), zeros("cuda-pinned"));
    OrtDeviceTensor onGpu = zeros("cuda");
    Cuda.control("reset_ledger");
    OrtTransfers before = OrtDevices.transfers();

    binding.run();
    onGpu.copyFrom(new float[] {1, 2});
    onGpu.copyTo(1, new float[1]);
    onGpu.copyTo(zeros("cuda"));

    OrtTransfers moved = OrtDevices.transfers().minus(before);
    assertThat(moved.hostToDeviceBytes()).isEqualTo(16);
    assertThat(moved.deviceToHostBytes()).isEqualTo(12);
    assertThat(moved.deviceToDeviceBytes()).isEqualTo(8);
    assertLedger("host_to_device_bytes", moved.hostToDeviceBytes());
    assertLedger("device_to_host_bytes", moved.deviceToHostBytes());
    assertLedger("device_to_device_bytes", moved.deviceToDeviceBytes());
    assertThat(binding.transfers()).isEqualTo(new OrtTransfers(8, 8, 0, 0));
  }

  @Test
  void theCallersOwnAllocationsAreUsedInPlace() {
    MemorySegment stream = Cuda.stream();
    MemorySegment x = Cuda.allocate(8);
    MemorySegment y = Cuda.allocate(8);
    MemorySegment host = Segments.floats(own(Arena.ofConfined()), 1, 2);
    OrtIoBinding binding = bound(open("linear"), wrap(x), wrap(y));

    Cuda.copy(x, host, 8, stream);
    Cuda.await(stream);
    binding.run();
    Cuda.copy(host, y, 8, stream);
    Cuda.await(stream);

    assertThat(host.toArray(JAVA_FLOAT)).containsExactly(7, 10);
    assertThat(binding.transfers()).isEqualTo(new OrtTransfers(0, 0, 0, 0));
    assertRefused(Code.INVALID_ARGUMENT, () -> wrap(host), "cuda:0", "host memory");
  }

  @Test
  @SuppressWarnings("restricted")
  void devicePointerWhoseArenaHasClosedIsNotUsed() {
    Arena arena = Arena.ofConfined();
    OrtDeviceTensor x = wrap(Cuda.allocate(8).reinterpret(arena, unused -> {}));
    OrtIoBinding binding = bound(open("linear"), x, zeros("cuda"));
    binding.run();
    arena.close();
    assertThrows(IllegalStateException.class, binding::run);
    assertThrows(IllegalStateException.class, x::toFloatArray);
  }

  @Test
  void dlpackKeepsAGpuTensorAliveAtItsAddress() {
    OrtDeviceTensor original = row("cuda", 1, 2);
    long address = original.devicePointer().address();
    MemorySegment managed = original.exportDlpack();
    original.close();
    OrtDeviceTensor imported = own(OrtDeviceTensor.importDlpack(managed));
    assertThat(imported.devicePointer().address()).isEqualTo(address);
    assertThat(imported.toFloatArray()).containsExactly(1, 2);
  }

  @Test
  void sessionWorksAfterRunningOutOfMemory() {
    IoBindingSession session = own(Fixtures.builder("cuda_square_sum").memoryLimit(2 << 20).open());
    OrtIoBinding binding = bind(session);
    binding.bindInput("column", own(OrtDeviceTensor.of(new float[1024], 1024, 1)));
    binding.bindInput("row", own(OrtDeviceTensor.of(new float[1024], 1, 1024)));
    assertRefused(Code.OUT_OF_MEMORY, binding::run);
    binding.bindInput("column", own(OrtDeviceTensor.of(new float[] {1, 2}, 2, 1)));
    binding.bindInput("row", row("cpu", 3, 4));
    binding.run();
    assertThat(read(binding, "sum")).containsExactly(11 * 11);
    assertThat(session.statistics()).containsEntry("arena_limit", 2L << 20);
  }

  private static OrtDeviceTensor wrap(MemorySegment address) {
    try (var gpu = OrtDeviceMemorySpec.createCuda(0)) {
      return own(OrtDeviceTensor.wrap(gpu, address, 8, ElementType.FLOAT32, 1, 2));
    }
  }

  private static void assertThousandStepsMoveNothing(Runnable step) {
    IntStream.range(0, 3).forEach(unused -> step.run());
    Cuda.control("reset_ledger");
    OrtTransfers before = OrtDevices.transfers();
    IntStream.range(0, 1000).forEach(unused -> step.run());
    assertThat(OrtDevices.transfers()).isEqualTo(before);
    assertLedger("host_to_device_bytes", 0);
    assertLedger("device_to_host_bytes", 0);
    assertLedger("device_waits", 0);
  }
}
