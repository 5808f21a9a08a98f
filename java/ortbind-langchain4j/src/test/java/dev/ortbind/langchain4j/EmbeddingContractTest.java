package dev.ortbind.langchain4j;

import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.common.AbstractEmbeddingModelIT;
import dev.langchain4j.model.embedding.listener.EmbeddingModelListener;
import dev.ortbind.text.OrtEmbedder;
import java.util.List;

/** LangChain4j's own tests of an embedding model. */
final class EmbeddingContractTest extends AbstractEmbeddingModelIT {
  @Override
  protected List<EmbeddingModel> models() {
    return List.of(new OrtEmbeddingModel(Models.EMBEDDER));
  }

  @Override
  protected EmbeddingModel modelWith(EmbeddingModelListener listener) {
    return new OrtEmbeddingModel(Models.EMBEDDER, List.of(listener));
  }

  @Override
  protected EmbeddingModel failingModelWith(EmbeddingModelListener listener) {
    OrtEmbedder closed = OrtEmbedder.builder(Models.file("ALL_MINILM")).open();
    closed.close();
    return new OrtEmbeddingModel(closed, List.of(listener));
  }

  @Override
  protected boolean supportsImageInput() {
    return false;
  }
}
