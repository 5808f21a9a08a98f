package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtPort;
import dev.ortbind.OrtValueKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A model's inputs and outputs with their settings, checked to make sense for rows of a table. */
final class Signature {
  final List<Port> inputs;
  final List<OutputColumn> outputs;
  final Map<String, String> inputColumns;
  final Map<String, Double> padding;
  final int batchSize;

  /** Whether the model takes no other number of rows than {@link #batchSize}. */
  final boolean fixedBatch;

  Signature(
      IoBindingSession session,
      Map<String, String> inputColumns,
      Map<String, String> outputColumns,
      Map<String, Double> padding,
      int wantedBatchSize) {
    inputColumns.keySet().forEach(name -> find("input", name, session.inputs()));
    padding.keySet().forEach(name -> find("input", name, session.inputs()));
    long fixedRows = fixedRows(session.inputs());
    this.inputs = session.inputs().stream().map(Port::of).toList();
    this.inputColumns = Map.copyOf(inputColumns);
    this.padding = Map.copyOf(padding);
    this.fixedBatch = fixedRows > 0;
    this.batchSize = fixedBatch ? Math.toIntExact(fixedRows) : wantedBatchSize;

    Collection<String> wanted =
        outputColumns.isEmpty() ? namesOf(session.outputs()) : outputColumns.keySet();
    var columns = new ArrayList<OutputColumn>();
    for (String name : wanted) {
      OrtPort output = find("output", name, session.outputs());
      if (output.kind() == OrtValueKind.TENSOR) {
        requireRowPerRow(output, fixedRows);
      }
      columns.add(OutputColumn.of(output, outputColumns.getOrDefault(name, name)));
    }
    this.outputs = List.copyOf(columns);
    if (!padding.isEmpty()) {
      checkPadding();
    }
  }

  /** The number of rows that the inputs insist on, or -1. */
  private static long fixedRows(List<OrtPort> inputs) {
    if (inputs.isEmpty()) {
      throw new OrtBindException(Code.UNSUPPORTED, "the model has no input to feed rows to");
    }
    long fixed = -1;
    for (OrtPort input : inputs) {
      long[] shape = input.shape();
      if (input.kind() != OrtValueKind.TENSOR || shape.length == 0 || shape[0] == 0) {
        throw new OrtBindException(
            Code.UNSUPPORTED,
            "input %s must be a tensor of known rank whose first axis counts rows"
                .formatted(Port.of(input)));
      }
      if (shape[0] > 0 && fixed > 0 && shape[0] != fixed) {
        throw new OrtBindException(
            Code.UNSUPPORTED, "the inputs disagree on the number of rows in a batch: " + inputs);
      }
      fixed = Math.max(fixed, shape[0]);
    }
    return fixed;
  }

  private void requireRowPerRow(OrtPort output, long fixedRows) {
    long[] shape = output.shape();
    if (shape.length == 0
        || (shape[0] >= 0 && shape[0] != fixedRows)
        || axisNames(inputs).contains(output.dimensionNames().getFirst())) {
      throw new OrtBindException(
          Code.UNSUPPORTED,
          "output %s must have a known rank and a first axis that counts rows: name only the others"
                  .formatted(Port.of(output))
              + " with output(name, column)");
    }
  }

  /** Refuses padding that some input would not get, or that could be left in an output. */
  private void checkPadding() {
    var padded = new HashSet<String>();
    for (Port input : inputs) {
      Double value = padding.get(input.name());
      if (value != null) {
        checkPaddingOf(input, value);
        padded.add(input.axisNames().getFirst());
      }
    }
    for (Port input : inputs) {
      for (int axis = padding.containsKey(input.name()) ? 1 : 0; axis < input.rank(); axis++) {
        String name = input.axisNames().get(axis);
        if (padded.contains(name)) {
          throw badPadding("the axis \"%s\" is padded, but not in input %s".formatted(name, input));
        }
      }
    }
    Set<String> known = axisNames(inputs);
    for (OutputColumn column : outputs) {
      Port output = column.port();
      for (int axis = 0; axis < output.rank(); axis++) {
        if (output.isFree(axis) && !known.contains(output.axisNames().get(axis))) {
          throw badPadding(
              "output %s has a free axis that no input names, so padding could not be cut from it:"
                      .formatted(output)
                  + " leave out the padding or that output");
        }
      }
    }
  }

  private static void checkPaddingOf(Port input, double value) {
    if (input.rank() == 0 || !input.isFree(0) || input.axisNames().getFirst().isEmpty()) {
      throw badPadding(
          "cannot pad input %s: its second axis is not free and named".formatted(input));
    }
    try (var host = OrtDeviceMemorySpec.createCpu();
        var element = OrtDeviceTensor.allocate(host, input.type())) {
      element.convertFrom(new double[] {value});
    } catch (OrtBindException misfit) {
      throw badPadding(
          "cannot pad input %s with %s: %s".formatted(input, value, misfit.getMessage()));
    }
  }

  private static Set<String> axisNames(List<Port> ports) {
    var names = new HashSet<String>();
    ports.forEach(port -> names.addAll(port.axisNames()));
    names.remove("");
    return names;
  }

  private static OrtPort find(String role, String name, List<OrtPort> ports) {
    for (OrtPort port : ports) {
      if (port.name().equals(name)) {
        return port;
      }
    }
    throw new OrtBindException(
        Code.UNKNOWN_NAME,
        "the model has no %s \"%s\"; it has %s".formatted(role, name, namesOf(ports)));
  }

  private static List<String> namesOf(List<OrtPort> ports) {
    return ports.stream().map(OrtPort::name).toList();
  }

  private static OrtBindException badPadding(String message) {
    return new OrtBindException(Code.INVALID_ARGUMENT, message);
  }
}
