package dev.ortbind.cuda;

import static dev.ortbind.cuda.Cuda.assertLedger;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtDevices;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtTransfer;
import dev.ortbind.OrtTransfers;
import dev.ortbind.testing.Fixtures;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Pinned memory, copies that overlap with runs, and the caller's stream. */
@EnabledIfEnvironmentVariable(named = OnCuda.TARGET, matches = "cuda.*")
class OverlapTest extends OnCuda {
  @Test
  void pinnedMemoryIsFilledInPlaceAndOrderedWithRuns() {
    Arena arena = own(Arena.ofConfined());
    OrtDeviceTensor in = zeros("cuda-pinned");
    OrtDeviceTensor out = zeros("cuda-pinned");
    OrtDeviceTensor x = zeros("cuda");
    OrtDeviceTensor y = zeros("cuda");
    MemorySegment input = in.view(arena);
    MemorySegment output = out.view(arena);
    OrtIoBinding binding = bound(open("linear"), x, y);
    Cuda.control("reset_ledger");
    for (int step = 1; step <= 20; step++) {
      input.setAtIndex(JAVA_FLOAT, 0, step);
      in.copyToAsync(x).close();
      assertLedger("queued_work", 1);
      binding.run();
      try (OrtTransfer download = y.copyToAsync(out)) {
        download.await();
      }
      assertThat(output.toArray(JAVA_FLOAT)).containsExactly(step, 2 * step);
    }
    assertLedger("pageable_copies", 0);
    assertLedger("device_waits", 0);
    assertRefused(Code.INVALID_ARGUMENT, () -> x.view(arena), "cuda:0");
  }

  @Test
  @EnabledIfEnvironmentVariable(named = OnCuda.TARGET, matches = "cuda-sim")
  void anArrayIsStagedOnlyWhileItsCopyWouldHaveToWait() {
    OrtDeviceTensor pinned = row("cuda-pinned", 1, 2);
    OrtDeviceTensor x = zeros("cuda");
    pinned.copyToAsync(x).close();
    assertThat(hostBytesOf(() -> pinned.copyFrom(new float[] {3, 4}))).isEqualTo(16);
    assertThat(hostBytesOf(() -> pinned.copyFrom(new float[] {5, 6}))).isEqualTo(8);
    x.copyToAsync(pinned).close();
    float[] seen = new float[2];
    assertThat(hostBytesOf(() -> pinned.copyTo(seen))).isEqualTo(16);
    assertThat(seen).containsExactly(1, 2);
  }

  private static long hostBytesOf(Runnable copy) {
    OrtTransfers before = OrtDevices.transfers();
    copy.run();
    return OrtDevices.transfers().minus(before).hostToHostBytes();
  }

  @Test
  void closedSourceLivesUntilItsCopyIsDone() {
    OrtDeviceTensor x = zeros("cuda");
    try (OrtDeviceTensor source = row("cuda-pinned", 1, 2)) {
      source.copyToAsync(x).close();
    }
    row("cuda-pinned", 8, 9);
    assertThat(x.toFloatArray()).containsExactly(1, 2);
  }

  @Test
  @EnabledIfEnvironmentVariable(named = OnCuda.TARGET, matches = "cuda-sim")
  void theNextBatchUploadsWhileARunIsInProgress() {
    OrtDeviceTensor in = row("cuda-pinned", 3, 4);
    OrtDeviceTensor x = row("cuda", 1, 2);
    OrtDeviceTensor next = zeros("cuda");
    OrtDeviceTensor y = zeros("cuda");
    OrtIoBinding binding = bound(open("linear"), x, y);
    Cuda.control("hold_compute");
    CompletableFuture<Void> run = binding.runAsync();
    eventually("the run to block", () -> Cuda.ledger("blocked_threads") == 1);

    own(in.copyToAsync(next)).await();
    assertThat(next.toFloatArray()).containsExactly(3, 4);
    assertRefused(Code.BUSY, () -> own(in.copyToAsync(x)));
    assertThat(run).isNotDone();

    Cuda.control("release");
    run.join();
    assertThat(y.toFloatArray()).containsExactly(7, 10);
  }

  @Test
  void theCallersWorkOnItsStreamNeedsNoWaitAroundARun() {
    MemorySegment stream = Cuda.stream();
    MemorySegment host = row("cuda-pinned", 1, 2).view(own(Arena.ofConfined()));
    OrtDeviceTensor x = zeros("cuda");
    OrtDeviceTensor y = zeros("cuda");
    MemorySegment result = y.devicePointer();
    OrtIoBinding binding = bound(own(Fixtures.builder("linear").stream(stream).open()), x, y);
    Cuda.control("reset_ledger");

    Cuda.copy(x.devicePointer(), host, 8, stream);
    binding.start();
    Cuda.copy(host, result, 8, stream);
    assertLedger("queued_work", 3);
    Cuda.await(stream);

    assertThat(host.toArray(JAVA_FLOAT)).containsExactly(7, 10);
    binding.await();
    assertLedger("device_waits", 0);
  }

  @Test
  void futureOfARunOnTheCallersStreamCompletesWithItsResults() {
    IoBindingSession session = own(Fixtures.builder("linear").stream(Cuda.stream()).open());
    OrtDeviceTensor y = zeros("cuda-pinned");
    MemorySegment output = y.view(own(Arena.ofConfined()));
    bound(session, row("cpu", 1, 2), y).runAsync().join();
    assertThat(output.toArray(JAVA_FLOAT)).containsExactly(7, 10);
  }
}
