package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import dev.ortbind.spark.internal.MlVectors;
import dev.ortbind.spark.internal.NewColumns;
import dev.ortbind.spark.internal.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A column for each input of a model, and for each chosen output.
 *
 * @param vectorOutputs the names of the outputs that become MLlib vectors
 */
record TensorColumns(Signature signature, Set<String> vectorOutputs) implements ColumnMapping {
  TensorColumns {
    for (OutputColumn output : signature.outputs) {
      if (vectorOutputs.contains(output.port().name()) && !isVectorLike(output.type())) {
        throw new OrtBindException(
            OrtBindException.Code.TYPE_MISMATCH,
            "output %s cannot be a vector, which needs two axes and floating-point elements"
                .formatted(output.port()));
      }
    }
  }

  @Override
  public NewColumns plan(SourceColumns source, ShippedModel model, Set<UUID> closedModels) {
    int[] indexes = new int[signature.inputs.size()];
    var inputs = new ArrayList<InputColumn>();
    var read = new StructType();
    for (int i = 0; i < indexes.length; i++) {
      Port port = signature.inputs.get(i);
      indexes[i] = source.find(signature.inputColumns.getOrDefault(port.name(), port.name()), port);
      StructField column = source.schema().apply(indexes[i]);
      boolean wantsIntegers = Elements.isInteger(port.type());
      read = read.add(column.name(), Values.readableType(column.dataType(), wantsIntegers));
      inputs.add(InputColumn.of(port, read.apply(i), i, signature.padding.get(port.name())));
    }
    var added = new StructType();
    StructType results = read;
    for (OutputColumn output : signature.outputs) {
      added = source.add(added, field(output), output.port());
      results = results.add(output.name(), output.type());
    }
    var plan =
        new Plan(
            List.copyOf(inputs),
            signature.outputs,
            signature.batchSize,
            signature.fixedBatch,
            results);
    var function = new RowStream.Factory(plan, model, closedModels);
    return new NewColumns(source.schema(), indexes, read, added, function);
  }

  private StructField field(OutputColumn output) {
    return vectorOutputs.contains(output.port().name())
        ? MlVectors.column(output.name(), output.port().sizes().getFirst())
        : DataTypes.createStructField(output.name(), output.type(), /* nullable= */ true);
  }

  private static boolean isVectorLike(DataType type) {
    return type instanceof ArrayType array
        && Set.of(DataTypes.FloatType, DataTypes.DoubleType).contains(array.elementType());
  }
}
