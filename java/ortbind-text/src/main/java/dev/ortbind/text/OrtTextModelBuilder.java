package dev.ortbind.text;

import dev.ortbind.IoBindingSession;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The settings that embedders, rerankers and chats share. What is not set is read from the model's
 * folder when it opens.
 *
 * @param <B> the builder's own class
 */
public abstract class OrtTextModelBuilder<B extends OrtTextModelBuilder<B>> {
  final ModelFolder folder;
  String tokenizerFile = OrtTokenizer.FILE;
  @Nullable Integer maxTokens;
  private @Nullable String onnxFile;
  private String device = "cpu";
  private Consumer<IoBindingSession.Builder> sessionSettings = session -> {};

  OrtTextModelBuilder(ModelFolder folder) {
    this.folder = folder;
  }

  abstract B self();

  /** Chooses the {@linkplain dev.ortbind.OrtDevices device}, which is {@code cpu} by default. */
  public B device(String device) {
    this.device = Objects.requireNonNull(device, "device");
    return self();
  }

  /**
   * Chooses the ONNX file, relative to the folder. By default it is {@code model.onnx}, {@code
   * onnx/model.onnx}, or the only one that there is.
   */
  public B onnxFile(String file) {
    onnxFile = Objects.requireNonNull(file, "file");
    return self();
  }

  /** Chooses the tokenizer's file, relative to the folder; {@code tokenizer.json} by default. */
  public B tokenizerFile(String file) {
    tokenizerFile = Objects.requireNonNull(file, "file");
    return self();
  }

  /**
   * Sets the longest input, with the model's start and end tokens. For a chat, it bounds the prompt
   * and its answer together.
   */
  public B maxTokens(int tokens) {
    maxTokens = Failures.requirePositive("maxTokens", tokens);
    return self();
  }

  /** Adds settings of the session, such as its threads. */
  public B session(Consumer<IoBindingSession.Builder> settings) {
    sessionSettings = sessionSettings.andThen(settings);
    return self();
  }

  /** Makes a model that takes over the tokenizer. If that fails, the tokenizer is closed. */
  final <M> M openWithTokenizer(Function<OrtTokenizer, M> makeModel) {
    OrtTokenizer tokenizer = OrtTokenizer.open(folder, tokenizerFile);
    try {
      return makeModel.apply(tokenizer);
    } catch (RuntimeException failure) {
      tokenizer.close();
      throw failure;
    }
  }

  final IoBindingSession.Builder newSession(Supplier<List<String>> usualFiles) {
    String file = onnxFile != null ? onnxFile : folder.chooseOnnxFile(usualFiles.get());
    IoBindingSession.Builder session = folder.session(file).device(device);
    sessionSettings.accept(session);
    return session;
  }

  /** Refuses a {@link #maxTokens} that the model has no positions for. */
  final void checkMaxTokens(int positions, String file) {
    if (maxTokens != null && maxTokens > positions) {
      throw Failures.invalidArgument(
          "maxTokens is %d, but %s gives the model %d".formatted(maxTokens, file, positions));
    }
  }
}
