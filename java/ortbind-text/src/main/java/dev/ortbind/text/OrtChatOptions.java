package dev.ortbind.text;

import dev.ortbind.OrtRequestOptions;
import dev.ortbind.OrtSampling;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The settings of one answer. What is not set here stays as the model's folder says. */
public final class OrtChatOptions {
  Consumer<OrtSampling> sampling = defaults -> {};
  @Nullable Integer maxNewTokens;
  List<String> stopStrings = List.of();
  OrtRequestOptions request = new OrtRequestOptions();

  /** Starts with nothing set. */
  public OrtChatOptions() {}

  /** Bounds the answer. By default only the chat's {@code maxTokens} does. */
  public OrtChatOptions maxNewTokens(int tokens) {
    maxNewTokens = Failures.requirePositive("maxNewTokens", tokens);
    return this;
  }

  /** Sets how freely tokens are drawn; 0 always takes the likeliest. */
  public OrtChatOptions temperature(double temperature) {
    return sampling(settings -> settings.temperature(temperature));
  }

  /**
   * Changes other settings of the model's sampling, such as {@code s -> s.topP(0.9).seed(1)}. Each
   * replaces the model's value, so {@code stopTokens} there must include the model's end token.
   */
  public OrtChatOptions sampling(Consumer<OrtSampling> changes) {
    sampling = sampling.andThen(changes);
    return this;
  }

  /** Ends the answer before the first of these strings, wherever its tokens begin and end. */
  public OrtChatOptions stopStrings(List<String> strings) {
    if (strings.stream().anyMatch(String::isEmpty)) {
      throw Failures.invalidArgument("a stop string cannot be empty");
    }
    stopStrings = List.copyOf(strings);
    return this;
  }

  /** Sets the priority and the time-out, and whether to wait while the queue is full. */
  public OrtChatOptions request(OrtRequestOptions options) {
    request = Objects.requireNonNull(options, "options");
    return this;
  }
}
