package dev.ortbind.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.embedding.request.EmbeddingInputType;
import dev.langchain4j.model.embedding.request.EmbeddingRequest;
import dev.langchain4j.model.scoring.request.ScoringRequest;
import dev.ortbind.text.OrtAnswer;
import dev.ortbind.text.OrtChatOptions;
import dev.ortbind.text.OrtEmbedder;
import dev.ortbind.text.OrtMessage;
import dev.ortbind.text.OrtReranker;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What LangChain4j publishes no tests for. */
final class RequestsTest {
  @Test
  void anAsynchronousQueryGetsItsPrompt() {
    var request = EmbeddingRequest.builder().input("bread").inputType(EmbeddingInputType.QUERY);
    var response = new OrtEmbeddingModel(Models.EMBEDDER).embedAsync(request.build()).join();
    assertThat(response.embeddings().getFirst().vector())
        .containsExactly(Models.EMBEDDER.embedQuery("bread"), within(1e-5f));
  }

  @Test
  void aModelWithPromptsIsNotUsedWithoutThem() {
    try (var embedder = OrtEmbedder.builder(Models.file("ALL_MINILM")).queryPrompt("q: ").open()) {
      assertThatThrownBy(() -> new OrtEmbeddingModel(embedder).embed("bread"))
          .hasMessageContaining("embeddingInputType");
    }
  }

  @Test
  void aSystemMessageReachesTheModel() {
    var messages = List.of(OrtMessage.system("Answer in German."), OrtMessage.user("Good day!"));
    var request =
        ChatRequest.builder()
            .messages(SystemMessage.from("Answer in German."), UserMessage.from("Good day!"))
            .maxOutputTokens(6);
    var response = new OrtChatModel(Models.CHAT).chat(request.build());
    OrtAnswer expected = Models.CHAT.answer(messages, new OrtChatOptions().maxNewTokens(6));
    assertThat(response.aiMessage().text()).isEqualTo(expected.text());
    assertThat(response.tokenUsage().inputTokenCount()).isEqualTo(expected.promptTokens());
  }

  @Test
  void everyWayOfScoringGivesTheRerankersScores() {
    String query = "How many people live in Berlin?";
    List<String> documents = List.of("Bread needs flour.", "Berlin has 3.7 million inhabitants.");
    var request = ScoringRequest.builder().query(query).documents(documents).build();
    try (var reranker = OrtReranker.builder(Models.file("MS_MARCO")).open()) {
      var model = new OrtScoringModel(reranker);
      float[] expected = reranker.score(query, documents);
      assertThat(expected[1]).isGreaterThan(expected[0]);
      for (List<Double> scores :
          List.of(
              model.scoreAll(documents.stream().map(TextSegment::from).toList(), query).content(),
              model.score(request).scores(),
              model.scoreAsync(request).join().scores())) {
        assertThat(scores.stream().mapToDouble(score -> score).toArray())
            .containsExactly(new double[] {expected[0], expected[1]}, within(1e-4));
      }
    }
  }
}
