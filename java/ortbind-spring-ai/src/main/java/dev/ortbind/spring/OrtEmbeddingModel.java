package dev.ortbind.spring;

import dev.ortbind.text.OrtEmbedder;
import dev.ortbind.text.OrtEmbedding;
import dev.ortbind.text.OrtTextKind;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.document.Document;
import org.springframework.ai.document.MetadataMode;
import org.springframework.ai.embedding.BatchingStrategy;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.embedding.EmbeddingResponseMetadata;
import org.springframework.ai.embedding.observation.DefaultEmbeddingModelObservationConvention;
import org.springframework.ai.embedding.observation.EmbeddingModelObservationContext;
import org.springframework.ai.embedding.observation.EmbeddingModelObservationDocumentation;

/**
 * An {@link OrtEmbedder} as Spring AI's embedding model.
 *
 * <p>If the model has prompts, a {@link Document} gets the one for documents, and {@link
 * #embed(String)}, with which vector stores search, the one for queries. Lists of strings get the
 * default prompt.
 */
public final class OrtEmbeddingModel implements EmbeddingModel, AutoCloseable {
  private final OrtEmbedder embedder;
  private final MetadataMode metadataMode;
  private final ObservationRegistry observations;
  private final OpenCalls calls = new OpenCalls();

  /** Takes over an embedder. A document's metadata is not embedded. */
  public OrtEmbeddingModel(OrtEmbedder embedder) {
    this(embedder, MetadataMode.NONE, ObservationRegistry.NOOP);
  }

  /** Takes over an embedder, and reports each call to a registry. */
  public OrtEmbeddingModel(
      OrtEmbedder embedder, MetadataMode metadataMode, ObservationRegistry observations) {
    this.embedder = Objects.requireNonNull(embedder, "embedder");
    this.metadataMode = Objects.requireNonNull(metadataMode, "metadataMode");
    this.observations = Objects.requireNonNull(observations, "observations");
  }

  /** Lends the embedder, which closes with this. */
  public OrtEmbedder embedder() {
    return embedder;
  }

  @Override
  public EmbeddingResponse call(EmbeddingRequest request) {
    return respond(request.getInstructions(), request.getOptions(), OrtTextKind.PLAIN);
  }

  @Override
  public float[] embed(String query) {
    return respond(List.of(query), null, OrtTextKind.QUERY).getResult().getOutput();
  }

  @Override
  public float[] embed(Document document) {
    return embedDocuments(List.of(document), null).getFirst();
  }

  /** The strategy is not used, since the embedder forms its own batches. */
  @Override
  public List<float[]> embed(
      List<Document> documents, @Nullable EmbeddingOptions options, BatchingStrategy strategy) {
    return embedDocuments(documents, options);
  }

  @Override
  public String getEmbeddingContent(Document document) {
    if (!document.isText()) {
      throw new IllegalArgumentException("the document " + document.getId() + " has no text");
    }
    return document.getFormattedContent(metadataMode);
  }

  @Override
  public int dimensions() {
    return embedder.dimensions();
  }

  /** Refuses new calls, gives those in progress 30 seconds, and closes the embedder. */
  @Override
  public void close() {
    calls.drain();
    embedder.close();
  }

  private List<float[]> embedDocuments(
      List<Document> documents, @Nullable EmbeddingOptions options) {
    List<String> texts = documents.stream().map(this::getEmbeddingContent).toList();
    return respond(texts, options, OrtTextKind.DOCUMENT).getResults().stream()
        .map(Embedding::getOutput)
        .toList();
  }

  private EmbeddingResponse respond(
      List<String> texts, @Nullable EmbeddingOptions given, OrtTextKind kind) {
    Prompts.checkModelName(given == null ? null : given.getModel(), embedder.name());
    int dimensions =
        Objects.requireNonNullElse(given == null ? null : given.getDimensions(), dimensions());
    var options = EmbeddingOptions.builder().model(embedder.name()).dimensions(dimensions).build();
    var context =
        EmbeddingModelObservationContext.builder()
            .embeddingRequest(new EmbeddingRequest(texts, options))
            .provider(OrtAutoConfiguration.PROVIDER)
            .build();
    return EmbeddingModelObservationDocumentation.EMBEDDING_MODEL_OPERATION
        .observation(
            null, new DefaultEmbeddingModelObservationConvention(), () -> context, observations)
        .observe(
            () -> {
              var embeddings = calls.during(() -> embedder.embedAll(texts, kind));
              EmbeddingResponse response = response(embeddings, dimensions);
              context.setResponse(response);
              return response;
            });
  }

  private EmbeddingResponse response(List<OrtEmbedding> embeddings, int dimensions) {
    int tokens = embeddings.stream().mapToInt(OrtEmbedding::tokens).sum();
    return new EmbeddingResponse(
        IntStream.range(0, embeddings.size())
            .mapToObj(i -> new Embedding(embeddings.get(i).vector(dimensions), i))
            .toList(),
        new EmbeddingResponseMetadata(embedder.name(), new DefaultUsage(tokens, 0)));
  }
}
