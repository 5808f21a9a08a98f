package dev.ortbind;

import static dev.ortbind.testing.Fixtures.assertClosed;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.openWithKernels;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.testing.Gate;
import dev.ortbind.testing.OnCpu;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

final class GeneratorTest {
  private static final long[] PROMPT = {3, 1, 4};
  private static final int VOCABULARY = 32;

  /** Keeps the tokens, and then "complete" or the error. */
  private static final class Recorder implements Flow.Subscriber<OrtToken> {
    final BlockingQueue<Object> signals = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    Flow.Subscription follow(OrtGeneration generation) {
      generation.publisher().subscribe(this);
      return subscription.join();
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription.complete(given);
    }

    @Override
    public void onNext(OrtToken token) {
      signals.add(token.id());
    }

    @Override
    public void onError(Throwable error) {
      signals.add(error);
    }

    @Override
    public void onComplete() {
      signals.add("complete");
    }
  }

  private static OrtGenerator generator(String model) {
    return own(OrtGenerator.builder(openWithKernels(model)).build());
  }

  private static OrtGenerator.Builder gated() {
    return OrtGenerator.builder(Gate.session("decoder_concat_gated"));
  }

  private static OrtSampling upTo(int tokens) {
    return new OrtSampling().maxNewTokens(tokens);
  }

  /** The logits after each of the last {@code count} tokens, from one run of the whole sequence. */
  private static List<float[]> logits(long[] sequence, int count) {
    try (var binding = new OrtIoBinding(openWithKernels("decoder_concat"));
        var ids = OrtDeviceTensor.of(sequence, 1, sequence.length)) {
      binding.bindKvCache(sequence.length);
      binding.bindInput("input_ids", ids);
      binding.run();
      float[] all = read(binding, "logits");
      return IntStream.range(sequence.length - count, sequence.length)
          .mapToObj(at -> Arrays.copyOfRange(all, at * VOCABULARY, (at + 1) * VOCABULARY))
          .toList();
    }
  }

  private static void assertGreedy(long[] prompt, long[] answer) {
    long[] fed =
        LongStream.concat(Arrays.stream(prompt), Arrays.stream(answer).limit(answer.length - 1L))
            .toArray();
    List<float[]> logits = logits(fed, answer.length);
    for (int i = 0; i < answer.length; i++) {
      float chosen = logits.get(i)[(int) answer[i]];
      for (float other : logits.get(i)) {
        assertThat(chosen).isGreaterThan(other - 1e-4f);
      }
    }
  }

  @Test
  void eachOfManyVirtualThreadsGetsItsOwnAnswer() throws Exception {
    var builder = OrtGenerator.builder(openWithKernels("decoder_gqa"));
    OrtGenerator generator = own(builder.maxSequences(3).maxQueuedRequests(2).build());
    var patient = new OrtRequestOptions().waitForRoom();
    List<Future<long[]>> answers = new ArrayList<>();
    try (var callers = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int caller = 0; caller < 8; caller++) {
        long[] prompt = {3, caller};
        OrtSampling sampling = upTo(2 + caller);
        answers.add(callers.submit(() -> generator.submit(prompt, sampling, patient).await()));
      }
    }
    for (int caller = 0; caller < 8; caller++) {
      assertThat(answers.get(caller).get()).hasSize(2 + caller);
      assertGreedy(new long[] {3, caller}, answers.get(caller).get());
    }
    OrtGeneratorStatistics done = generator.statistics();
    assertThat(done.requests().succeeded()).isEqualTo(8);
    assertThat(done.generatedTokens()).isEqualTo(44);
    assertThat(done.prefixHits()).isEqualTo(7);
    assertThat(done.firstTokenMicros().count()).isEqualTo(8);
    assertThat(done.tokensPerSecond()).isPositive();
  }

  @Test
  void tokensComeWithLogProbabilitiesAndCanBeReadAgain() {
    OrtGeneration answer = generator("decoder_gqa").submit(PROMPT, upTo(3).logProbabilities(2));
    List<OrtToken> tokens = new ArrayList<>();
    answer.forEach(tokens::add);
    assertThat(answer).containsExactlyElementsOf(tokens);
    assertThat(answer.future().join()).isEqualTo(tokens.stream().mapToLong(OrtToken::id).toArray());
    assertThat(answer.finishReason()).isEqualTo(OrtFinishReason.MAX_NEW_TOKENS);

    float[] logits = logits(PROMPT, 1).getFirst();
    double total = IntStream.range(0, VOCABULARY).mapToDouble(id -> Math.exp(logits[id])).sum();
    OrtToken first = tokens.getFirst();
    assertThat(first.alternatives())
        .hasSize(2)
        .first()
        .extracting(OrtToken::id)
        .isEqualTo(first.id());
    for (OrtToken token : List.of(first, first.alternatives().getLast())) {
      assertThat((double) token.logProbability())
          .isCloseTo(logits[(int) token.id()] - Math.log(total), within(2e-4));
    }
  }

  @Test
  void everySamplingOptionReachesTheCore() {
    OrtGenerator generator = generator("decoder_concat");
    var seeded =
        upTo(8).temperature(1.5).topK(20).topP(0.99).minP(1e-4).repetitionPenalty(1.1).seed(7);
    assertThat(generator.submit(PROMPT, seeded).await())
        .isEqualTo(generator.submit(PROMPT, seeded).await())
        .isNotEqualTo(generator.submit(PROMPT, new OrtSampling(seeded).seed(8)).await());

    var counting =
        upTo(3)
            .allowedTokens(5, 6, 7, 8)
            .presencePenalty(500)
            .frequencyPenalty(500)
            .logitBias(5, 200)
            .logitBias(6, 100)
            .logitBias(7, Double.NEGATIVE_INFINITY);
    assertThat(generator.submit(PROMPT, counting).await()).containsExactly(5, 6, 8);
    OrtGeneration stopped = generator.submit(PROMPT, new OrtSampling(counting).stopTokens(8));
    assertThat(stopped.await()).containsExactly(5, 6);
    assertThat(stopped.finishReason()).isEqualTo(OrtFinishReason.STOP_TOKEN);
    assertThat(stopped.cachedTokens()).isEqualTo(2);
    stopped = generator.submit(PROMPT, counting.stopSequence(6, 8).prefixKey("another"));
    assertThat(stopped.await()).containsExactly(5);
    assertThat(stopped.finishReason()).isEqualTo(OrtFinishReason.STOP_SEQUENCE);
    assertThat(stopped.cachedTokens()).isZero();
  }

  @Test
  void theBuilderSizesTheCacheAndNamesTheLogits() {
    var builder = OrtGenerator.builder(openWithKernels("decoder_concat"));
    OrtGenerator generator = own(builder.maxSequences(3).maxTokens(10).prefillChunk(2).build());
    // Three slots and the prompt's, in two buffers. A token has 4 tensors of 2 heads of 8 floats.
    assertThat(generator.cacheBytes()).isEqualTo((3 + 1) * 2 * 10 * (4 * 2 * 8 * Float.BYTES));
    assertGreedy(PROMPT, generator.submit(PROMPT, upTo(3)).await());

    assertRefused(Code.INVALID_ARGUMENT, builder.prefillChunk(0)::build, "prefill_chunk");
    assertRefused(
        Code.UNKNOWN_NAME, builder.prefillChunk(2).logitsOutput("scores")::build, "scores");
  }

  @Test
  void refusesBadSettingsAndRequestsWithTheirCause() {
    var builder = OrtGenerator.builder(openWithKernels("decoder_concat")).maxTokens(6);
    OrtGenerator generator = own(builder.build());
    assertThat(generator.vocabularySize()).isEqualTo(VOCABULARY);
    assertThat(generator.unbatchedBecause()).isEmpty();
    assertRefused(Code.INVALID_ARGUMENT, () -> generator.submit(new long[0], upTo(1)), "empty");
    assertRefused(Code.INVALID_ARGUMENT, () -> generator.submit(new long[] {32}, upTo(1)), "32");
    assertRefused(Code.INVALID_ARGUMENT, () -> generator.submit(new long[999], upTo(1)), "999");
    assertRefused(
        Code.INVALID_ARGUMENT, () -> generator.submit(PROMPT, upTo(1).topP(Double.NaN)), "top_p");
    assertRefused(
        Code.INVALID_ARGUMENT, builder.cache(new OrtKvCacheOptions().batch(2))::build, "no batch");
    OrtGeneration answer = generator.submit(PROMPT, new OrtSampling());
    assertThat(answer.await()).hasSize(3);
    assertThat(answer.finishReason()).isEqualTo(OrtFinishReason.MAX_TOKENS);
    generator.close();
    assertClosed(() -> generator.submit(PROMPT, upTo(1)));
  }

  @Test
  void anEncodersOutputMayBeClosedOnceItIsSubmitted() {
    OrtGenerator generator = generator("seq2seq_decoder");
    assertThat(generator.unbatchedBecause()).get().asString().contains("encoder_hidden_states");
    List<OrtGeneration> answers = new ArrayList<>();
    for (float voice : new float[] {1, 2, 1}) {
      float[] sound = new float[16];
      sound[0] = voice;
      try (var heard = OrtDeviceTensor.of(sound, 1, 1, 16)) {
        answers.add(generator.submit(PROMPT, Map.of("encoder_hidden_states", heard), upTo(2)));
      }
    }
    assertThat(answers.get(2).await()).isEqualTo(answers.get(0).await());
    assertThat(answers.get(1).await()).hasSize(2);
    assertThat(answers).extracting(OrtGeneration::cachedTokens).containsExactly(0, 0, 2);
  }

  @Test
  void aSubscriberGetsWhatItAsksForAndHoldsUpNobody() throws InterruptedException {
    OrtGenerator generator = generator("decoder_gqa");
    OrtGeneration answer = generator.submit(PROMPT, upTo(3));
    var slow = new Recorder();
    Flow.Subscription subscription = slow.follow(answer);
    subscription.request(1);
    long[] tokens = answer.await();
    assertThat(slow.signals.take()).isEqualTo(tokens[0]);
    assertThat(slow.signals).isEmpty();
    subscription.request(Long.MAX_VALUE);
    for (Object expected : List.of(tokens[1], tokens[2], "complete")) {
      assertThat(slow.signals.take()).isEqualTo(expected);
    }

    var mistaken = new Recorder();
    mistaken.follow(answer).request(0);
    assertThat(mistaken.signals.take()).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  @OnCpu
  void aReaderThatLeavesCancelsItsRequest() {
    OrtGenerator generator = own(gated().build());
    Gate gate = Gate.shut();
    OrtGeneration running = generator.submit(PROMPT, upTo(9));
    gate.awaitBlocked(1);
    new Recorder().follow(generator.submit(PROMPT, upTo(9))).cancel();
    generator.submit(PROMPT, upTo(9)).future().cancel(true);
    generator.submit(PROMPT, upTo(9)).close();
    assertThat(generator.statistics().requests().cancelled()).isEqualTo(3);

    Thread.currentThread().interrupt();
    assertRefused(Code.CANCELLED, running::await, "interrupted");
    assertThat(Thread.interrupted()).isTrue();
    running.cancel();
    gate.open();
    var tokens = running.iterator();
    assertGreedy(PROMPT, new long[] {tokens.next().id()});
    assertRefused(Code.CANCELLED, tokens::hasNext);
    eventually("a free slot", () -> generator.statistics().slotsInUse() == 0);
  }

  @Test
  @OnCpu
  void aFailureReachesEveryKindOfReader() throws InterruptedException {
    OrtGenerator generator = own(gated().maxQueuedRequests(1).build());
    Gate gate = Gate.shut();
    OrtGeneration failing = generator.submit(PROMPT, upTo(2));
    gate.awaitBlocked(1);
    var hurried = new OrtRequestOptions().timeout(Duration.ofMillis(1));
    assertRefused(Code.TIMED_OUT, generator.submit(PROMPT, upTo(2), hurried)::await);
    OrtGeneration next = generator.submit(PROMPT, upTo(2));
    assertRefused(Code.QUEUE_FULL, () -> generator.submit(PROMPT, upTo(2)));

    var recorder = new Recorder();
    recorder.follow(failing).request(1);
    CompletableFuture<long[]> future = failing.future();
    Gate.failNextRun();
    gate.open();
    assertThat(recorder.signals.take()).isInstanceOf(OrtBindException.class);
    assertThat(future).failsWithin(Duration.ofMinutes(1));
    assertRefused(Code.FAILED, failing::await);
    assertThat(failing.finishReason()).isEqualTo(OrtFinishReason.FAILED);
    assertGreedy(PROMPT, next.await());
  }
}
