package dev.ortbind.cuda;

import static dev.ortbind.cuda.Cuda.assertLedger;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtBindingPool;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.testing.Fixtures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** CUDA graphs, which belong to an OS thread, from threads that have none of their own. */
@EnabledIfEnvironmentVariable(named = OnCuda.TARGET, matches = "cuda.*")
class GraphTest extends OnCuda {
  private static IoBindingSession capturing(String model) {
    return own(Fixtures.builder(model).graphCapture(true).maxGraphs(4).open());
  }

  @Test
  void virtualThreadsDoNotCaptureAgain() throws Exception {
    OrtIoBinding prototype = bound(capturing("linear"), zeros("cuda"), zeros("cuda"));
    OrtBindingPool pool = own(OrtBindingPool.create(prototype, 1));
    List<Future<float[]>> results = new ArrayList<>();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int caller = 0; caller < 200; caller++) {
        float[] input = {caller, 0};
        results.add(
            threads.submit(
                () -> {
                  try (OrtIoBinding binding = pool.take();
                      var x = OrtDeviceTensor.of(input, 1, 2)) {
                    binding.bindInput("x", x);
                    binding.run();
                    return read(binding, "y");
                  }
                }));
      }
    }
    for (int caller = 0; caller < 200; caller++) {
      assertThat(results.get(caller).get()).containsExactly(caller, 2 * caller);
    }
    assertLedger("captures", 1);
    assertLedger("graph_launches", 200);
  }

  @Test
  void singleRunsShareAGraphAndTheirResultsStay() {
    IoBindingSession session = capturing("linear");
    List<OrtDeviceTensor> held = new ArrayList<>();
    for (int step = 0; step < 20; step++) {
      var result = own(session.runWithBinding(Map.of("x", row("cuda", step, 0)), List.of("y")));
      held.add(result.get("y"));
    }
    for (int step = 0; step < 20; step++) {
      assertThat(held.get(step).toFloatArray()).containsExactly(step, 2 * step);
    }
    assertLedger("graph_launches", 20);
    assertThat(!Cuda.SIMULATED || Cuda.ledger("captures") <= 2).isTrue();
  }

  @Test
  void shapesPastTheLimitRunWithoutAGraphAndAreCounted() {
    OrtIoBinding binding = bind(capturing("linear"));
    for (int round = 0; round < 2; round++) {
      for (int rows = 1; rows <= 5; rows++) {
        binding.bindInput("x", own(OrtDeviceTensor.of(new float[2 * rows], rows, 2)));
        binding.run();
        assertThat(read(binding, "y")).hasSize(2 * rows).containsOnly(0);
      }
    }
    assertThat(binding.graphCaptures()).isEqualTo(4);
    assertThat(binding.graphReplays()).isEqualTo(4);
    assertThat(binding.runsWithoutGraph()).isEqualTo(2);
  }

  @Test
  void aWarmUpWithCaptureOffUsesUpNoGraph() {
    OrtDeviceTensor y = zeros("cuda");
    OrtIoBinding binding = bound(capturing("linear"), row("cuda", 1, 2), y);
    binding.setGraphCapture(false);
    binding.run();
    assertThat(y.toFloatArray()).containsExactly(7, 10);
    assertThat(binding.graphCaptures()).isZero();
    binding.setGraphCapture(true);
    binding.run();
    assertThat(binding.graphCaptures()).isEqualTo(1);
  }

  @Test
  void stateAdvancesOnceInTheRunThatCaptures() {
    OrtDeviceTensor y = zeros("cuda");
    OrtIoBinding binding = bound(capturing("state_rnn"), row("cuda", 1, 2), y);
    binding.bindState("h_out", "h_in");
    for (int expected : new int[] {10, 30, 70, 150}) {
      binding.runAsync().join();
      assertThat(y.toFloatArray()).containsExactly(expected, 2 * expected);
    }
    assertLedger("graph_launches", 4);
  }

  @Test
  void modelThatCannotBeCapturedSaysWhy() {
    assertRefused(Code.UNSUPPORTED, () -> capturing("slow"), "control flow");
  }
}
