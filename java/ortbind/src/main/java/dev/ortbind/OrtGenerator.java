package dev.ortbind;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.MemoryPressure;
import dev.ortbind.internal.Options;
import dev.ortbind.internal.RawGenerator;
import dev.ortbind.internal.Scratch;
import dev.ortbind.internal.Texts;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Generates tokens with a decoder for any number of threads, whose requests join and leave one
 * batch. Each request gets the answer that it would get alone.
 *
 * {@snippet :
 * try (var generator = OrtGenerator.builder(session).maxSequences(16).maxTokens(2048).build();
 *     OrtGeneration answer = generator.submit(prompt, new OrtSampling().maxNewTokens(64))) {
 *   for (OrtToken token : answer) {
 *     show(token.id());
 *   }
 * }
 * }
 */
public final class OrtGenerator implements AutoCloseable {
  private final IoBindingSession session;
  private final Handle handle = new Handle(OrtGenerator.class, RawGenerator::close);
  private final Admission admission = new Admission();
  private final Map<String, String> description;

  private OrtGenerator(IoBindingSession session, Options options) {
    this.session = session;
    handle.open(
        scratch ->
            session.handle.after(
                RawGenerator.create(
                    session.handle.get(),
                    options.toNative(scratch),
                    options.count(),
                    scratch.out(0))));
    description = Texts.pairs(handle.fetchTexts(RawGenerator::describe));
  }

  /** Starts the settings of a generator. The session stays the caller's, and can do other work. */
  public static Builder builder(IoBindingSession session) {
    return new Builder(Objects.requireNonNull(session, "session"));
  }

  /**
   * Queues a request. The prompt is copied.
   *
   * @throws OrtBindException {@code INVALID_ARGUMENT} for a prompt that is empty, is too long or
   *     has an id outside the vocabulary, and for a bad sampling value; or {@code QUEUE_FULL}
   */
  public OrtGeneration submit(long[] prompt, OrtSampling sampling) {
    return submit(prompt, Map.of(), sampling);
  }

  /** The same with a priority, a time-out, or a wait for room in the queue. */
  public OrtGeneration submit(long[] prompt, OrtSampling sampling, OrtRequestOptions request) {
    return submit(prompt, Map.of(), sampling, request);
  }

  /**
   * Queues a request with the model's other inputs, such as an encoder's output.
   *
   * @param inputs each with a batch of 1; they are copied, on their device
   */
  public OrtGeneration submit(
      long[] prompt, Map<String, ? extends OrtBindValue> inputs, OrtSampling sampling) {
    return submit(prompt, inputs, sampling, OrtRequestOptions.DEFAULTS);
  }

  /** The same with a priority, a time-out, or a wait for room in the queue. */
  public OrtGeneration submit(
      long[] prompt,
      Map<String, ? extends OrtBindValue> inputs,
      OrtSampling sampling,
      OrtRequestOptions request) {
    session.checkOwner();
    MemoryPressure.check();
    Options options = sampling.options.copy();
    options.addAll("", request.options);
    var generation = new OrtGeneration(this);
    generation.handle.openOnce(
        scratch ->
            admission.admit(request, options, all -> call(prompt, inputs, all, scratch.out(0))));
    return generation;
  }

  /** Returns how many requests are decoded together: 1 if they are served in turn. */
  public int maxSequences() {
    return (int) Texts.number(description, "max_sequences");
  }

  /** Returns the most tokens of a prompt and its answer, which the model may have lowered. */
  public int maxTokens() {
    return (int) Texts.number(description, "max_tokens");
  }

  /** Returns the number that all token ids are below. */
  public int vocabularySize() {
    return (int) Texts.number(description, "vocabulary_size");
  }

  /** Returns the size of the slots' cache. Prefixes that are kept for reuse come on top. */
  public long cacheBytes() {
    return Texts.number(description, "cache_bytes");
  }

  /** Returns why the model or the device takes one request at a time, if it does. */
  public Optional<String> unbatchedBecause() {
    return Optional.ofNullable(description.get("unbatched_because")).filter(why -> !why.isEmpty());
  }

  /** Returns what it has done so far, and its queue now. */
  public OrtGeneratorStatistics statistics() {
    return new OrtGeneratorStatistics(Texts.pairs(handle.fetchTexts(RawGenerator::getStatistics)));
  }

  /** Ends every open request as cancelled, and frees the cache. */
  @Override
  public void close() {
    handle.close();
  }

  private long call(
      long[] prompt,
      Map<String, ? extends OrtBindValue> inputs,
      Options options,
      MemorySegment out) {
    try (Scratch scratch = Scratch.take()) {
      MemorySegment ids = scratch.copyOf(MemorySegment.ofArray(prompt));
      var in = new CallInputs(inputs, session.names, scratch);
      MemorySegment pairs = options.toNative(scratch);
      long count = options.count();
      long number = handle.get();
      long error =
          in.holds == null
              ? RawGenerator.submit(
                  number, ids, prompt.length, in.names, in.handles, in.count, pairs, count, out)
              : RawGenerator.submitHoldingAll(
                  number,
                  ids,
                  prompt.length,
                  in.names,
                  in.handles,
                  in.count,
                  pairs,
                  count,
                  out,
                  in.holds);
      Reference.reachabilityFence(session);
      return handle.after(in.after(error));
    }
  }

  /** The settings of a generator. {@link #build} checks them. */
  public static final class Builder {
    private final IoBindingSession session;
    private final Options options = new Options();
    private Options cache = new Options();

    private Builder(IoBindingSession session) {
      this.session = session;
    }

    /** Sets how many requests are decoded together, 16 by default. Others wait in the queue. */
    public Builder maxSequences(int count) {
      return set("max_sequences", count);
    }

    /**
     * Sets the most tokens of a prompt and its answer, 2,048 by default. A model with fewer
     * positions lowers it.
     */
    public Builder maxTokens(int count) {
      return set("max_tokens", count);
    }

    /**
     * Sets the most prompt tokens between two decode steps, 256 by default. Fewer make running
     * answers flow more evenly, and long prompts a little slower.
     */
    public Builder prefillChunk(int tokens) {
      return set("prefill_chunk", tokens);
    }

    /** Bounds the sequences that are kept for prefix reuse, 256 MiB by default. 0 turns it off. */
    public Builder prefixCacheBytes(long bytes) {
      return set("prefix_cache_bytes", bytes);
    }

    /** Bounds the requests that wait for a slot, 4,096 by default. */
    public Builder maxQueuedRequests(int count) {
      return set("max_queued_requests", count);
    }

    /** Bounds what those requests hold, 256 MiB by default. */
    public Builder maxQueuedBytes(long bytes) {
      return set("max_queued_bytes", bytes);
    }

    /** Names the output that holds the logits, where it is not called {@code logits}. */
    public Builder logitsOutput(String name) {
      return set("logits_output", name);
    }

    /** Says how many token ids there are, where the model does not show it. */
    public Builder vocabularySize(int count) {
      return set("vocabulary_size", count);
    }

    /** Says what cannot be read from the model about its cache. It takes no batch size. */
    public Builder cache(OrtKvCacheOptions settings) {
      cache = settings.options.copy();
      return this;
    }

    /**
     * Reserves the cache.
     *
     * @throws OrtBindException {@code UNSUPPORTED} for a model that needs more than token ids for
     *     each token, or {@code OUT_OF_MEMORY} with the size of a cache that does not fit
     */
    public OrtGenerator build() {
      session.checkOwner();
      MemoryPressure.check();
      Options all = options.copy();
      all.addAll("cache.", cache);
      return new OrtGenerator(session, all);
    }

    private Builder set(String key, Object value) {
      options.set(key, value);
      return this;
    }
  }
}
