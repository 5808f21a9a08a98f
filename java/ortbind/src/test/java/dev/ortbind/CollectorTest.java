package dev.ortbind;

import static dev.ortbind.testing.Fixtures.DEVICE;
import static dev.ortbind.testing.Fixtures.ON_CPU;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.file;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.programs.FullHeap;
import dev.ortbind.programs.NativePressure;
import dev.ortbind.testing.Gate;
import dev.ortbind.testing.Jvm;
import dev.ortbind.testing.OnCpu;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** How ortbind and the garbage collector get along. */
class CollectorTest {
  @Test
  void nativeMemoryPromptsCollectionsButNotAgainAndAgain() {
    // A young generation this large never fills, so every collection is one that ortbind asked for.
    String output =
        new Jvm()
            .flag("-Xms256m")
            .flag("-Xmn128m")
            .run(NativePressure.class, file("identity.onnx").toString(), DEVICE)
            .ok();
    Map<String, Long> seen =
        output
            .lines()
            .filter(line -> line.matches("\\w+=\\d+"))
            .map(line -> line.split("=", -1))
            .collect(Collectors.toMap(pair -> pair[0], pair -> Long.parseLong(pair[1])));
    assertThat(seen).containsEntry("refused", 0L).containsEntry("refusedAtTheLimit", 200L);
    if (!ON_CPU) {
      assertThat(seen).containsEntry("failedRuns", 1L);
    }
    // Of 600, with a threshold of 256.
    assertThat(seen.get("peakMegabytes")).isLessThan(400);
    // Each raises the threshold by half at least, on the way from 256 MB to 4 GB.
    assertThat(seen.get("collectionsWhileHolding")).isBetween(1L, 8L);
    assertThat(seen.get("collectionsAtTheLimit")).isBetween(1L, 50L);
  }

  @Test
  @OnCpu
  void noHandleLeaseOrFutureIsLostToAFullHeap() {
    Jvm jvm = new Jvm().flag("-Xmx24m");
    assertThat(jvm.run(FullHeap.class, file("linear.onnx").toString()).ok())
        .contains("each failed and succeeded: true", "live objects: 0");
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "ORTBIND_TEST_TARGET", matches = "webgpu")
  void aCopyThatWaitsForABusyDeviceStopsNoCollection() throws InterruptedException {
    OrtIoBinding binding = bind(Gate.session("gated"));
    binding.bindInput("x", rows(1, 1));
    OrtDeviceTensor host = hostRows(0, 0);
    OrtDeviceTensor device = rows(0, 0);
    Gate gate = Gate.shut();
    binding.start();
    gate.awaitBlocked(1);
    // The upload holds the host tensor while it waits for the device, so the refill waits too.
    var done = new AtomicBoolean();
    Thread upload = Thread.ofPlatform().start(() -> host.copyTo(device));
    Thread refill =
        Thread.ofPlatform()
            .start(
                () -> {
                  while (!done.get()) {
                    host.copyFrom(new float[] {1, 2});
                  }
                });
    eventually(
        "the refill to wait",
        () ->
            Arrays.stream(refill.getStackTrace())
                .anyMatch(frame -> frame.toString().contains("RawTensor.write(")));
    System.gc();
    assertThat(upload.isAlive()).isTrue();
    done.set(true);
    gate.open();
    upload.join();
    refill.join();
    assertThat(host.toFloatArray()).containsExactly(1, 2);
  }
}
