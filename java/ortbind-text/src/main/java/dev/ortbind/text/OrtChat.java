package dev.ortbind.text;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtFinishReason;
import dev.ortbind.OrtGeneration;
import dev.ortbind.OrtGenerator;
import dev.ortbind.OrtGeneratorStatistics;
import dev.ortbind.OrtSampling;
import dev.ortbind.OrtToken;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers conversations with a language model. It serves any number of threads, whose answers are
 * generated together. It keeps no conversations: pass the whole history each time, and the part
 * that it has seen lately is not computed again. Failures are {@link
 * dev.ortbind.OrtBindException}s.
 *
 * {@snippet :
 * try (var chat = OrtChat.builder(Path.of("SmolLM2-135M-Instruct")).open()) {
 *   var messages = List.of(OrtMessage.user("What is the capital of France?"));
 *   OrtAnswer answer = chat.answer(messages, new OrtChatOptions(), System.out::print);
 * }
 * }
 */
public final class OrtChat implements AutoCloseable {
  private static final int USUAL_MAX_TOKENS = 2048;
  // Unless a request says how long its answer may be, old turns give way to this share of the room.
  private static final int ANSWER_SHARE = 4;

  private final String name;
  private final String device;
  private final OrtTokenizer tokenizer;
  private final PromptEncoder prompts;
  private final OrtLongHistory longHistory;
  private final OrtSampling defaults;
  private final OrtGenerator generator;
  private final int maxTokens;
  private final AtomicBoolean hasDropped = new AtomicBoolean();
  private volatile boolean closed;

  private OrtChat(Builder builder, OrtTokenizer tokenizer) {
    this.tokenizer = tokenizer;
    ModelFolder folder = builder.folder;
    name = folder.name();
    longHistory = builder.longHistory;
    var files = new GenerationDefaults(folder);
    defaults = builder.samplingDefaults ? files.sampling() : new OrtSampling();
    defaults.stopTokens(
        builder.stopTokens != null ? builder.stopTokens : files.stopTokens(tokenizer));
    files.positions().ifPresent(count -> builder.checkMaxTokens(count, folder.describe("")));
    int usual = Math.min(USUAL_MAX_TOKENS, files.positions().orElse(USUAL_MAX_TOKENS));

    TemplateEngine template = ChatTemplates.open(folder, builder.template, builder.variables);
    prompts = new PromptEncoder(template, tokenizer, folder, builder.tokenizerFile);
    try (IoBindingSession session = builder.newSession(files::onnxFiles).open()) {
      device = session.device();
      OrtGenerator.Builder settings =
          OrtGenerator.builder(session)
              .maxTokens(Objects.requireNonNullElse(builder.maxTokens, usual));
      builder.generatorSettings.accept(settings);
      generator = settings.build();
    } catch (RuntimeException failure) {
      prompts.close();
      throw failure;
    }
    maxTokens = generator.maxTokens();
  }

  /** The settings of a chat. It can open any number of them. */
  public static final class Builder extends OrtTextModelBuilder<Builder> {
    private final Map<String, Object> variables = new HashMap<>();
    private OrtLongHistory longHistory = OrtLongHistory.REFUSE;
    private boolean samplingDefaults = true;
    private @Nullable String template;
    private long @Nullable [] stopTokens;
    private Consumer<OrtGenerator.Builder> generatorSettings = generator -> {};

    private Builder(ModelFolder folder) {
      super(folder);
    }

    @Override
    Builder self() {
      return this;
    }

    /** Chooses what happens to a history that is too long. By default it is refused. */
    public Builder longHistory(OrtLongHistory policy) {
      longHistory = Objects.requireNonNull(policy, "policy");
      return this;
    }

    /** Replaces the model's chat template with this Jinja source. */
    public Builder template(String jinja) {
      template = Objects.requireNonNull(jinja, "jinja");
      return this;
    }

    /**
     * Gives the template a variable, such as {@code enable_thinking}: a string, a number or a
     * boolean. Unlike a message it is trusted, so special tokens in it count.
     */
    public Builder templateVariable(String name, Object value) {
      if (!(value instanceof String || value instanceof Number || value instanceof Boolean)) {
        throw Failures.invalidArgument(name + " must be a string, a number or a boolean");
      }
      variables.put(name, value);
      return this;
    }

    /** Replaces the tokens that end an answer. */
    public Builder stopTokens(long... ids) {
      stopTokens = ids.clone();
      return this;
    }

    /** Sets whether the folder's sampling settings apply. Without them, answers are greedy. */
    public Builder samplingDefaults(boolean on) {
      samplingDefaults = on;
      return this;
    }

    /** Adds settings of the generator, such as how many answers it makes at once. */
    public Builder generator(Consumer<OrtGenerator.Builder> settings) {
      generatorSettings = generatorSettings.andThen(settings);
      return this;
    }

    /** Reads the folder, tries its template, and loads the model. */
    public OrtChat open() {
      return openWithTokenizer(tokenizer -> new OrtChat(this, tokenizer));
    }
  }

  /** Starts a chat on a model's folder. */
  public static Builder builder(Path folder) {
    return new Builder(ModelFolder.of(folder));
  }

  /** Starts a chat on a folder of the class path. */
  public static Builder builder(ClassLoader loader, String folder) {
    return new Builder(ModelFolder.of(loader, folder));
  }

  /** Answers one question. */
  public OrtAnswer answer(String question) {
    return answer(List.of(OrtMessage.user(question)), new OrtChatOptions());
  }

  /** Answers a conversation. An interrupt cancels it. */
  public OrtAnswer answer(List<OrtMessage> messages, OrtChatOptions options) {
    return answer(messages, options, text -> {});
  }

  /**
   * Answers a conversation piece by piece. An interrupt cancels it.
   *
   * @param onText gets each piece, in whole characters, on this thread. If it throws, the answer is
   *     cancelled.
   */
  public OrtAnswer answer(
      List<OrtMessage> messages, OrtChatOptions options, Consumer<String> onText) {
    return start(messages, options).read(onText);
  }

  /** Like {@link #submit(List, OrtChatOptions, Consumer)}, for the whole answer only. */
  public CompletableFuture<OrtAnswer> submit(List<OrtMessage> messages, OrtChatOptions options) {
    return submit(messages, options, text -> {});
  }

  /**
   * Queues a conversation, or throws if it is refused. Cancelling the future cancels the answer.
   *
   * @param onText gets each piece on a virtual thread of this answer's own, which then completes
   *     the future. It may block. If it throws, the answer is cancelled and the future fails.
   */
  public CompletableFuture<OrtAnswer> submit(
      List<OrtMessage> messages, OrtChatOptions options, Consumer<String> onText) {
    Request request = start(messages, options);
    var future = new CompletableFuture<OrtAnswer>();
    Futures.onFailure(future, request.generation::cancel);
    Consumer<String> unlessCancelled =
        text -> {
          if (!future.isDone()) {
            onText.accept(text);
          }
        };
    Thread.ofVirtual()
        .name("ortbind-chat")
        .start(
            () -> {
              try {
                future.complete(request.read(unlessCancelled));
              } catch (Throwable failure) {
                future.completeExceptionally(failure);
              }
            });
    return future;
  }

  /** Returns the prompt of a whole conversation, however long, up to where the answer starts. */
  public long[] promptTokens(List<OrtMessage> messages) {
    return prompts.encode(List.copyOf(messages));
  }

  /** Returns the name of the model's folder. */
  public String name() {
    return name;
  }

  /** Returns the most tokens of a prompt and its answer: 2,048 by default, or the model's limit. */
  public int maxTokens() {
    return maxTokens;
  }

  /** Returns the canonical name of the device, such as {@code cuda:0}. */
  public String device() {
    return device;
  }

  /** Lends the tokenizer, which closes with this. */
  public OrtTokenizer tokenizer() {
    return tokenizer;
  }

  /** Returns the generator's statistics. An answer that a stop string ended counts as cancelled. */
  public OrtGeneratorStatistics statistics() {
    return generator.statistics();
  }

  /** Unloads the model. Answers in progress fail as {@code CANCELLED}. */
  @Override
  public void close() {
    try (tokenizer;
        prompts) {
      closed = true;
      generator.close();
    }
  }

  private Request start(List<OrtMessage> messages, OrtChatOptions options) {
    var sampling = new OrtSampling(defaults);
    options.sampling.accept(sampling);
    int answerTokens = Math.max(1, maxTokens / ANSWER_SHARE);
    if (options.maxNewTokens != null) {
      // A generous limit must not cost the whole history.
      answerTokens = Math.min(options.maxNewTokens, Math.max(1, maxTokens / 2));
      sampling.maxNewTokens(options.maxNewTokens);
    }
    History history =
        History.fit(List.copyOf(messages), prompts::encode, longHistory, maxTokens, answerTokens);
    if (history.droppedMessages > 0 && !hasDropped.getAndSet(true)) {
      System.getLogger("dev.ortbind.text")
          .log(
              System.Logger.Level.WARNING,
              "%s takes %d tokens, so long conversations lose their oldest turns."
                  .formatted(name, maxTokens));
    }
    OrtGeneration generation = generator.submit(history.prompt, sampling, options.request);
    if (!options.stopStrings.isEmpty()) {
      var stops = new StopStrings(options.stopStrings);
      Thread.ofVirtual().name("ortbind-chat").start(() -> cancelAtStopString(generation, stops));
    }
    return new Request(history, generation, new StopStrings(options.stopStrings));
  }

  /** Frees the slot at a stop string, however far behind the answer's reader is. */
  private void cancelAtStopString(OrtGeneration generation, StopStrings stops) {
    try {
      OrtTextDecoder decoder = tokenizer.decoder();
      for (OrtToken token : generation) {
        stops.add(decoder.add(token.id()));
        if (stops.found()) {
          generation.cancel();
          return;
        }
      }
    } catch (OrtBindException | IllegalStateException failure) {
      // The reader meets the same failure, and reports it.
    }
  }

  /** One answer, from the generator's tokens to text. */
  private final class Request {
    final OrtGeneration generation;
    private final History history;
    private final StopStrings stops;
    private final StringBuilder text = new StringBuilder();

    Request(History history, OrtGeneration generation, StopStrings stops) {
      this.history = history;
      this.generation = generation;
      this.stops = stops;
    }

    OrtAnswer read(Consumer<String> onText) {
      try (generation) {
        OrtTextDecoder decoder = tokenizer.decoder();
        int tokens = 0;
        for (OrtToken token : generation) {
          tokens++;
          emit(stops.add(decoder.add(token.id())), onText);
          if (stops.found()) {
            break;
          }
        }
        emit(stops.finish(decoder.finish()), onText);
        return new OrtAnswer(
            text.toString(),
            stops.found() ? OrtFinishReason.STOP_SEQUENCE : generation.finishReason(),
            history.prompt.length,
            generation.cachedTokens(),
            tokens,
            history.droppedMessages);
      } catch (IllegalStateException failure) {
        if (!closed) {
          throw failure;
        }
        // The tokenizer closed under tokens that had been made but not yet read.
        throw Failures.causedBy(
            failure, new OrtBindException(OrtBindException.Code.CANCELLED, "the chat was closed"));
      }
    }

    private void emit(String piece, Consumer<String> onText) {
      if (!piece.isEmpty()) {
        text.append(piece);
        onText.accept(piece);
      }
    }
  }
}
