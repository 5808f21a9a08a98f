package dev.ortbind.text;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBatcherStatistics;
import dev.ortbind.OrtPort;
import dev.ortbind.OrtRequestOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Scores how well documents answer a query, with a cross-encoder. It serves any number of threads,
 * whose documents share batches. Failures are {@link dev.ortbind.OrtBindException}s.
 *
 * {@snippet :
 * try (var reranker = OrtReranker.builder(Path.of("ms-marco-MiniLM-L6-v2")).open()) {
 *   float[] scores = reranker.score("a query", List.of("a document", "another"));
 * }
 * }
 */
public final class OrtReranker implements AutoCloseable {
  private final String name;
  private final OrtTokenizer tokenizer;
  private final Frame frame;
  private final LengthLimit limit;
  private final int room;
  private final boolean sigmoid;
  private final Encoder encoder;

  private OrtReranker(Builder builder, OrtTokenizer tokenizer) {
    this.tokenizer = tokenizer;
    name = builder.folder.name();
    frame = tokenizer.engine.frame(2);
    limit = new LengthLimit(builder, tokenizer);
    room = limit.roomBeside(frame.ownTokens(), 2);
    var steps = new SentenceSteps(builder.folder);
    steps.requireOnly("Transformer");
    sigmoid = builder.sigmoid != null ? builder.sigmoid : readSigmoid(builder.folder, steps.config);

    IoBindingSession session = builder.newSession(Encoder::usualFiles).open();
    try {
      OrtPort output = session.outputs().getFirst();
      long[] shape = output.shape();
      if (shape.length > 2 || (shape.length == 2 && shape[1] > 1)) {
        throw notAReranker(output.toString());
      }
      encoder = new Encoder(builder, session, output.name());
    } catch (RuntimeException failure) {
      session.close();
      throw failure;
    }
  }

  /** The settings of a reranker. It can open any number of them. */
  public static final class Builder extends OrtEncoderBuilder<Builder> {
    private @Nullable Boolean sigmoid;

    private Builder(ModelFolder folder) {
      super(folder);
    }

    @Override
    Builder self() {
      return this;
    }

    /**
     * Sets whether a score is the sigmoid of the model's logit, between 0 and 1, or the logit
     * itself. If the folder does not say, it is the sigmoid, as in sentence-transformers.
     */
    public Builder sigmoid(boolean on) {
      sigmoid = on;
      return this;
    }

    /** Reads the folder and loads the model. */
    public OrtReranker open() {
      return openWithTokenizer(tokenizer -> new OrtReranker(this, tokenizer));
    }
  }

  /** Starts a reranker on a model's folder. */
  public static Builder builder(Path folder) {
    return new Builder(ModelFolder.of(folder));
  }

  /** Starts a reranker on a folder of the class path. */
  public static Builder builder(ClassLoader loader, String folder) {
    return new Builder(ModelFolder.of(loader, folder));
  }

  /** Returns the score of one document. */
  public float score(String query, String document) {
    return encoder.run(prepare(tokenizer.encode(query), document)).value();
  }

  /** Returns the scores of some documents, in their order. */
  public float[] score(String query, List<String> documents) {
    List<OrtScore> scores = scoreAll(query, documents);
    float[] values = new float[scores.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = scores.get(i).value();
    }
    return values;
  }

  /**
   * Returns the scores of some documents with their counts of tokens. If one fails, the exception
   * gives its index; {@link #submit} keeps the outcomes apart.
   */
  public List<OrtScore> scoreAll(String query, List<String> documents) {
    long[] ids = tokenizer.encode(query);
    return Pipeline.all(documents, each -> encoder.submit(() -> prepare(ids, each), Encoder.WAIT));
  }

  /**
   * Tokenizes a pair and queues it, waiting only while the queue is full. A pair that is refused
   * fails its own future. Cancelling the future withdraws the pair.
   */
  public CompletableFuture<OrtScore> submit(String query, String document) {
    return submit(query, document, Encoder.WAIT);
  }

  /** Queues a pair with a priority or a time-out. It waits for room only if the options say so. */
  public CompletableFuture<OrtScore> submit(
      String query, String document, OrtRequestOptions options) {
    return encoder.submit(() -> prepare(tokenizer.encode(query), document), options);
  }

  /** Returns the name of the model's folder. */
  public String name() {
    return name;
  }

  /** Returns the longest input: a query, a document and the model's own tokens. */
  public int maxTokens() {
    return limit.maxTokens;
  }

  /** Returns how many pairs have been cut so far. */
  public long truncatedTexts() {
    return limit.cuts();
  }

  /** Returns the canonical name of the device, such as {@code cuda:0}. */
  public String device() {
    return encoder.session.device();
  }

  /** Lends the tokenizer, which closes with this. */
  public OrtTokenizer tokenizer() {
    return tokenizer;
  }

  /** Returns the batcher's statistics. Each part of a split document is a request there. */
  public OrtBatcherStatistics statistics() {
    return encoder.statistics();
  }

  /** Unloads the model. Pairs that are still queued fail as {@code CANCELLED}. */
  @Override
  public void close() {
    try (tokenizer) {
      encoder.close();
    }
  }

  private Encoder.Work<OrtScore> prepare(long[] query, String text) {
    long[] document = tokenizer.encode(Objects.requireNonNull(text, "document"));
    int length = query.length + document.length;
    if (length <= room) {
      return work(List.of(frame.around(query, document)), 0);
    }
    limit.refuseIfChosen(length + frame.ownTokens());
    // The longer text gives way first. If both must, it gets the odd token.
    int shorter = Math.min(Math.min(query.length, document.length), room / 2);
    long[] kept = limit.cut(query, query.length > document.length ? room - shorter : shorter);
    int left = room - kept.length;
    boolean split = limit.policy == OrtLongText.SPLIT;
    List<long[]> parts =
        split ? LengthLimit.split(document, 0, left) : List.of(limit.cut(document, left));
    int truncatedTokens = split ? query.length - kept.length : length - room;
    if (truncatedTokens > 0) {
      limit.reportTruncation(truncatedTokens);
    }
    return work(parts.stream().map(part -> frame.around(kept, part)).toList(), truncatedTokens);
  }

  private Encoder.Work<OrtScore> work(List<Frame.Row> rows, int truncatedTokens) {
    int tokens = rows.stream().mapToInt(row -> row.ids.length).sum();
    return new Encoder.Work<>(
        rows,
        outputs -> {
          double best = outputs.stream().mapToDouble(OrtReranker::logit).max().orElseThrow();
          double value = sigmoid ? 1 / (1 + Math.exp(-best)) : best;
          return new OrtScore((float) value, tokens, truncatedTokens);
        });
  }

  private static double logit(float[] output) {
    if (output.length != 1) {
      throw notAReranker(output.length + " numbers");
    }
    return output[0];
  }

  private static RuntimeException notAReranker(String output) {
    return Failures.invalidModel("a reranker gives one number for a pair, not " + output);
  }

  /** Versions of sentence-transformers have kept the activation in three places. */
  private static boolean readSigmoid(ModelFolder folder, Settings sentenceConfig) {
    Settings config = folder.settings("config.json");
    String activation =
        sentenceConfig
            .string("activation_fn")
            .or(() -> config.child("sentence_transformers").string("activation_fn"))
            .or(() -> config.string("sbert_ce_default_activation_function"))
            .orElse("torch.nn.Sigmoid");
    return switch (activation.replaceFirst("^torch\\.nn.*\\.", "")) {
      case "Sigmoid" -> true;
      case "Identity" -> false;
      default ->
          throw Failures.unsupported(
              "%s asks for the activation %s. Choose one that ortbind has, with sigmoid"
                  .formatted(folder.describe(""), activation));
    };
  }
}
