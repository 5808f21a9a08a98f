package dev.ortbind.langchain4j;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.ToolChoice;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.TokenUsage;
import dev.ortbind.text.OrtAnswer;
import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtChatOptions;
import dev.ortbind.text.OrtMessage;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Translates LangChain4j's requests for a chat, and its answers back. */
final class Conversations {
  private Conversations() {}

  static List<OrtMessage> messages(ChatRequest request) {
    return request.messages().stream().map(Conversations::message).toList();
  }

  /** Refuses what cannot be honoured. */
  static OrtChatOptions options(OrtChat chat, ChatRequestParameters given) {
    checkModelName(given.modelName(), chat.name());
    if (given.toolChoice() == ToolChoice.REQUIRED) {
      throw unsupported("ToolChoice.REQUIRED");
    }
    if (given.toolSpecifications() != null && !given.toolSpecifications().isEmpty()) {
      throw unsupported("tools");
    }
    if (given.responseFormat() != null
        && given.responseFormat().type() != ResponseFormatType.TEXT) {
      throw unsupported("a JSON response format");
    }
    var options = new OrtChatOptions();
    Optional.ofNullable(given.maxOutputTokens()).ifPresent(options::maxNewTokens);
    Optional.ofNullable(given.stopSequences()).ifPresent(options::stopStrings);
    return options.sampling(
        sampling -> {
          Optional.ofNullable(given.temperature()).ifPresent(sampling::temperature);
          Optional.ofNullable(given.topP()).ifPresent(sampling::topP);
          Optional.ofNullable(given.topK()).ifPresent(sampling::topK);
          Optional.ofNullable(given.presencePenalty()).ifPresent(sampling::presencePenalty);
          Optional.ofNullable(given.frequencyPenalty()).ifPresent(sampling::frequencyPenalty);
        });
  }

  /** Refuses unsupported defaults when a model is made. Each request checks their values. */
  static ChatRequestParameters defaults(OrtChat chat, ChatRequestParameters given) {
    options(Objects.requireNonNull(chat, "chat"), given);
    return ChatRequestParameters.builder().modelName(chat.name()).build().overrideWith(given);
  }

  static ChatResponse response(OrtChat chat, OrtAnswer answer) {
    return ChatResponse.builder()
        .id(UUID.randomUUID().toString())
        .modelName(chat.name())
        .aiMessage(AiMessage.from(answer.text()))
        .tokenUsage(new TokenUsage(answer.promptTokens(), answer.answerTokens()))
        .finishReason(
            switch (answer.finishReason()) {
              case STOP_TOKEN, STOP_SEQUENCE -> FinishReason.STOP;
              case MAX_NEW_TOKENS, MAX_TOKENS -> FinishReason.LENGTH;
              default -> FinishReason.OTHER;
            })
        .build();
  }

  static void checkModelName(@Nullable String asked, String own) {
    if (asked != null && !asked.equals(own)) {
      throw unsupported("the modelName %s on a model named %s".formatted(asked, own));
    }
  }

  private static OrtMessage message(ChatMessage message) {
    return switch (message) {
      case SystemMessage system -> OrtMessage.system(system.text());
      case UserMessage user ->
          OrtMessage.user(
              user.contents().stream().map(Conversations::text).collect(Collectors.joining("\n")));
      case AiMessage ai when ai.hasToolExecutionRequests() -> throw unsupported("tools");
      case AiMessage ai -> OrtMessage.assistant(Objects.requireNonNullElse(ai.text(), ""));
      default -> throw unsupported("messages of the type " + message.type());
    };
  }

  private static String text(Content content) {
    if (content instanceof TextContent text) {
      return text.text();
    }
    throw unsupported(content.type().name().toLowerCase(Locale.ROOT) + " content");
  }

  private static UnsupportedFeatureException unsupported(String what) {
    return new UnsupportedFeatureException("ortbind does not support " + what);
  }
}
