package dev.ortbind;

import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.testing.Fixtures;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The models give their input back as "hidden". Here it is three tokens, the first padding. */
class ReductionTest {
  private static final OrtReduction HIDDEN = OrtReduction.of("hidden");

  @Test
  void poolingSkipsThePaddingUnlessThereIsToBeNoMask() {
    assertGives(HIDDEN.mean(), 3, 4);
    assertGives(HIDDEN.first(), 4, 1);
    assertGives(HIDDEN.last("attention_mask"), 2, 7);
    assertGives(HIDDEN.mean(OrtReduction.NO_MASK), 5, 3);
    assertGives(HIDDEN.first(OrtReduction.NO_MASK), 9, 1);
    assertGives(OrtReduction.ofFirstOutput().mean().normalize(), 0.6f, 0.8f);
  }

  @Test
  void theTokenAxisCanBeNamed() {
    assertGives(OrtReduction.of("hidden", 2).mean(OrtReduction.NO_MASK), 5, 2.5f, 4.5f);
    assertGives(OrtReduction.of("hidden", -2).last(), 2, 7);
  }

  @Test
  void rankingGivesIndicesAndValues() {
    OrtRunResult result =
        run(echo().reduce("best", HIDDEN.argmax()).reduce("top", HIDDEN.last().topK(2)));

    assertThat(result.get("best").toLongArray()).containsExactly(0, 0, 1);
    assertThat(result.get("top.values").toFloatArray()).containsExactly(7, 2);
    assertThat(result.get("top.indices").toLongArray()).containsExactly(1, 0);
  }

  @Test
  void theSourceStaysAnOutputOnlyIfItIsKept() {
    var builder = Fixtures.builder("echo").reduce("mean", HIDDEN.mean());

    assertThat(own(builder.open()).outputs()).extracting(OrtPort::name).containsExactly("mean");
    assertThat(own(builder.keepUnreduced(true).open()).outputs())
        .extracting(OrtPort::name)
        .containsExactly("hidden", "mean");
  }

  @Test
  void aMistakeIsRefusedWhenTheSessionOpens() {
    assertRefused(Code.UNKNOWN_NAME, echo().reduce("out", HIDDEN.mean("msk"))::open, "'msk'");
    assertRefused(Code.INVALID_ARGUMENT, echo().reduce("out", HIDDEN.topK(0))::open, "1 or more");
    assertRefused(Code.INVALID_ARGUMENT, echo().reduce("out", HIDDEN)::open, "around an output");
  }

  private static IoBindingSession.Builder echo() {
    var builder = Fixtures.builder("echo");
    // The simulator cannot run kernels.
    return Fixtures.TARGET.equals("cuda-sim") ? builder.device("cpu") : builder;
  }

  private static OrtRunResult run(IoBindingSession.Builder builder) {
    var x = own(OrtDeviceTensor.of(new float[] {9, 1, 4, 1, 2, 7}, 1, 3, 2));
    var mask = own(OrtDeviceTensor.of(new long[] {0, 1, 1}, 1, 3));
    return own(
        own(builder.open()).runWithBinding(Map.of("x", x, "attention_mask", mask), List.of()));
  }

  private static void assertGives(OrtReduction reduction, float... expected) {
    assertThat(run(echo().reduce("out", reduction)).get("out").toFloatArray())
        .as(reduction.toString())
        .containsExactly(expected, within(1e-6f));
  }
}
