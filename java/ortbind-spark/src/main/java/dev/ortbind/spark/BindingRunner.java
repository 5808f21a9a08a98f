package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindValue;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtPort;
import java.util.ArrayList;
import java.util.List;

/** Runs each batch as it is, through one binding whose tensors lie where the model wants them. */
final class BindingRunner implements BatchRunner {
  private final List<OutputColumn> outputs;
  private final OrtIoBinding binding;
  private final List<InputBuffer> inputs = new ArrayList<>();

  BindingRunner(Plan plan, IoBindingSession session) {
    outputs = plan.outputs();
    List<OrtPort> ports = session.inputs();
    binding = new OrtIoBinding(session);
    try (var host = OrtDeviceMemorySpec.createCpu()) {
      for (int i = 0; i < ports.size(); i++) {
        inputs.add(new InputBuffer(plan.inputs().get(i), i, ports.get(i).memoryName()));
      }
      outputs.forEach(output -> binding.bindOutput(output.port().name(), host));
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  @Override
  public void run(Batch due, List<Batch> window) {
    inputs.forEach(input -> binding.bindInput(input.name(), input.fill(due)));
    binding.run();
    for (int i = 0; i < outputs.size(); i++) {
      OutputColumn output = outputs.get(i);
      try (OrtBindValue result = binding.value(output.port().name())) {
        due.deliver(i, output, result);
      }
    }
    due.finish();
  }

  @Override
  public void close() {
    binding.close();
    inputs.forEach(InputBuffer::close);
  }
}
