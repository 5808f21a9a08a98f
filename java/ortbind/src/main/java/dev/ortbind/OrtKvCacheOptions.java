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

  /** Names the input whose axis 1 counts the new tokens. */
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

  /** Sets the size of another free dimension. */
  public OrtKvCacheOptions dimension(String name, long size) {
    options.set("dimension", name, size);
    return this;
  }
}
