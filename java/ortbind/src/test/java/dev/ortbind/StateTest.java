package dev.ortbind;

import static dev.ortbind.OrtBindException.Code.FAILED;
import static dev.ortbind.OrtBindException.Code.INVALID_STATE;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.testing.Gate;
import org.junit.jupiter.api.Test;

class StateTest {
  /** Feeds decoder_sum, whose logits are the sums of each row's tokens and of their positions. */
  private static float[] feed(OrtIoBinding binding, int batch, long... tokens) {
    try (var ids = OrtDeviceTensor.of(tokens, batch, tokens.length / batch)) {
      binding.bindInput("input_ids", ids);
    }
    binding.run();
    return read(binding, "logits");
  }

  private static OrtIoBinding decoder(long maxTokens, OrtKvCacheOptions options) {
    OrtIoBinding binding = bind(open("decoder_sum"));
    binding.bindKvCache(maxTokens, options);
    return binding;
  }

  @Test
  void recurrentStateAdvancesOncePerRunAndResets() {
    OrtIoBinding binding = bind(open("state_rnn"));
    binding.bindState("h_out", "h_in", rows(1, 2));
    binding.bindInput("x", rows(1, 1));
    binding.run();
    OrtDeviceTensor held = own(binding.output("h_out"));
    binding.run();
    assertThat(read(binding, "y")).containsExactly(70, 110);
    assertThat(held.toFloatArray()).containsExactly(3, 5);
    assertThat(binding.stateLength()).isEqualTo(2);
    binding.resetState();
    assertThat(own(binding.input("h_in")).toFloatArray()).containsExactly(1, 2);
  }

  @Test
  void aFailedRunLeavesStateAsItWas() {
    OrtIoBinding binding = bind(Gate.session("state_rnn_gated"));
    binding.bindState("h_out", "h_in");
    binding.bindInput("x", rows(1, 1));
    binding.run();
    Gate.failNextRun();
    assertRefused(FAILED, binding::run);
    binding.run();
    assertThat(read(binding, "y")).containsExactly(30, 30);
  }

  @Test
  void optionsNameTheAxes() {
    OrtIoBinding growing = bind(open("state_growing"));
    growing.bindState(
        "present", "past", new OrtStateOptions().growingAxis(1).batchAxis(0).batch(2));
    growing.bindInput("x", own(OrtDeviceTensor.of(new float[] {1, 2, 3, 4}, 2, 1, 2)));
    growing.run();
    growing.run();
    assertThat(read(growing, "y")).containsExactly(10, 20, 10, 20, 30, 40, 30, 40);

    OrtIoBinding fixed = bind(open("state_rnn"));
    fixed.bindState("h_out", "h_in", new OrtStateOptions().fixedShape().dimension("batch", 3));
    assertThat(own(fixed.input("h_in")).shape()).containsExactly(3, 2);
  }

  @Test
  void aDecodeLoopBindsOnlyItsTokens() {
    IoBindingSession session = open("decoder_sum");
    assertThat(session.statePairs()).containsEntry("present.0.key", "past_key_values.0.key");
    OrtIoBinding binding = bind(session);
    binding.bindKvCache(4);
    assertThat(feed(binding, 1, 5, 6, 7)).containsExactly(18, 3);
    assertRefused(INVALID_STATE, () -> feed(binding, 1, 1, 1));
    assertThat(feed(binding, 1, 2)).containsExactly(20, 6);
    binding.truncateState(1);
    assertThat(feed(binding, 1, 9)).containsExactly(14, 1);
    assertThat(binding.stateLength()).isEqualTo(2);
  }

  @Test
  void aForkGoesItsOwnWay() {
    OrtIoBinding source = decoder(8, new OrtKvCacheOptions());
    feed(source, 1, 5, 6);
    OrtIoBinding fork = bind(open("decoder_sum"));
    source.forkStateInto(fork);
    assertThat(feed(fork, 1, 100)).containsExactly(111, 3);
    assertThat(feed(source, 1, 1)).containsExactly(12, 3);
  }

  @Test
  void paddingAndRowsFollowAReorder() {
    OrtIoBinding binding = decoder(8, new OrtKvCacheOptions().batch(2));
    binding.setPadding(1, 0);
    assertThat(feed(binding, 2, 99, 5, 6, 7)).containsExactly(5, 0, 13, 1);
    binding.reorderState(1, 0, 1);
    assertThat(feed(binding, 3, 10, 20, 30)).containsExactly(23, 3, 25, 1, 43, 3);
  }

  @Test
  void everythingAboutACacheCanBeNamed() {
    var options =
        new OrtKvCacheOptions()
            .pair("present.0.key", "past_key_values.0.key")
            .pair("present.0.value", "past_key_values.0.value")
            .sequenceAxis(2)
            .batchAxis(0)
            .inPlace(false)
            .windowOnly(true)
            .refuseNewEncoderOutput(true)
            .batchAxis("input_ids", 0)
            .tokenAxis("input_ids", 1)
            .noBatchAxis("logits")
            .noTokenAxis("logits")
            .tokensInput("input_ids")
            .maskInput("attention_mask")
            .positionsInput("position_ids");
    OrtIoBinding binding = decoder(8, options);
    feed(binding, 1, 5, 6);
    assertThat(feed(binding, 1, 7)).containsExactly(18, 3);
  }
}
