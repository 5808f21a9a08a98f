package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.INVALID_STATE;
import static dev.ortbind.OrtBindException.Code.TYPE_MISMATCH;
import static dev.ortbind.OrtBindException.Code.UNKNOWN_NAME;
import static dev.ortbind.testing.Fixtures.assertClosed;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.testing.Gate;
import dev.ortbind.testing.Segments;
import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class OneShotRunTest {
  private static OrtDeviceTensor wrapRow(Arena arena, float first, float second) {
    return own(OrtDeviceTensor.wrap(Segments.floats(arena, first, second), FLOAT32, 1, 2));
  }

  @Test
  void eachOutputIsFetchedOnceInTheOrderAskedFor() {
    IoBindingSession session = open("linear_pair");
    var inputs = Map.of("a", rows(1, 0), "b", rows(0, 1));
    OrtRunResult result = own(session.runWithBinding(inputs, List.of("q", "p", "q")));
    assertThat(result.names()).containsExactly("q", "p");
    assertThat(result.get("p").toFloatArray()).containsExactly(1, 2);
    assertThat(result.get("q").toFloatArray()).containsExactly(3, 4);
    assertThat(result.get("q").memoryName()).isEqualTo(session.memorySpec().name());
    assertThat(own(session.runWithBinding(inputs, List.of())).names()).containsExactly("p", "q");
  }

  @Test
  void mistakesAreNamedAndLeaveNothingOpen() {
    IoBindingSession session = open("linear");
    OrtDeviceTensor x = rows(1, 1);
    var integers = own(OrtDeviceTensor.of(new long[2], 1, 2));
    List<String> y = List.of("y");
    assertRefused(UNKNOWN_NAME, () -> session.runWithBinding(Map.of("é", x), y), "'é'");
    assertRefused(UNKNOWN_NAME, () -> session.runWithBinding(Map.of("x", x), List.of("y", "z")));
    assertRefused(INVALID_ARGUMENT, () -> session.runWithBinding(Map.of("x\0", x), y), "NUL");
    assertRefused(INVALID_STATE, () -> session.runWithBinding(Map.of(), y), "'x'");
    assertRefused(TYPE_MISMATCH, () -> session.runWithBinding(Map.of("x", integers), y), "int64");
    x.close();
    assertClosed(() -> session.runWithBinding(Map.of("x", x), y));
    session.close();
    assertClosed(() -> session.runWithBinding(Map.of("x", rows(1, 1)), y));
  }

  @Test
  void aWrappedSegmentIsHeldDuringTheCall() {
    IoBindingSession session = Gate.session("gated");
    Arena arena = Arena.ofShared();
    var inputs = Map.of("x", wrapRow(arena, 1, 1));
    Gate gate = Gate.shut();
    var run = CompletableFuture.supplyAsync(() -> session.runWithBinding(inputs, List.of()));
    gate.awaitBlocked(1);
    assertThatThrownBy(arena::close).isInstanceOf(IllegalStateException.class);
    gate.open();
    OrtRunResult result = own(run.join());
    arena.close();
    assertThat(result.get("y").toFloatArray()).containsExactly(4, 6);
    assertClosed(() -> session.runWithBinding(inputs, List.of()));
  }

  @Test
  void manyPortsFromManyArenasGoInOneCall() {
    IoBindingSession session = open("many_ports");
    var inputs = new HashMap<String, OrtDeviceTensor>();
    for (int i = 0; i < session.inputs().size(); i++) {
      inputs.put("x" + i, wrapRow(own(Arena.ofConfined()), i, 0));
    }
    OrtRunResult result = own(session.runWithBinding(inputs, List.of()));
    for (int i = 0; i < inputs.size(); i++) {
      assertThat(result.get("y" + i).toFloatArray()).containsExactly(i, 2 * i);
    }
  }
}
