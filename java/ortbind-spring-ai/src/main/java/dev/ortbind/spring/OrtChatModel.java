package dev.ortbind.spring;

import dev.ortbind.text.OrtAnswer;
import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtChatOptions;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.MessageAggregator;
import org.springframework.ai.chat.observation.ChatModelObservationContext;
import org.springframework.ai.chat.observation.ChatModelObservationDocumentation;
import org.springframework.ai.chat.observation.DefaultChatModelObservationConvention;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/**
 * An {@link OrtChat} as Spring AI's chat model. Tools, output schemas and media are refused with
 * {@link UnsupportedOperationException}.
 */
public final class OrtChatModel implements ChatModel, AutoCloseable {
  private final OrtChat chat;
  private final ChatOptions defaults;
  private final ObservationRegistry observations;
  private final OpenCalls calls = new OpenCalls();

  /** Takes over a chat. */
  public OrtChatModel(OrtChat chat) {
    this(chat, ChatOptions.builder().build(), ObservationRegistry.NOOP);
  }

  /** Takes over a chat, with options for prompts that do not set them, and a registry. */
  public OrtChatModel(OrtChat chat, ChatOptions defaults, ObservationRegistry observations) {
    this.chat = Objects.requireNonNull(chat, "chat");
    this.observations = Objects.requireNonNull(observations, "observations");
    Prompts.apply(defaults, new OrtChatOptions(), chat.name());
    this.defaults = DefaultOptions.of(defaults, chat.name());
  }

  /** Lends the chat, which closes with this. */
  public OrtChat chat() {
    return chat;
  }

  @Override
  public ChatOptions getOptions() {
    return defaults;
  }

  @Override
  public ChatResponse call(Prompt prompt) {
    ChatModelObservationContext context = context(prompt, false);
    return observation(context)
        .observe(
            () -> {
              var answer =
                  calls.during(() -> chat.answer(Prompts.messages(prompt), options(prompt)));
              ChatResponse response = Prompts.ending(answer.text(), answer, chat.name());
              context.setResponse(response);
              return response;
            });
  }

  /** The last response has no text, but the usage and why the answer ended. */
  @Override
  public Flux<ChatResponse> stream(Prompt prompt) {
    return Flux.deferContextual(
        surroundings -> {
          ChatModelObservationContext context = context(prompt, true);
          Observation observation =
              observation(context)
                  .parentObservation(
                      surroundings.getOrDefault(ObservationThreadLocalAccessor.KEY, null))
                  .start();
          return new MessageAggregator()
              .aggregate(Flux.create(sink -> answer(prompt, sink)), context::setResponse)
              .doOnError(observation::error)
              .doFinally(signal -> observation.stop());
        });
  }

  /** Refuses new calls, gives those in progress 30 seconds, and closes the chat. */
  @Override
  public void close() {
    calls.drain();
    chat.close();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The sink gets the failure.
  private void answer(Prompt prompt, FluxSink<ChatResponse> sink) {
    calls.enter();
    CompletableFuture<OrtAnswer> future;
    try {
      future =
          chat.submit(
              Prompts.messages(prompt), options(prompt), text -> sink.next(Prompts.piece(text)));
    } catch (RuntimeException failure) {
      calls.leave();
      throw failure;
    }
    sink.onCancel(() -> future.cancel(false));
    future.whenComplete(
        (answer, failure) -> {
          calls.leave();
          if (failure == null) {
            sink.next(Prompts.ending("", answer, chat.name())).complete();
          } else if (!sink.isCancelled()) {
            sink.error(failure);
          }
        });
  }

  private OrtChatOptions options(Prompt prompt) {
    OrtChatOptions options = Prompts.apply(defaults, new OrtChatOptions(), chat.name());
    return Prompts.apply(prompt.getOptions(), options, chat.name());
  }

  private ChatModelObservationContext context(Prompt prompt, boolean streaming) {
    return ChatModelObservationContext.builder()
        .prompt(
            prompt.getOptions() == null ? new Prompt(prompt.getInstructions(), defaults) : prompt)
        .provider(OrtAutoConfiguration.PROVIDER)
        .streaming(streaming)
        .build();
  }

  private Observation observation(ChatModelObservationContext context) {
    return ChatModelObservationDocumentation.CHAT_MODEL_OPERATION.observation(
        null, new DefaultChatModelObservationConvention(), () -> context, observations);
  }
}
