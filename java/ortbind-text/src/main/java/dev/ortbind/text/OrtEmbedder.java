package dev.ortbind.text;

import dev.ortbind.OrtBatcherStatistics;
import dev.ortbind.OrtRequestOptions;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns texts into vectors. It serves any number of threads, whose texts share batches. Failures
 * are {@link dev.ortbind.OrtBindException}s.
 *
 * {@snippet :
 * try (var embedder = OrtEmbedder.builder(Path.of("all-MiniLM-L6-v2")).open()) {
 *   float[][] vectors = embedder.embed(List.of("a sentence", "another"));
 * }
 * }
 */
public final class OrtEmbedder implements AutoCloseable {
  private final String name;
  private final OrtTokenizer tokenizer;
  private final LengthLimit limit;
  private final Map<OrtTextKind, String> prompts;
  private final boolean lowerCase;
  private final boolean normalize;
  private final int dimensions;
  private final String description;
  private final Encoder encoder;

  private OrtEmbedder(Builder builder, OrtTokenizer tokenizer) {
    this.tokenizer = tokenizer;
    name = builder.folder.name();
    var steps = new SentenceSteps(builder.folder);
    if (steps.areListed() && builder.maxTokens == null) {
      builder.folder.require(LengthLimit.SENTENCE_CONFIG);
    }
    limit = new LengthLimit(builder, tokenizer);
    lowerCase = steps.lowerCase;
    prompts = steps.prompts();
    prompts.putAll(builder.prompts);
    for (String prompt : prompts.values()) {
      limit.roomBeside(tokenizer.frame.ownTokens() + encode(prompt).length, 1);
      if (!prompt.isEmpty()) {
        steps.requirePromptsPooled();
      }
    }

    PooledModel model =
        PooledModel.open(
            () -> builder.newSession(Encoder::usualFiles), steps, builder.pooling, builder.output);
    Encoder opened = null;
    boolean normalizesItself;
    try {
      opened = new Encoder(builder, model.session(), model.output().name());
      encoder = opened;
      float[] sample = sample();
      int width = sample.length;
      normalizesItself = model.pooling().isEmpty() && OrtEmbedding.hasUnitLength(sample);
      if (normalizesItself && Boolean.FALSE.equals(builder.normalize)) {
        throw Failures.unsupported("the ONNX file normalises by itself, which cannot be undone");
      }
      dimensions =
          Optional.ofNullable(builder.dimensions)
              .or(() -> steps.config.size("truncate_dim"))
              .orElse(width);
      OrtEmbedding.checkDimensions(dimensions, width);
    } catch (RuntimeException failure) {
      if (opened != null) {
        opened.close();
      }
      model.session().close();
      throw failure;
    }

    boolean pools = model.pooling().isPresent();
    normalize =
        normalizesItself
            || Optional.ofNullable(builder.normalize).or(steps::normalizes).orElse(pools);
    boolean hasOwnLimit =
        builder.maxTokens != null || builder.folder.has(LengthLimit.SENTENCE_CONFIG);
    boolean byDefault = pools && builder.pooling == null && steps.pooling().isEmpty();
    description =
        "%s: %s%s, %snormalised, %d dimensions, at most %d tokens%s"
            .formatted(
                name,
                model.describe(),
                byDefault ? " (the default, as its folder has no pooling settings)" : "",
                normalize ? "" : "not ",
                dimensions,
                limit.maxTokens,
                hasOwnLimit ? "" : " (set maxTokens if the model was trained on fewer)");
    System.getLogger("dev.ortbind.text")
        .log(byDefault || !hasOwnLimit ? Level.INFO : Level.DEBUG, description);
  }

  /** The settings of an embedder. It can open any number of them. */
  public static final class Builder extends OrtEncoderBuilder<Builder> {
    private final Map<OrtTextKind, String> prompts = new EnumMap<>(OrtTextKind.class);
    private @Nullable OrtPooling pooling;
    private @Nullable Boolean normalize;
    private @Nullable Integer dimensions;
    private @Nullable String output;

    private Builder(ModelFolder folder) {
      super(folder);
    }

    @Override
    Builder self() {
      return this;
    }

    /** Chooses the pooling. If the folder names none either, it is the mean. */
    public Builder pooling(OrtPooling pooling) {
      this.pooling = Objects.requireNonNull(pooling, "pooling");
      return this;
    }

    /**
     * Sets whether vectors are scaled to length 1. If the folder does not say, they are, unless the
     * ONNX file pools by itself.
     */
    public Builder normalize(boolean on) {
      normalize = on;
      return this;
    }

    /** Shortens every vector, as {@link OrtEmbedding#vector(int)} does. */
    public Builder dimensions(int count) {
      dimensions = Failures.requirePositive("dimensions", count);
      return this;
    }

    /** Sets what goes before each text of {@link OrtTextKind#PLAIN}. */
    public Builder prompt(String prompt) {
      return prompt(OrtTextKind.PLAIN, prompt);
    }

    /** Sets what goes before each query, such as {@code "query: "}. */
    public Builder queryPrompt(String prompt) {
      return prompt(OrtTextKind.QUERY, prompt);
    }

    /** Sets what goes before each document, such as {@code "passage: "}. */
    public Builder documentPrompt(String prompt) {
      return prompt(OrtTextKind.DOCUMENT, prompt);
    }

    /**
     * Names the model's output, which has a vector for each token or for each text. By default it
     * is {@code sentence_embedding}, {@code last_hidden_state} or {@code token_embeddings}.
     */
    public Builder output(String name) {
      output = Objects.requireNonNull(name, "name");
      return this;
    }

    /** Reads the folder and loads the model. */
    public OrtEmbedder open() {
      return openWithTokenizer(tokenizer -> new OrtEmbedder(this, tokenizer));
    }

    private Builder prompt(OrtTextKind kind, String prompt) {
      prompts.put(kind, Objects.requireNonNull(prompt, "prompt"));
      return this;
    }
  }

  /** Starts an embedder on a model's folder. */
  public static Builder builder(Path folder) {
    return new Builder(ModelFolder.of(folder));
  }

  /** Starts an embedder on a folder of the class path, such as {@code models/minilm}. */
  public static Builder builder(ClassLoader loader, String folder) {
    return new Builder(ModelFolder.of(loader, folder));
  }

  /** Returns the vector of a text. */
  public float[] embed(String text) {
    return encoder.run(prepare(text, OrtTextKind.PLAIN)).vector();
  }

  /** Returns the vectors of some texts, in their order. */
  public float[][] embed(List<String> texts) {
    return vectors(embedAll(texts, OrtTextKind.PLAIN));
  }

  /** Returns the vector of a query. */
  public float[] embedQuery(String query) {
    return encoder.run(prepare(query, OrtTextKind.QUERY)).vector();
  }

  /** Returns the vectors of some documents, in their order. */
  public float[][] embedDocuments(List<String> documents) {
    return vectors(embedAll(documents, OrtTextKind.DOCUMENT));
  }

  /**
   * Returns the vectors of some texts with their counts of tokens. If one fails, the exception
   * gives its index; {@link #submit} keeps the outcomes apart.
   */
  public List<OrtEmbedding> embedAll(List<String> texts, OrtTextKind kind) {
    return texts.size() == 1
        ? List.of(encoder.run(prepare(texts.getFirst(), kind)))
        : Pipeline.all(texts, text -> submit(text, kind));
  }

  /** Like {@link #submit(String, OrtTextKind)}, for a plain text. */
  public CompletableFuture<OrtEmbedding> submit(String text) {
    return submit(text, OrtTextKind.PLAIN);
  }

  /**
   * Tokenizes a text and queues it, waiting only while the queue is full. A text that is refused
   * fails its own future. Cancelling the future withdraws the text.
   */
  public CompletableFuture<OrtEmbedding> submit(String text, OrtTextKind kind) {
    return submit(text, kind, Encoder.WAIT);
  }

  /** Queues a text with a priority or a time-out. It waits for room only if the options say so. */
  public CompletableFuture<OrtEmbedding> submit(
      String text, OrtTextKind kind, OrtRequestOptions options) {
    return encoder.submit(() -> prepare(text, kind), options);
  }

  /** Like {@link #stream(Stream, OrtTextKind, LongConsumer)}, for plain texts. */
  public Stream<OrtEmbedding> stream(Stream<String> texts) {
    return stream(texts, OrtTextKind.PLAIN, count -> {});
  }

  /**
   * Embeds any number of texts in their order. Another thread reads them, at most 512 ahead of the
   * results. Close the stream, which withdraws those and closes {@code texts}. A text that fails
   * ends the stream, with its index.
   *
   * @param progress gets the number of results so far after each, on the reader's thread
   */
  public Stream<OrtEmbedding> stream(
      Stream<String> texts, OrtTextKind kind, LongConsumer progress) {
    return Pipeline.stream(texts, text -> submit(text, kind), progress);
  }

  /** Returns the name of the model's folder. */
  public String name() {
    return name;
  }

  /** Returns what goes before each text of a kind, which may be empty. */
  public String prompt(OrtTextKind kind) {
    return Objects.requireNonNull(prompts.get(kind), "kind");
  }

  /** Returns the length of a vector. */
  public int dimensions() {
    return dimensions;
  }

  /** Returns the longest input, with the prompt and the model's start and end tokens. */
  public int maxTokens() {
    return limit.maxTokens;
  }

  /** Returns how many texts have been cut so far. */
  public long truncatedTexts() {
    return limit.cuts();
  }

  /** Returns the canonical name of the device, such as {@code cuda:0}. */
  public String device() {
    return encoder.session.device();
  }

  /** Returns why {@code auto} chose the device, or an empty string if it was named. */
  public String deviceReason() {
    return encoder.session.deviceReason();
  }

  /** Lends the tokenizer, which closes with this. */
  public OrtTokenizer tokenizer() {
    return tokenizer;
  }

  /** Returns the batcher's statistics. Each part of a split text is a request there. */
  public OrtBatcherStatistics statistics() {
    return encoder.statistics();
  }

  /** Unloads the model. Texts that are still queued fail as {@code CANCELLED}. */
  @Override
  public void close() {
    try (tokenizer) {
      encoder.close();
    }
  }

  /** Returns the settings in effect, and says if the pooling is only the default. */
  @Override
  public String toString() {
    return description;
  }

  private Encoder.Work<OrtEmbedding> prepare(String text, OrtTextKind kind) {
    String prompt = prompt(kind);
    long[] ids = encode(prompt + Objects.requireNonNull(text, "text"));
    Frame frame = tokenizer.frame;
    int room = limit.maxTokens - frame.ownTokens();
    if (ids.length <= room) {
      return whole(ids, 0);
    }
    limit.refuseIfChosen(ids.length + frame.ownTokens());
    if (limit.policy == OrtLongText.SPLIT) {
      return split(ids, encode(prompt), room);
    }
    limit.reportTruncation(ids.length - room);
    return whole(limit.cut(ids, room), ids.length - room);
  }

  private Encoder.Work<OrtEmbedding> whole(long[] ids, int truncatedTokens) {
    Frame.Row row = tokenizer.frame.around(ids);
    int tokens = row.ids.length;
    return new Encoder.Work<>(
        List.of(row),
        pooled ->
            new OrtEmbedding(pooled.getFirst(), dimensions, normalize, tokens, truncatedTokens));
  }

  private Encoder.Work<OrtEmbedding> split(long[] ids, long[] prompt, int room) {
    // Each part starts with the prompt, less any last token of it that has merged with the text.
    int shared = Arrays.mismatch(ids, prompt);
    List<long[]> parts = LengthLimit.split(ids, shared, room - shared);
    List<Frame.Row> rows =
        parts.stream()
            .map(part -> LongStream.concat(Arrays.stream(ids, 0, shared), Arrays.stream(part)))
            .map(part -> tokenizer.frame.around(part.toArray()))
            .toList();
    int tokens = rows.stream().mapToInt(row -> row.ids.length).sum();
    return new Encoder.Work<>(
        rows,
        pooled -> {
          float[] mean = new float[dimensions];
          for (int part = 0; part < parts.size(); part++) {
            float weight = (float) parts.get(part).length / (ids.length - shared);
            for (int i = 0; i < dimensions; i++) {
              mean[i] += weight * pooled.get(part)[i];
            }
          }
          return new OrtEmbedding(mean, dimensions, normalize, tokens, 0);
        });
  }

  /** Strips the text first, as sentence-transformers does. */
  private long[] encode(String text) {
    String stripped = PythonText.strip(text);
    return tokenizer.encode(lowerCase ? stripped.toLowerCase(Locale.ROOT) : stripped);
  }

  /** A vector as the model gives it, which shows its width and whether it is normalised. */
  private float[] sample() {
    Frame.Row row = tokenizer.frame.around(encode("a"));
    return encoder.runApart(row);
  }

  private static float[][] vectors(List<OrtEmbedding> embeddings) {
    return embeddings.stream().map(OrtEmbedding::vector).toArray(float[][]::new);
  }
}
