package dev.ortbind.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.ortbind.OrtNativeLibrary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingOptions;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.transformers.TransformersEmbeddingModel;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

final class EmbeddingModelTest extends SpringTest {
  private static final String PREFIX = "spring.ai.ortbind.embedding.";
  private static final String LONG = "the sky is blue today ".repeat(60);

  private final ApplicationContextRunner withModel =
      application.withPropertyValues(PREFIX + "model=" + folder("ALL_MINILM"));

  @Test
  void aModelIsMadeOnlyIfItIsNamedAndNoOtherProviderIsChosen() {
    application.run(context -> assertThat(context).doesNotHaveBean(EmbeddingModel.class));
    withModel
        .withPropertyValues("spring.ai.model.embedding=transformers")
        .run(context -> assertThat(context).doesNotHaveBean(EmbeddingModel.class));
    application
        .withPropertyValues(PREFIX + "model=classpath:absent")
        .run(context -> assertThat(context).getFailure().hasMessageContaining("classpath:absent/"));
  }

  @Test
  void anIndexOfSpringsOwnModelStaysValid() {
    List<String> texts = List.of("How do I bake bread?", "Zürich 🙂 東京", LONG);
    var document = new Document("The dog barks.", Map.of("page", 3));
    withModel
        .withPropertyValues(PREFIX + "normalize=false", PREFIX + "max-tokens=128")
        .run(
            context -> {
              EmbeddingModel ours = context.getBean(EmbeddingModel.class);
              try (var theirs = new TransformersEmbeddingModel()) {
                theirs.setDisableCaching(true);
                theirs.setModelResource("file:" + folder("ALL_MINILM") + "/onnx/model.onnx");
                theirs.setTokenizerResource("classpath:/onnx/all-MiniLM-L6-v2/tokenizer.json");
                theirs.afterPropertiesSet();
                List<float[]> expected = theirs.embed(texts);
                List<float[]> found = ours.embed(texts);
                for (int i = 0; i < texts.size(); i++) {
                  assertClose(found.get(i), expected.get(i));
                }
                assertClose(ours.embed(document), theirs.embed(document));
              }
            });
  }

  @Test
  void searchesAndDocumentsGetTheirPromptsAndOptionsAreHonouredOrRefused() {
    withModel
        .withPropertyValues(PREFIX + "query-prompt=query:", PREFIX + "document-prompt=passage:")
        .run(
            context -> {
              EmbeddingModel model = context.getBean(EmbeddingModel.class);
              List<float[]> plain = model.embed(List.of("query: bread", "passage: bread"));
              assertClose(model.embed("bread"), plain.getFirst());
              assertClose(model.embed(new Document("bread")), plain.getLast());

              var shorter = EmbeddingOptions.builder().dimensions(8).build();
              var response = model.call(new EmbeddingRequest(List.of("bread"), shorter));
              assertThat(response.getResult().getOutput()).hasSize(8);
              assertThat(response.getMetadata().getUsage().getPromptTokens()).isEqualTo(3);
              var other = EmbeddingOptions.builder().model("other").build();
              assertThatThrownBy(() -> model.call(new EmbeddingRequest(List.of("a"), other)))
                  .hasMessageContaining("other");
            });
  }

  @Test
  void callsAreMeteredAndTheMetersOutliveTheModel() {
    MeterRegistry meters = new SimpleMeterRegistry();
    ObservationRegistry observations = ObservationRegistry.create();
    observations
        .observationConfig()
        .observationHandler(DefaultMeterObservationHandler.builder(meters).build());
    var succeeded = meters.get("ortbind.requests").tag("outcome", "succeeded");
    withModel
        .withBean(ObservationRegistry.class, () -> observations)
        .run(
            context -> {
              context.getBean(MeterBinder.class).bindTo(meters);
              context.getBean(EmbeddingModel.class).embed(List.of("a", LONG));
              assertThat(succeeded.functionCounter().count()).isEqualTo(2);
            });
    assertThat(OrtNativeLibrary.liveObjects()).isZero();
    assertThat(succeeded.functionCounter().count()).isEqualTo(2);
    assertThat(meters.get("ortbind.texts.truncated").functionCounter().count()).isEqualTo(1);
    assertThat(
            meters.get("gen_ai.client.operation").tag("gen_ai.system", "ortbind").timer().count())
        .isEqualTo(1);
  }

  private static void assertClose(float[] found, float[] expected) {
    assertThat(found).containsExactly(expected, within(1e-5f));
  }
}
