package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.spark.internal.MlVectors;
import dev.ortbind.spark.internal.NewColumns;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A column of text, and one for its embedding.
 *
 * @param asVector whether that is an MLlib vector, and not an array
 */
record TextColumns(
    String textColumn,
    String embeddingColumn,
    boolean asVector,
    int dimensions,
    EmbeddingOptions options)
    implements ColumnMapping {
  static final String INPUT = "text";
  static final String OUTPUT = "embedding";

  /** The column that some settings give the one input or output. */
  static String column(Map<String, String> columns, String port) {
    for (String name : columns.keySet()) {
      if (!name.equals(port)) {
        throw new OrtBindException(
            Code.UNKNOWN_NAME,
            "an embedding model has the input \"%s\" and the output \"%s\", but no \"%s\""
                .formatted(INPUT, OUTPUT, name));
      }
    }
    return columns.getOrDefault(port, port);
  }

  @Override
  public NewColumns plan(SourceColumns source, ShippedModel model, Set<UUID> closedModels) {
    int index = source.find(textColumn, INPUT);
    StructField text = source.schema().apply(index);
    if (!(text.dataType() instanceof StringType)) {
      throw new OrtBindException(
          Code.TYPE_MISMATCH,
          "column \"%s\" is %s, and only strings can be embedded"
              .formatted(text.name(), text.dataType().simpleString()));
    }
    StructField embedding =
        asVector
            ? MlVectors.column(embeddingColumn, dimensions)
            : DataTypes.createStructField(
                embeddingColumn, DataTypes.createArrayType(DataTypes.FloatType, false), true);
    return new NewColumns(
        source.schema(),
        new int[] {index},
        new StructType().add(text),
        source.add(new StructType(), embedding, OUTPUT),
        new TextStream.Factory(options, model, closedModels));
  }
}
