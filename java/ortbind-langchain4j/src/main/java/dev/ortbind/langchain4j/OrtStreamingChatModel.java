package dev.ortbind.langchain4j;

import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatModelStreamingEvent;
import dev.langchain4j.model.chat.response.CompleteResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import dev.ortbind.text.OrtAnswer;
import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtChatOptions;
import dev.ortbind.text.OrtMessage;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.function.Consumer;

/**
 * An {@link OrtChat} as LangChain4j's streaming chat model. It refuses what {@link OrtChatModel}
 * does. A handler is called on a virtual thread of its answer's own, and may block.
 */
public final class OrtStreamingChatModel implements StreamingChatModel {
  private final OrtChat chat;
  private final ChatRequestParameters defaults;
  private final List<ChatModelListener> listeners;

  /** Wraps a chat. */
  public OrtStreamingChatModel(OrtChat chat) {
    this(chat, ChatRequestParameters.builder().build(), List.of());
  }

  /** Wraps a chat, with parameters for requests that do not set them, and listeners. */
  public OrtStreamingChatModel(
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
  public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
    OrtChatOptions options = Conversations.options(chat, request.parameters());
    List<OrtMessage> messages = Conversations.messages(request);
    var delivery = new Delivery(handler);
    start(() -> delivery.run(messages, options));
  }

  @Override
  public Flow.Publisher<ChatModelStreamingEvent> doChat(ChatRequest request) {
    OrtChatOptions options = Conversations.options(chat, request.parameters());
    List<OrtMessage> messages = Conversations.messages(request);
    return subscriber -> {
      var events =
          new SubmissionPublisher<ChatModelStreamingEvent>(
              OrtStreamingChatModel::start, Flow.defaultBufferSize());
      events.subscribe(
          new InterruptingSubscriber<>(
              subscriber, () -> start(() -> publish(messages, options, events))));
    };
  }

  private void publish(
      List<OrtMessage> messages,
      OrtChatOptions options,
      SubmissionPublisher<ChatModelStreamingEvent> events) {
    Consumer<String> onText =
        text -> {
          if (!events.hasSubscribers()) {
            throw new CancellationException();
          }
          events.submit(new PartialResponse(text));
        };
    try {
      OrtAnswer answer = chat.answer(messages, options, onText);
      events.submit(new CompleteResponse(Conversations.response(chat, answer)));
      events.close();
    } catch (Throwable failure) {
      events.closeExceptionally(failure);
    }
  }

  private static Thread start(Runnable work) {
    return Thread.ofVirtual().name("ortbind-chat").start(work);
  }

  /** One answer on its way to a handler. As LangChain4j asks, the handler gets its own errors. */
  private final class Delivery implements StreamingHandle {
    private final StreamingChatResponseHandler handler;
    private volatile boolean cancelled;

    Delivery(StreamingChatResponseHandler handler) {
      this.handler = handler;
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    @Override
    public boolean isCancelled() {
      return cancelled;
    }

    void run(List<OrtMessage> messages, OrtChatOptions options) {
      reporting(
          () -> {
            OrtAnswer answer = chat.answer(messages, options, this::onText);
            if (!cancelled) {
              handler.onCompleteResponse(Conversations.response(chat, answer));
            }
          });
    }

    private void onText(String text) {
      if (!cancelled) {
        var context = new PartialResponseContext(this);
        reporting(() -> handler.onPartialResponse(new PartialResponse(text), context));
      }
      if (cancelled) {
        throw new CancellationException();
      }
    }

    private void reporting(Runnable call) {
      try {
        call.run();
      } catch (Throwable failure) {
        if (!cancelled) {
          report(failure);
        }
      }
    }

    private void report(Throwable failure) {
      try {
        handler.onError(failure);
      } catch (RuntimeException again) {
        System.getLogger("dev.ortbind.langchain4j").log(Level.WARNING, "onError failed", again);
      }
    }
  }
}
