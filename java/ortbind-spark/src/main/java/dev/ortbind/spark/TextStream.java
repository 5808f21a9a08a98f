package dev.ortbind.spark;

import dev.ortbind.spark.internal.RowFunction;
import dev.ortbind.text.OrtEmbedder;
import dev.ortbind.text.OrtEmbedding;
import dev.ortbind.text.OrtTextKind;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import scala.collection.mutable.ArraySeq;

/** The embeddings of a partition's texts, in order. The tasks of an executor share an embedder. */
final class TextStream implements RowFunction.Results {
  /** Enough for the batcher to find texts of like length. */
  private static final int WINDOW = 512;

  private final Iterator<Row> source;
  private final OrtTextKind kind;
  private final Supplier<OrtEmbedder> embedder;
  // Empty for a null.
  private final Queue<Optional<CompletableFuture<OrtEmbedding>>> window = new ArrayDeque<>();

  /** What Spark sends to its executors. */
  record Factory(EmbeddingOptions options, ShippedModel model, Set<UUID> closedModels)
      implements RowFunction {
    @Override
    public Results apply(Iterator<Row> rows) {
      ExecutorSessions.unload(closedModels);
      TaskContext task = TaskContext.get();
      Placement placement = Placement.of(model.device(), task);
      Supplier<ExecutorSessions.Loaded> loader = () -> open(placement, Placement.taskSlots(task));
      return new TextStream(
          rows,
          options.kind(),
          () -> ExecutorSessions.get(model, placement, OrtEmbedder.class, loader));
    }

    private ExecutorSessions.Loaded open(Placement placement, int taskSlots) {
      try (var folder = ModelFolder.restore(model)) {
        OrtEmbedder.Builder builder =
            options
                .builder(folder.resolve(model.entry()))
                .device(placement.device())
                .session(session -> model.configure(folder.addLibraries(session), placement));
        if (placement.device().equals("cpu")) {
          // Or it would use all the machine's cores, whichever of them Spark has been given.
          builder.batcher(batcher -> batcher.concurrentRuns(taskSlots));
        }
        OrtEmbedder opened = builder.open();
        return new ExecutorSessions.Loaded(opened, opened.device(), opened::close);
      }
    }
  }

  private TextStream(Iterator<Row> source, OrtTextKind kind, Supplier<OrtEmbedder> embedder) {
    this.source = source;
    this.kind = kind;
    this.embedder = embedder;
  }

  @Override
  public boolean hasNext() {
    return !window.isEmpty() || source.hasNext();
  }

  @Override
  public Row next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    while (window.size() < WINDOW && source.hasNext()) {
      Optional<String> text = Optional.ofNullable(source.next().getString(0));
      window.add(text.map(each -> embedder.get().submit(each, kind)));
    }
    Object vector = window.remove().map(TextStream::await).map(ArraySeq::make).orElse(null);
    return RowFactory.create(new Object[] {vector});
  }

  @Override
  public void close() {
    window.forEach(each -> each.ifPresent(future -> future.cancel(false)));
    window.clear();
  }

  private static float[] await(CompletableFuture<OrtEmbedding> future) {
    try {
      return future.join().vector();
    } catch (CompletionException wrapper) {
      throw wrapper.getCause() instanceof RuntimeException failure ? failure : wrapper;
    }
  }
}
