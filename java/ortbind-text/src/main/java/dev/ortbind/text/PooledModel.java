package dev.ortbind.text;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtPort;
import dev.ortbind.OrtReduction;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A session with an output that has one vector for each text.
 *
 * @param pooling absent if the ONNX file pools by itself
 */
record PooledModel(IoBindingSession session, OrtPort output, Optional<OrtPooling> pooling) {
  private static final String REDUCED = "ortbind_embedding";
  private static final String SENTENCE_OUTPUT = "sentence_embedding";
  private static final Set<String> TOKEN_OUTPUTS = Set.of("last_hidden_state", "token_embeddings");

  /**
   * Opens a model, and has it pool on its device unless it does so already.
   *
   * @param chosen the user's pooling, which goes before the file's own
   * @param output the user's output
   */
  static PooledModel open(
      Supplier<IoBindingSession.Builder> sessions,
      SentenceSteps steps,
      @Nullable OrtPooling chosen,
      @Nullable String output) {
    OrtPooling pooling = chosen != null ? chosen : steps.pooling().orElse(OrtPooling.MEAN);
    IoBindingSession session = openReduced(sessions, pooling, output, chosen != null);
    try {
      Optional<OrtPort> reduced = find(session, REDUCED);
      Optional<OrtPort> own =
          find(session, output != null ? output : SENTENCE_OUTPUT)
              .filter(port -> chosen == null && port.shape().length == 2);
      if (own.isPresent()) {
        // Any other output may stop short of the folder's last step.
        if (!own.get().name().equals(SENTENCE_OUTPUT)) {
          steps.requireOnly("Transformer", "Pooling", "Normalize");
        }
        return new PooledModel(session, own.get(), Optional.empty());
      }
      boolean known = TOKEN_OUTPUTS.contains(session.outputs().getFirst().name());
      if (reduced.isEmpty() || (output == null && !known)) {
        throw Failures.invalidModel(
            "the model gives %s. If one of these is an embedding, choose it with output"
                .formatted(
                    session.outputs().stream().filter(o -> !o.name().equals(REDUCED)).toList()));
      }
      steps.requireOnly("Transformer", "Pooling", "Normalize");
      if (chosen == null) {
        steps.requireKnownPooling();
      }
      return new PooledModel(session, reduced.get(), Optional.of(pooling));
    } catch (RuntimeException failure) {
      session.close();
      throw failure;
    }
  }

  String describe() {
    return pooling
        .map(each -> each.name().toLowerCase(Locale.ROOT) + " pooling")
        .orElse("the output " + output.name());
  }

  /** Its outputs are known only once it is open, so the usual case is tried first. */
  private static IoBindingSession openReduced(
      Supplier<IoBindingSession.Builder> sessions,
      OrtPooling pooling,
      @Nullable String output,
      boolean required) {
    OrtReduction tokens = output == null ? OrtReduction.ofFirstOutput() : OrtReduction.of(output);
    OrtReduction reduction =
        switch (pooling) {
          case MEAN -> tokens.mean();
          case FIRST -> tokens.first();
          case LAST -> tokens.last();
        };
    try {
      return sessions.get().reduce(REDUCED, reduction).keepUnreduced(true).open();
    } catch (OrtBindException failure) {
      if (required || failure.code() != OrtBindException.Code.SHAPE_MISMATCH) {
        throw failure;
      }
      return sessions.get().open();
    }
  }

  private static Optional<OrtPort> find(IoBindingSession session, String name) {
    return session.outputs().stream().filter(port -> port.name().equals(name)).findFirst();
  }
}
