package dev.ortbind.text;

import dev.ortbind.OrtBatcher;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The settings that embedders and rerankers share.
 *
 * @param <B> the builder's own class
 */
public abstract class OrtEncoderBuilder<B extends OrtEncoderBuilder<B>>
    extends OrtTextModelBuilder<B> {
  OrtLongText longText = OrtLongText.TRUNCATE;
  Consumer<OrtBatcher.Builder> batcherSettings = batcher -> {};

  OrtEncoderBuilder(ModelFolder folder) {
    super(folder);
  }

  /** Chooses what happens to a text that is too long. By default it is cut. */
  public B longText(OrtLongText policy) {
    longText = Objects.requireNonNull(policy, "policy");
    return self();
  }

  /** Adds settings of the batcher, such as the bounds of its queue. */
  public B batcher(Consumer<OrtBatcher.Builder> settings) {
    batcherSettings = batcherSettings.andThen(settings);
    return self();
  }
}
