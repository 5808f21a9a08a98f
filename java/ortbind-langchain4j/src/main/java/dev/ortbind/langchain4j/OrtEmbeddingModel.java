package dev.ortbind.langchain4j;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import dev.langchain4j.model.embedding.request.EmbeddingInput;
import dev.langchain4j.model.embedding.request.EmbeddingParameter;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.embedding.request.EmbeddingRequestParameters;
import dev.langchain4j.model.embedding.response.EmbeddingResponse;
import dev.langchain4j.model.output.TokenUsage;
import dev.ortbind.text.OrtEmbedder;
import dev.ortbind.text.OrtEmbedding;
import dev.ortbind.text.OrtTextKind;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * An {@link OrtEmbedder} as LangChain4j's embedding model. A request's input type chooses the
 * model's prompt for queries or for documents. A model that has those, and no default prompt,
 * refuses a request without one.
 *
 * {@snippet :
 * EmbeddingModel model = new OrtEmbeddingModel(OrtEmbedder.builder(Path.of("e5-small-v2")).open());
 * }
 */
public final class OrtEmbeddingModel implements EmbeddingModel {
  private final OrtEmbedder embedder;
  private final List<EmbeddingModelListener> listeners;

  /** Wraps an embedder. */
  public OrtEmbeddingModel(OrtEmbedder embedder) {
    this(embedder, List.of());
  }

  /** Wraps an embedder, with listeners for each request. */
  public OrtEmbeddingModel(OrtEmbedder embedder, List<EmbeddingModelListener> listeners) {
    this.embedder = Objects.requireNonNull(embedder, "embedder");
    this.listeners = List.copyOf(listeners);
  }

  @Override
  public EmbeddingResponse doEmbed(EmbeddingRequest request) {
    List<String> texts = request.inputs().stream().map(EmbeddingInput::text).toList();
    return response(request, embedder.embedAll(texts, kind(request)));
  }

  @Override
  public CompletableFuture<EmbeddingResponse> doEmbedAsync(EmbeddingRequest request) {
    OrtTextKind kind = kind(request);
    return Futures.submitAll(
        request.inputs().stream().map(EmbeddingInput::text).toList(),
        text -> embedder.submit(text, kind),
        embeddings -> response(request, embeddings));
  }

  @Override
  public Set<EmbeddingParameter<?>> supportedParameters() {
    return Set.of(
        EmbeddingRequestParameters.MODEL_NAME,
        EmbeddingRequestParameters.DIMENSIONS,
        EmbeddingRequestParameters.INPUT_TYPE);
  }

  @Override
  public List<EmbeddingModelListener> listeners() {
    return listeners;
  }

  @Override
  public int dimension() {
    return embedder.dimensions();
  }

  @Override
  public String modelName() {
    return embedder.name();
  }

  private EmbeddingResponse response(EmbeddingRequest request, List<OrtEmbedding> embeddings) {
    int dimensions = Objects.requireNonNullElse(request.dimensions(), dimension());
    return EmbeddingResponse.builder()
        .embeddings(
            embeddings.stream().map(each -> Embedding.from(each.vector(dimensions))).toList())
        .modelName(modelName())
        .tokenUsage(new TokenUsage(embeddings.stream().mapToInt(OrtEmbedding::tokens).sum()))
        .build();
  }

  /** LangChain4j's ingestor and retriever give none by default, and would lose the prompts. */
  private boolean needsInputType() {
    String prompts = embedder.prompt(OrtTextKind.QUERY) + embedder.prompt(OrtTextKind.DOCUMENT);
    return embedder.prompt(OrtTextKind.PLAIN).isEmpty() && !prompts.isEmpty();
  }

  private OrtTextKind kind(EmbeddingRequest request) {
    Conversations.checkModelName(request.modelName(), modelName());
    if (request.inputType() == null && needsInputType()) {
      throw new IllegalArgumentException(
          modelName()
              + " has prompts for queries and documents, so a request needs an input type: set"
              + " embeddingInputType on the ingestor and on the retriever. For an index without"
              + " prompts, set both prompts to \"\" on the embedder");
    }
    return switch (request.inputType()) {
      case null -> OrtTextKind.PLAIN;
      case QUERY -> OrtTextKind.QUERY;
      case DOCUMENT -> OrtTextKind.DOCUMENT;
    };
  }
}
