package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindValue;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtPort;
import java.util.ArrayList;
import java.util.List;

/** One task's binding, with the tensors that it reuses. */
final class BatchRunner implements AutoCloseable {
  private final List<OutputColumn> outputs;
  private final OrtIoBinding binding;
  private final List<BoundInput> inputs = new ArrayList<>();

  BatchRunner(Plan plan, IoBindingSession session) {
    outputs = plan.outputs();
    List<OrtPort> ports = session.inputs();
    binding = new OrtIoBinding(session);
    try (var host = OrtDeviceMemorySpec.createCpu()) {
      for (int i = 0; i < ports.size(); i++) {
        inputs.add(new BoundInput(plan.inputs().get(i), i, ports.get(i).memoryName()));
      }
      outputs.forEach(output -> binding.bindOutput(output.port().name(), host));
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  /** Gives each row of a batch its outputs. */
  void run(Batch batch) {
    inputs.forEach(input -> input.fill(batch, binding));
    binding.run();
    for (int i = 0; i < outputs.size(); i++) {
      OutputColumn output = outputs.get(i);
      try (OrtBindValue result = binding.value(output.port().name())) {
        Object[] values = output.split(result, batch);
        for (int row = 0; row < values.length; row++) {
          batch.rows().get(row).setOutput(i, values[row]);
        }
      }
    }
    batch.rows().forEach(row -> row.batch = null);
  }

  @Override
  public void close() {
    binding.close();
    inputs.forEach(BoundInput::close);
  }
}
