package dev.ortbind.spring;

import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtLongHistory;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.PropertyMapper;

/**
 * The chat model. What is not set is read from its folder.
 *
 * @param model the folder of the model, or classpath: and a folder there
 * @param device where the model runs, such as cuda:0 or auto; cpu by default
 * @param onnxFile the ONNX file, if the folder has several
 * @param threads the threads of one run
 * @param maxTokens the most tokens of a prompt and its answer
 * @param maxSequences how many answers are generated together
 * @param longHistory what happens to a conversation that is too long
 * @param maxNewTokens the longest answer
 * @param temperature how freely tokens are drawn; 0 always takes the likeliest
 * @param topP draws only from the likeliest tokens that add up to this probability
 * @param topK draws only from this many of the likeliest tokens
 * @param stopSequences strings that end an answer
 */
@ConfigurationProperties(ChatProperties.PREFIX)
record ChatProperties(
    @Nullable String model,
    @Nullable String device,
    @Nullable String onnxFile,
    @Nullable Integer threads,
    @Nullable Integer maxTokens,
    @Nullable Integer maxSequences,
    @Nullable OrtLongHistory longHistory,
    @Nullable Integer maxNewTokens,
    @Nullable Double temperature,
    @Nullable Double topP,
    @Nullable Integer topK,
    @Nullable List<String> stopSequences)
    implements ModelProperties {
  static final String PREFIX = "spring.ai.ortbind.chat";

  OrtChat open(ClassLoader loader) {
    OrtChat.Builder builder = start(loader, OrtChat::builder, OrtChat::builder);
    PropertyMapper map = PropertyMapper.get();
    map.from(longHistory).to(builder::longHistory);
    map.from(maxSequences).to(count -> builder.generator(settings -> settings.maxSequences(count)));
    return builder.open();
  }

  ChatOptions options() {
    return ChatOptions.builder()
        .maxTokens(maxNewTokens)
        .temperature(temperature)
        .topP(topP)
        .topK(topK)
        .stopSequences(stopSequences)
        .build();
  }
}
