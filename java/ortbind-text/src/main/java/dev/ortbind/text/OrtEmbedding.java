package dev.ortbind.text;

import java.util.Arrays;

/** The vector of one text, and how much of the text it stands for. */
public final class OrtEmbedding {
  private final float[] pooled;
  private final int dimensions;
  private final boolean normalize;
  private final int tokens;
  private final int truncatedTokens;

  OrtEmbedding(float[] pooled, int dimensions, boolean normalize, int tokens, int truncatedTokens) {
    this.pooled = pooled;
    this.dimensions = dimensions;
    this.normalize = normalize;
    this.tokens = tokens;
    this.truncatedTokens = truncatedTokens;
  }

  /** Returns the vector, in a new array. */
  public float[] vector() {
    return vector(dimensions);
  }

  /**
   * Returns the start of the vector, normalised again if the embedder normalises. That keeps its
   * meaning only with a model that was trained for it (Matryoshka).
   */
  public float[] vector(int dimensions) {
    checkDimensions(dimensions, this.dimensions);
    float[] vector = Arrays.copyOf(pooled, dimensions);
    double length = length(vector);
    if (normalize && length > 0) {
      for (int i = 0; i < dimensions; i++) {
        vector[i] = (float) (vector[i] / length);
      }
    }
    return vector;
  }

  /** Returns how many tokens the model read, with the prompt and its start and end tokens. */
  public int tokens() {
    return tokens;
  }

  /** Returns how many tokens of the text were left out because it was too long. */
  public int truncatedTokens() {
    return truncatedTokens;
  }

  /** Within the rounding of float16. */
  static boolean hasUnitLength(float[] vector) {
    return Math.abs(length(vector) - 1) < 2e-3;
  }

  private static double length(float[] vector) {
    double squares = 0;
    for (float value : vector) {
      squares += (double) value * value;
    }
    return Math.sqrt(squares);
  }

  static void checkDimensions(int wanted, int most) {
    if (wanted < 1 || wanted > most) {
      throw Failures.invalidArgument("dimensions must be from 1 to " + most + ", not " + wanted);
    }
  }
}
