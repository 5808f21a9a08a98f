package dev.ortbind;

import java.util.Objects;

/**
 * What to compute from an output of floats on the model's device, so that only the result has to
 * reach the host. It is immutable, and is checked when the session opens.
 *
 * {@snippet :
 * var embedding = OrtReduction.of("last_hidden_state").mean().normalize();
 * var session = IoBindingSession.builder(model).reduce("embedding", embedding).open();
 * }
 *
 * <p>{@link #mean}, {@link #first} and {@link #last} <em>pool</em>: they take the token axis away.
 * They skip the tokens whose mask is 0, on either side, and give zeros for a row that has no other.
 * The mask is by default the input {@code attention_mask}, if the model has one.
 */
public final class OrtReduction {
  /** As a mask: every token counts. */
  public static final String NO_MASK = "none";

  private final String expression;
  private final String tokenAxis;

  private OrtReduction(String expression, String tokenAxis) {
    this.expression = expression;
    this.tokenAxis = tokenAxis;
  }

  /** Starts from an output of the model. */
  public static OrtReduction of(String output) {
    return new OrtReduction(Objects.requireNonNull(output, "output"), "");
  }

  /** Starts from an output whose token axis the model does not show. */
  public static OrtReduction of(String output, int tokenAxis) {
    return new OrtReduction(Objects.requireNonNull(output, "output"), ", " + tokenAxis);
  }

  /** Starts from the model's first output, whatever its name. */
  public static OrtReduction ofFirstOutput() {
    return of("");
  }

  /** Takes the mean of each row's tokens. */
  public OrtReduction mean() {
    return then("mean", tokenAxis);
  }

  /** Takes the mean of each row's tokens, by this input or by {@link #NO_MASK}. */
  public OrtReduction mean(String mask) {
    return pool("mean", mask);
  }

  /** Takes each row's first token. */
  public OrtReduction first() {
    return then("first", tokenAxis);
  }

  /** Takes each row's first token, by this input or by {@link #NO_MASK}. */
  public OrtReduction first(String mask) {
    return pool("first", mask);
  }

  /** Takes each row's last token. */
  public OrtReduction last() {
    return then("last", tokenAxis);
  }

  /** Takes each row's last token, by this input or by {@link #NO_MASK}. */
  public OrtReduction last(String mask) {
    return pool("last", mask);
  }

  /** Scales each vector along the last axis to a Euclidean length of 1. Zeros stay zeros. */
  public OrtReduction normalize() {
    return then("normalize", "");
  }

  /** Ends with the index of the largest value along the last axis, as int64. */
  public OrtReduction argmax() {
    return then("argmax", "");
  }

  /**
   * Ends with the {@code k} largest values along the last axis, largest first. A reduction called
   * {@code best} then makes the two outputs {@code best.values} and {@code best.indices}.
   */
  public OrtReduction topK(int k) {
    return then("top_k", ", " + k);
  }

  /** Returns it as the other languages write it, such as {@code normalize(mean(hidden))}. */
  @Override
  public String toString() {
    return expression;
  }

  private OrtReduction pool(String function, String mask) {
    return then(function, ", " + Objects.requireNonNull(mask, "mask") + tokenAxis);
  }

  private OrtReduction then(String function, String arguments) {
    return new OrtReduction(function + "(" + expression + arguments + ")", tokenAxis);
  }
}
