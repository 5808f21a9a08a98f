package dev.ortbind;

import dev.ortbind.internal.Options;

/** The settings of {@link OrtIoBinding#bindKvCache}, and what it cannot read from the model. */
public final class OrtKvCacheOptions {
  final Options options = new Options();

  /** Starts from the defaults. */
  public OrtKvCacheOptions() {}

  /** Sets the size of the batch, which is 1 by default. */
  public OrtKvCacheOptions batch(long size) {
    options.set("batch", size);
    return this;
  }

  /** With false, uses two buffers even where the model could update one in place. */
  public OrtKvCacheOptions inPlace(boolean allowed) {
    options.set("in_place", allowed);
    return this;
  }

  /**
   * With true, a sliding-window layer keeps only its window on the CPU too, as it always does on
   * CUDA. That saves memory, but a cache that has passed the window cannot be truncated.
   */
  public OrtKvCacheOptions windowOnly(boolean only) {
    options.set("window_only", only);
    return this;
  }

  /**
   * With true, a run is refused if a new encoder output was bound without {@link
   * OrtIoBinding#resetState}. By default that output is ignored, with one warning.
   */
  public OrtKvCacheOptions refuseNewEncoderOutput(boolean refuse) {
    options.set("refuse_new_encoder_output", refuse);
    return this;
  }

  /** Names an output and the input that it feeds. Naming one turns detection off. */
  public OrtKvCacheOptions pair(String output, String input) {
    options.set("pair", output, input);
    return this;
  }

  /** Names the axis of the cache's tensors that counts tokens. */
  public OrtKvCacheOptions sequenceAxis(int axis) {
    options.set("sequence_axis", axis);
    return this;
  }

  /** Names the batch's axis in the cache's tensors. */
  public OrtKvCacheOptions batchAxis(int axis) {
    options.set("batch_axis", axis);
    return this;
  }

  /** Names the batch's axis in an input or output that is not part of the cache. */
  public OrtKvCacheOptions batchAxis(String port, int axis) {
    options.set("batch_axis", port, axis);
    return this;
  }

  /** Says that an input is the same for all rows. */
  public OrtKvCacheOptions noBatchAxis(String port) {
    options.set("batch_axis", port, "none");
    return this;
  }

  /** Names the axis of an input or output that has an entry for each new token. */
  public OrtKvCacheOptions tokenAxis(String port, int axis) {
    options.set("token_axis", port, axis);
    return this;
  }

  /** Says that no axis of an input or output has an entry for each new token. */
  public OrtKvCacheOptions noTokenAxis(String port) {
    options.set("token_axis", port, "none");
    return this;
  }

  /** Names the input that holds the new tokens. */
  public OrtKvCacheOptions tokensInput(String name) {
    options.set("tokens_input", name);
    return this;
  }

  /** Names the attention mask. */
  public OrtKvCacheOptions maskInput(String name) {
    options.set("mask_input", name);
    return this;
  }

  /** Names the input of positions. */
  public OrtKvCacheOptions positionsInput(String name) {
    options.set("positions_input", name);
    return this;
  }

  /** Sets the size of another free dimension. One without a name goes by its axis, as "3". */
  public OrtKvCacheOptions dimension(String name, long size) {
    options.set("dimension", name, size);
    return this;
  }
}
