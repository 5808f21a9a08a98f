package example;

import dev.langchain4j.data.document.loader.FileSystemDocumentLoader;
import dev.langchain4j.data.document.splitter.DocumentSplitters;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.request.EmbeddingInputType;
import dev.langchain4j.rag.DefaultRetrievalAugmentor;
import dev.langchain4j.rag.content.aggregator.ReRankingContentAggregator;
import dev.langchain4j.rag.content.retriever.EmbeddingStoreContentRetriever;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.Result;
import dev.langchain4j.store.embedding.EmbeddingStoreIngestor;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import dev.ortbind.langchain4j.OrtChatModel;
import dev.ortbind.langchain4j.OrtEmbeddingModel;
import dev.ortbind.langchain4j.OrtScoringModel;
import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtEmbedder;
import dev.ortbind.text.OrtReranker;
import java.nio.file.Path;

/** Answers a question about text files. Arguments: EMBEDDER RERANKER CHAT FOLDER QUESTION. */
public final class Ask {
  interface Assistant {
    Result<String> answer(String question);
  }

  public static void main(String[] arguments) {
    try (var embedder = OrtEmbedder.builder(Path.of(arguments[0])).device("auto").open();
        var reranker = OrtReranker.builder(Path.of(arguments[1])).device("auto").open();
        var chat = OrtChat.builder(Path.of(arguments[2])).device("auto").open()) {
      var documents = FileSystemDocumentLoader.loadDocumentsRecursively(arguments[3]);
      var vectors = new OrtEmbeddingModel(embedder);
      var store = new InMemoryEmbeddingStore<TextSegment>();
      var ingestor = EmbeddingStoreIngestor.builder().embeddingModel(vectors).embeddingStore(store);
      ingestor.documentSplitter(DocumentSplitters.recursive(600, 60));
      ingestor.embeddingInputType(EmbeddingInputType.DOCUMENT).build().ingest(documents);

      var nearest = EmbeddingStoreContentRetriever.builder().embeddingStore(store).maxResults(20);
      nearest.embeddingModel(vectors).embeddingInputType(EmbeddingInputType.QUERY);
      var best = ReRankingContentAggregator.builder().scoringModel(new OrtScoringModel(reranker));
      var retrieval = DefaultRetrievalAugmentor.builder().contentRetriever(nearest.build());
      retrieval.contentAggregator(best.maxResults(2).build());
      Result<String> answer =
          AiServices.builder(Assistant.class)
              .chatModel(new OrtChatModel(chat))
              .retrievalAugmentor(retrieval.build())
              .build()
              .answer(arguments[4]);
      System.out.println(answer.content());
      for (var source : answer.sources()) {
        System.out.println("From " + source.textSegment().metadata().getString("file_name"));
      }
    }
  }
}
