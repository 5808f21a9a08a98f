package dev.ortbind.spring;

import dev.ortbind.OrtBatcherStatistics;
import dev.ortbind.OrtDistribution;
import dev.ortbind.OrtGeneratorStatistics;
import dev.ortbind.OrtRequestCounts;
import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtEmbedder;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * The statistics of one model as Micrometer's meters.
 *
 * @param <S> the statistics
 */
final class Meters<S> {
  private static final Map<String, ToDoubleFunction<OrtRequestCounts>> OUTCOMES =
      Map.of(
          "succeeded", OrtRequestCounts::succeeded,
          "failed", OrtRequestCounts::failed,
          "cancelled", OrtRequestCounts::cancelled,
          "timed_out", OrtRequestCounts::timedOut,
          "refused", OrtRequestCounts::refused);

  private final MeterRegistry registry;
  private final Tags tags;
  private final Supplier<S> source;
  private volatile S last;

  private Meters(MeterRegistry registry, String kind, String model, Supplier<S> source) {
    this.registry = registry;
    this.source = source;
    tags = Tags.of("kind", kind, "model", model);
    last = source.get();
  }

  static void register(OrtEmbedder embedder, MeterRegistry registry) {
    var meters = new Meters<>(registry, "embedding", embedder.name(), embedder::statistics);
    meters.requests(OrtBatcherStatistics::requests, OrtBatcherStatistics::batchRows);
    meters.counter("texts.truncated", Tags.empty(), unused -> (double) embedder.truncatedTexts());
    meters.gauge("padding.share", OrtBatcherStatistics::paddingShare);
    meters.timer("waiting", OrtBatcherStatistics::waitingMicros);
    meters.timer("running", OrtBatcherStatistics::runningMicros);
  }

  static void register(OrtChat chat, MeterRegistry registry) {
    var meters = new Meters<>(registry, "chat", chat.name(), chat::statistics);
    meters.requests(OrtGeneratorStatistics::requests, OrtGeneratorStatistics::batchRows);
    meters.gauge("slots", OrtGeneratorStatistics::slotsInUse);
    meters.counter("tokens", Tags.of("type", "prompt"), OrtGeneratorStatistics::promptTokens);
    meters.counter("tokens", Tags.of("type", "cached"), OrtGeneratorStatistics::cachedTokens);
    meters.counter("tokens", Tags.of("type", "generated"), OrtGeneratorStatistics::generatedTokens);
    meters.timer("first.token", OrtGeneratorStatistics::firstTokenMicros);
    meters.timer("between.tokens", OrtGeneratorStatistics::betweenTokensMicros);
  }

  private void requests(Function<S, OrtRequestCounts> counts, Function<S, OrtDistribution> rows) {
    gauge("queued", statistics -> (double) counts.apply(statistics).queued());
    counter("batches", Tags.empty(), statistics -> (double) rows.apply(statistics).count());
    counter("batch.rows", Tags.empty(), statistics -> (double) rows.apply(statistics).sum());
    OUTCOMES.forEach(
        (outcome, count) ->
            counter(
                "requests",
                Tags.of("outcome", outcome),
                s -> count.applyAsDouble(counts.apply(s))));
  }

  /** Counters and timers hold this object weakly, so the gauges keep it. */
  private void gauge(String name, ToDoubleFunction<S> value) {
    Gauge.builder("ortbind." + name, () -> value.applyAsDouble(read()))
        .tags(tags)
        .register(registry);
  }

  private void counter(String name, Tags more, ToDoubleFunction<S> value) {
    FunctionCounter.builder("ortbind." + name, this, meters -> value.applyAsDouble(meters.read()))
        .tags(tags.and(more))
        .register(registry);
  }

  private void timer(String name, Function<S, OrtDistribution> micros) {
    FunctionTimer.builder(
            "ortbind." + name,
            this,
            meters -> micros.apply(meters.read()).count(),
            meters -> (double) micros.apply(meters.read()).sum(),
            TimeUnit.MICROSECONDS)
        .tags(tags)
        .register(registry);
  }

  private S read() {
    try {
      last = source.get();
    } catch (IllegalStateException closed) {
      // A registry publishes once more as it closes, which may be after the model has.
    }
    return last;
  }
}
