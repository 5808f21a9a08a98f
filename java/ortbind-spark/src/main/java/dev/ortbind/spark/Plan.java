package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;

/**
 * How the rows of one DataFrame go through a model. Making it is the driver's check of the schema.
 *
 * @param schema that of the result
 */
record Plan(
    List<InputColumn> inputs,
    List<OutputColumn> outputs,
    int batchSize,
    boolean fixedBatch,
    StructType schema)
    implements Serializable {

  static Plan of(Signature model, StructType source, boolean caseSensitive) {
    var inputs = new ArrayList<InputColumn>();
    for (Port input : model.inputs) {
      String name = model.inputColumns.getOrDefault(input.name(), input.name());
      List<Integer> found = indexesOf(name, source, caseSensitive);
      if (found.size() != 1) {
        throw new OrtBindException(
            Code.UNKNOWN_NAME,
            "input %s needs one column named \"%s\", but the columns are %s: choose one with"
                    .formatted(input, name, List.of(source.fieldNames()))
                + " input(name, column)");
      }
      int index = found.getFirst();
      inputs.add(
          InputColumn.of(input, source.apply(index), index, model.padding.get(input.name())));
    }
    StructType schema = source;
    for (OutputColumn output : model.outputs) {
      if (!indexesOf(output.name(), schema, caseSensitive).isEmpty()) {
        throw new OrtBindException(
            Code.INVALID_ARGUMENT,
            "there is a column \"%s\" already: give output %s another with output(name, column)"
                .formatted(output.name(), output.port()));
      }
      schema = schema.add(output.name(), output.type(), /* nullable= */ true);
    }
    return new Plan(List.copyOf(inputs), model.outputs, model.batchSize, model.fixedBatch, schema);
  }

  private static List<Integer> indexesOf(String name, StructType schema, boolean caseSensitive) {
    String[] names = schema.fieldNames();
    return IntStream.range(0, names.length)
        .filter(i -> caseSensitive ? names[i].equals(name) : names[i].equalsIgnoreCase(name))
        .boxed()
        .toList();
  }
}
