package dev.ortbind.benchmarks;

import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.onnx.OnnxEmbeddingModel;
import dev.langchain4j.model.embedding.onnx.PoolingMode;
import dev.ortbind.text.OrtEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.springframework.ai.transformers.TransformersEmbeddingModel;

/**
 * From text to vector, each side with its defaults. A step embeds the lines of the file {@code
 * texts}: in one call if there are no {@code callers}, and else one a call, shared among them.
 */
abstract class Embedding implements Side {
  /** As the model's tokenizer.json has it, where both peers read it. */
  private static final int MAX_TOKENS = 128;

  // The peers would report their use of DJL over the network.
  static {
    Map.of("OPT_OUT_TRACKING", "true", "ai.djl.offline", "true", "RUST_FLAVOR", "cpu")
        .forEach(System::setProperty);
  }

  private final List<String> texts;
  private final int callers;
  private final ExecutorService threads;
  private final float[][] vectors;

  Embedding(Settings settings) throws IOException {
    texts = Files.readAllLines(settings.path("texts"));
    callers = settings.number("callers");
    threads =
        settings.flag("virtual")
            ? Executors.newVirtualThreadPerTaskExecutor()
            : Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory());
    vectors = new float[texts.size()][];
  }

  abstract List<float[]> embed(List<String> texts);

  @Override
  public final void step() throws Exception {
    if (callers == 0) {
      embed(texts).toArray(vectors);
      return;
    }
    var tasks = new ArrayList<Callable<Integer>>();
    for (int i = 0; i < callers; i++) {
      int caller = i;
      tasks.add(() -> call(caller));
    }
    for (Future<Integer> task : threads.invokeAll(tasks)) {
      task.get();
    }
  }

  /** Scaled to length 1, which Spring AI's are not. */
  @Override
  public final float[] result() {
    for (float[] vector : vectors) {
      double squares = 0;
      for (float value : vector) {
        squares += value * value;
      }
      for (int i = 0; i < vector.length; i++) {
        vector[i] /= (float) Math.sqrt(squares);
      }
    }
    return Data.join(Arrays.asList(vectors));
  }

  private int call(int caller) {
    for (int i = caller; i < texts.size(); i += callers) {
      vectors[i] = embed(List.of(texts.get(i))).getFirst();
    }
    return caller;
  }

  static final class Ortbind extends Embedding {
    private final OrtEmbedder embedder;

    Ortbind(Settings settings) throws IOException {
      super(settings);
      embedder = OrtEmbedder.builder(settings.path("model")).maxTokens(MAX_TOKENS).open();
    }

    @Override
    List<float[]> embed(List<String> texts) {
      return List.of(embedder.embed(texts));
    }
  }

  static final class LangChain4j extends Embedding {
    private final OnnxEmbeddingModel model;

    LangChain4j(Settings settings) throws IOException {
      super(settings);
      model =
          new OnnxEmbeddingModel(
              settings.path("model").resolve("onnx/model.onnx"),
              settings.path("model").resolve("tokenizer.json"),
              PoolingMode.MEAN);
    }

    @Override
    List<float[]> embed(List<String> texts) {
      return model.embedAll(texts.stream().map(TextSegment::from).toList()).content().stream()
          .map(each -> each.vector())
          .toList();
    }
  }

  static final class SpringAi extends Embedding {
    private final TransformersEmbeddingModel model = new TransformersEmbeddingModel();

    SpringAi(Settings settings) throws Exception {
      super(settings);
      model.setDisableCaching(true);
      model.setModelResource("file:" + settings.path("model").resolve("onnx/model.onnx"));
      model.setTokenizerResource("file:" + settings.path("model").resolve("tokenizer.json"));
      // To the longest text of a call, where the file would pad each to 128 tokens.
      model.setTokenizerOptions(Map.of("padding", "true"));
      model.afterPropertiesSet();
    }

    @Override
    List<float[]> embed(List<String> texts) {
      return model.embed(texts);
    }
  }
}
