package dev.ortbind.spring;

import dev.ortbind.text.OrtAnswer;
import dev.ortbind.text.OrtChatOptions;
import dev.ortbind.text.OrtMessage;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.metadata.ChatResponseMetadata;
import org.springframework.ai.chat.metadata.DefaultUsage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.MediaContent;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.util.CollectionUtils;

/** Translates Spring AI's prompts for a chat, and its answers back. */
final class Prompts {
  private Prompts() {}

  static List<OrtMessage> messages(Prompt prompt) {
    return prompt.getInstructions().stream().map(Prompts::message).toList();
  }

  /** Sets what is set in some options, and refuses what cannot be honoured. */
  static OrtChatOptions apply(@Nullable ChatOptions given, OrtChatOptions options, String model) {
    if (given == null) {
      return options;
    }
    checkModelName(given.getModel(), model);
    if (given instanceof ToolCallingChatOptions tools
        && !CollectionUtils.isEmpty(tools.getToolCallbacks())) {
      throw unsupported("tools");
    }
    if (given instanceof StructuredOutputChatOptions format) {
      refuseSchema(format.getOutputSchema());
    }
    Optional.ofNullable(given.getMaxTokens()).ifPresent(options::maxNewTokens);
    Optional.ofNullable(given.getStopSequences()).ifPresent(options::stopStrings);
    return options.sampling(
        sampling -> {
          Optional.ofNullable(given.getTemperature()).ifPresent(sampling::temperature);
          Optional.ofNullable(given.getTopP()).ifPresent(sampling::topP);
          Optional.ofNullable(given.getTopK()).ifPresent(sampling::topK);
          Optional.ofNullable(given.getPresencePenalty()).ifPresent(sampling::presencePenalty);
          Optional.ofNullable(given.getFrequencyPenalty()).ifPresent(sampling::frequencyPenalty);
        });
  }

  static ChatResponse piece(String text) {
    return new ChatResponse(List.of(new Generation(new AssistantMessage(text))));
  }

  /** Some text with all that is known of its answer at the end. */
  static ChatResponse ending(String text, OrtAnswer answer, String model) {
    String reason =
        switch (answer.finishReason()) {
          case MAX_NEW_TOKENS, MAX_TOKENS -> "LENGTH";
          default -> "STOP";
        };
    var metadata = ChatGenerationMetadata.builder().finishReason(reason).build();
    var usage = new DefaultUsage(answer.promptTokens(), answer.answerTokens());
    return new ChatResponse(
        List.of(new Generation(new AssistantMessage(text), metadata)),
        ChatResponseMetadata.builder().model(model).usage(usage).build());
  }

  static void refuseSchema(@Nullable String schema) {
    if (schema != null) {
      throw unsupported("an output schema");
    }
  }

  static void checkModelName(@Nullable String asked, String own) {
    if (asked != null && !asked.equals(own)) {
      throw new IllegalArgumentException("the request is for " + asked + ", but this is " + own);
    }
  }

  private static OrtMessage message(Message message) {
    if (message instanceof MediaContent content && !content.getMedia().isEmpty()) {
      throw unsupported("media in a message");
    }
    if (message instanceof AssistantMessage assistant && assistant.hasToolCalls()) {
      throw unsupported("tools");
    }
    String text = Objects.requireNonNullElse(message.getText(), "");
    return switch (message.getMessageType()) {
      case SYSTEM -> OrtMessage.system(text);
      case USER -> OrtMessage.user(text);
      case ASSISTANT -> OrtMessage.assistant(text);
      case TOOL -> throw unsupported("tools");
    };
  }

  private static UnsupportedOperationException unsupported(String what) {
    return new UnsupportedOperationException("ortbind does not support " + what);
  }
}
