package dev.ortbind.langchain4j;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.model.scoring.ScoringModel;
import dev.langchain4j.model.scoring.request.ScoringRequest;
import dev.langchain4j.model.scoring.response.ScoringResponse;
import dev.ortbind.text.OrtReranker;
import dev.ortbind.text.OrtScore;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** An {@link OrtReranker} as LangChain4j's scoring model. */
public final class OrtScoringModel implements ScoringModel {
  private final OrtReranker reranker;

  /** Wraps a reranker. */
  public OrtScoringModel(OrtReranker reranker) {
    this.reranker = Objects.requireNonNull(reranker, "reranker");
  }

  @Override
  public Response<List<Double>> scoreAll(List<TextSegment> segments, String query) {
    List<String> documents = segments.stream().map(TextSegment::text).toList();
    List<OrtScore> scores = reranker.scoreAll(query, documents);
    return Response.from(values(scores), usage(scores));
  }

  @Override
  public ScoringResponse doScore(ScoringRequest request) {
    Conversations.checkModelName(request.parameters().modelName(), reranker.name());
    return response(reranker.scoreAll(request.query(), request.documents()));
  }

  @Override
  public CompletableFuture<ScoringResponse> doScoreAsync(ScoringRequest request) {
    Conversations.checkModelName(request.parameters().modelName(), reranker.name());
    return Futures.submitAll(
        request.documents(), each -> reranker.submit(request.query(), each), this::response);
  }

  private ScoringResponse response(List<OrtScore> scores) {
    return ScoringResponse.builder()
        .scores(values(scores))
        .modelName(reranker.name())
        .tokenUsage(usage(scores))
        .build();
  }

  private static List<Double> values(List<OrtScore> scores) {
    return scores.stream().map(score -> (double) score.value()).toList();
  }

  private static TokenUsage usage(List<OrtScore> scores) {
    return new TokenUsage(scores.stream().mapToInt(OrtScore::tokens).sum());
  }
}
