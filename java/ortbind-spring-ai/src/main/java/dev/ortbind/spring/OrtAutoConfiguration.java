package dev.ortbind.spring;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationRegistry;
import java.util.Objects;
import org.springframework.ai.model.SpringAIModelProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.ResourceLoader;

/**
 * Makes an {@link OrtEmbeddingModel} if {@code spring.ai.ortbind.embedding.model} is set, and an
 * {@link OrtChatModel} if {@code spring.ai.ortbind.chat.model} is.
 */
@AutoConfiguration
@EnableConfigurationProperties({EmbeddingProperties.class, ChatProperties.class})
public final class OrtAutoConfiguration {
  /** Its value of spring.ai.model.embedding and spring.ai.model.chat, and its name in metrics. */
  static final String PROVIDER = "ortbind";

  OrtAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  @ConditionalOnProperty(prefix = EmbeddingProperties.PREFIX, name = "model")
  @ConditionalOnProperty(
      name = SpringAIModelProperties.EMBEDDING_MODEL,
      havingValue = PROVIDER,
      matchIfMissing = true)
  OrtEmbeddingModel ortEmbeddingModel(
      EmbeddingProperties properties,
      ResourceLoader resources,
      ObjectProvider<ObservationRegistry> observations) {
    return new OrtEmbeddingModel(
        properties.open(Objects.requireNonNull(resources.getClassLoader())),
        properties.metadataMode(),
        observations.getIfUnique(() -> ObservationRegistry.NOOP));
  }

  @Bean
  @ConditionalOnMissingBean
  @ConditionalOnProperty(prefix = ChatProperties.PREFIX, name = "model")
  @ConditionalOnProperty(
      name = SpringAIModelProperties.CHAT_MODEL,
      havingValue = PROVIDER,
      matchIfMissing = true)
  OrtChatModel ortChatModel(
      ChatProperties properties,
      ResourceLoader resources,
      ObjectProvider<ObservationRegistry> observations) {
    return new OrtChatModel(
        properties.open(Objects.requireNonNull(resources.getClassLoader())),
        properties.options(),
        observations.getIfUnique(() -> ObservationRegistry.NOOP));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static final class Metrics {
    @Bean
    MeterBinder ortMeters(
        ObjectProvider<OrtEmbeddingModel> embedders, ObjectProvider<OrtChatModel> chats) {
      return registry -> {
        embedders.forEach(model -> Meters.register(model.embedder(), registry));
        chats.forEach(model -> Meters.register(model.chat(), registry));
      };
    }
  }
}
