package dev.ortbind.examples;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("cuda-sim")
final class PinnedPipelineTest extends ExampleTest {
  /** It makes (a + 3b, 2a + 4b) of each row (a, b). */
  private static final Path MODEL = file("MODELS").resolve("linear.onnx");

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 51})
  @Tag("cpu")
  @Tag("device")
  void everyBatchGetsItsOwnResultInOrder(int batches) {
    assertRuns(batches, batch -> {});
  }

  @Test
  @Tag("cpu")
  @Tag("device")
  void aFailureToFillLeavesNoRunBehind() {
    IntConsumer failing =
        batch -> {
          if (batch == 3) {
            throw new ArithmeticException();
          }
        };
    assertThatThrownBy(() -> assertRuns(9, failing)).isInstanceOf(ArithmeticException.class);
  }

  @Test
  @Tag("cpu")
  @Tag("device")
  void printsTheMeanOfAllOutputs() {
    // Batch n gives 4n and 6n, and n is 2 on average.
    assertThat(
            run(new DoubleBuffering(), "--model", MODEL, "--shape", "3,2", "--batches", 5).output())
        .contains("10.00 over 5 batches");
    run(new DoubleBuffering(), "--model", MODEL, "--shape", "3,3").assertRefused("[3, 3]");
  }

  @Test
  void theNextBatchIsFilledWhileOneRuns() {
    assertRuns(
        3,
        batch -> {
          if (batch == 0) {
            simulator("hold_compute", FunctionDescriptor.ofVoid());
          } else if (batch == 1) {
            var waiting = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG);
            Object blocked = simulator("await_blocked", waiting, 1L, 30_000L);
            simulator("release", FunctionDescriptor.ofVoid());
            assertThat(blocked).as("a run is in progress").isEqualTo(1L);
          }
        });
  }

  @Test
  void theSteadyLoopCopiesOnlyPinnedMemoryAndNeverWaitsForTheWholeDevice() {
    assertRuns(
        30,
        batch -> {
          if (batch == 5) {
            simulator("reset_ledger", FunctionDescriptor.ofVoid());
          } else if (batch == 25) {
            assertThat(ledger("host_to_device_bytes")).isEqualTo(20L * 8);
            assertThat(ledger("device_to_host_bytes")).isEqualTo(20L * 8);
            for (String none :
                List.of(
                    "pageable_copies", "device_waits", "implicit_device_waits", "allocations")) {
              assertThat(ledger(none)).as(none).isEqualTo(0L);
            }
          }
        });
  }

  private static void assertRuns(int batches, IntConsumer beforeFill) {
    long[] shape = {1, 2};
    List<Integer> seen = new ArrayList<>();
    try (var session = open(MODEL)) {
      PinnedPipeline.run(
          session,
          shape,
          shape,
          batches,
          (input, n) -> {
            beforeFill.accept(n);
            input.setAtIndex(JAVA_FLOAT, 0, n);
            input.setAtIndex(JAVA_FLOAT, 1, 1);
          },
          (output, n) -> {
            assertThat(output.toArray(JAVA_FLOAT)).containsExactly(n + 3f, 2f * n + 4);
            seen.add(n);
          });
    }
    assertThat(seen).hasSize(batches).isSorted().doesNotHaveDuplicates();
  }

  private static Object ledger(String name) {
    try (Arena arena = Arena.ofConfined()) {
      return simulator(
          "count",
          FunctionDescriptor.of(JAVA_LONG, ADDRESS),
          arena
              .allocate(name.length() + 1L)
              .copyFrom(MemorySegment.ofArray(name.getBytes(US_ASCII))));
    }
  }

  private static Object simulator(String name, FunctionDescriptor type, Object... arguments) {
    var symbols = SymbolLookup.libraryLookup(Path.of(variable("ORTBIND_CUDA_SIM")), Arena.global());
    try {
      return Linker.nativeLinker()
          .downcallHandle(symbols.find("cuda_sim_" + name).orElseThrow(), type)
          .invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw new AssertionError(thrown);
    }
  }
}
