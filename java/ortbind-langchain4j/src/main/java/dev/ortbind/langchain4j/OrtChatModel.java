package dev.ortbind.langchain4j;

import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtChatOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * An {@link OrtChat} as LangChain4j's chat model. Tools, JSON formats and content other than text
 * are refused with {@link dev.langchain4j.exception.UnsupportedFeatureException}.
 */
public final class OrtChatModel implements ChatModel {
  private final OrtChat chat;
  private final ChatRequestParameters defaults;
  private final List<ChatModelListener> listeners;

  /** Wraps a chat. */
  public OrtChatModel(OrtChat chat) {
    this(chat, ChatRequestParameters.builder().build(), List.of());
  }

  /** Wraps a chat, with parameters for requests that do not set them, and listeners. */
  public OrtChatModel(
      OrtChat chat, ChatRequestParameters defaults, List<ChatModelListener> listeners) {
    this.chat = chat;
    this.defaults = Conversations.defaults(chat, defaults);
    this.listeners = List.copyOf(listeners);
  }

  @Override
  public ChatRequestParameters defaultRequestParameters() {
    return defaults;
  }

  @Override
  public List<ChatModelListener> listeners() {
    return listeners;
  }

  @Override
  public ChatResponse doChat(ChatRequest request) {
    OrtChatOptions options = Conversations.options(chat, request.parameters());
    return Conversations.response(chat, chat.answer(Conversations.messages(request), options));
  }

  /** Unlike with LangChain4j's own method, cancelling the future ends the answer. */
  @Override
  public CompletableFuture<String> chatAsync(String question) {
    return Futures.combine(
        List.of(chatAsync(UserMessage.from(question))),
        responses -> responses.getFirst().aiMessage().text());
  }

  @Override
  public CompletableFuture<ChatResponse> doChatAsync(ChatRequest request) {
    OrtChatOptions options = Conversations.options(chat, request.parameters());
    return Futures.combine(
        List.of(chat.submit(Conversations.messages(request), options)),
        answers -> Conversations.response(chat, answers.getFirst()));
  }
}
