package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBatcher;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtRunResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;

/**
 * Submits each batch of a window as a request to an {@link OrtBatcher}, which joins those of like
 * length, pads them and cuts their outputs back.
 *
 * <p>Spark takes it for granted that a task which runs again gives the same rows, and a row's
 * rounding depends on its batch. So no batch may depend on timing: each task has its own batcher,
 * which does not adapt, and which is paused until it has the whole window.
 */
final class PaddingRunner implements BatchRunner {
  private final Plan plan;
  private final OrtBatcher batcher;
  private final List<InputBuffer> inputs = new ArrayList<>();

  PaddingRunner(Plan plan, IoBindingSession session) {
    this.plan = plan;
    batcher = newBatcher(plan, session);
    try {
      for (InputColumn input : plan.inputs()) {
        inputs.add(new InputBuffer(input, inputs.size(), "cpu"));
      }
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  /** Waits for the whole window, so that the task and the batcher do not take a core each. */
  @Override
  public void run(Batch due, List<Batch> window) {
    var requests = new ArrayList<CompletableFuture<OrtRunResult>>(window.size());
    try {
      batcher.pause();
      window.forEach(batch -> requests.add(submit(batch)));
      batcher.resume();
      for (int i = 0; i < window.size(); i++) {
        try (OrtRunResult result = await(requests.get(i))) {
          deliver(result, window.get(i));
        }
      }
    } catch (RuntimeException | Error failure) {
      batcher.close();
      for (CompletableFuture<OrtRunResult> request : requests) {
        request.thenAccept(OrtRunResult::close).exceptionally(ended -> null).join();
      }
      throw failure;
    }
  }

  @Override
  public void close() {
    batcher.close();
    inputs.forEach(InputBuffer::close);
  }

  private static OrtBatcher newBatcher(Plan plan, IoBindingSession session) {
    OrtBatcher.Builder builder =
        OrtBatcher.builder(session)
            .maxBatchRows(plan.batchSize())
            .adaptive(false)
            .concurrentRuns(1)
            // The user of OrtSparkModel vouches for the model, and the window bounds the queue.
            .allowDependentRows(true)
            .maxQueuedRequests(Integer.MAX_VALUE)
            .maxQueuedBytes(Long.MAX_VALUE);
    var paddedAxes = new HashSet<String>();
    for (InputColumn input : plan.inputs()) {
      Port port = input.port();
      if (port.isNumeric()) {
        builder.batchAxis(port.name(), 0);
      }
      if (input.padding() != null) {
        builder.padding(port.name(), input.padding().doubleValue()).tokenAxis(port.name(), 1);
        paddedAxes.add(port.axisNames().getFirst());
      }
    }
    plan.outputs().forEach(output -> addOutput(builder, output.port(), paddedAxes));
    return builder.build();
  }

  private static void addOutput(OrtBatcher.Builder builder, Port port, Set<String> paddedAxes) {
    builder.outputs(port.name());
    if (!port.isNumeric()) {
      return;
    }
    builder.batchAxis(port.name(), 0);
    int[] cut =
        IntStream.range(0, port.rank())
            .filter(axis -> paddedAxes.contains(port.axisNames().get(axis)))
            .toArray();
    // Only one can be named. The batcher finds several, as of an attention map, by their names.
    if (cut.length == 0) {
      builder.noTokenAxis(port.name());
    } else if (cut.length == 1) {
      builder.tokenAxis(port.name(), cut[0] + 1);
    }
  }

  private CompletableFuture<OrtRunResult> submit(Batch batch) {
    var tensors = new HashMap<String, OrtDeviceTensor>();
    inputs.forEach(input -> tensors.put(input.name(), input.fill(batch)));
    return batcher.submit(tensors);
  }

  private void deliver(OrtRunResult result, Batch batch) {
    for (int i = 0; i < plan.outputs().size(); i++) {
      OutputColumn output = plan.outputs().get(i);
      batch.deliver(i, output, result.value(output.port().name()));
    }
    batch.finish();
  }

  private static OrtRunResult await(CompletableFuture<OrtRunResult> request) {
    try {
      return request.get();
    } catch (InterruptedException killed) {
      Thread.currentThread().interrupt();
      throw new OrtBindException(OrtBindException.Code.CANCELLED, "the task was interrupted");
    } catch (ExecutionException failure) {
      if (failure.getCause() instanceof Error error) {
        throw error;
      }
      throw failure.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(failure);
    }
  }
}
