package dev.ortbind.spark.internal;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UserDefinedGenerator;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.collection.IterableOnce;
import scala.runtime.AbstractFunction1;

/**
 * Columns that a {@link RowFunction} computes from some columns of a DataFrame.
 *
 * <p>In a logical plan they are a {@code Generate} node that gives one row for each row. Spark
 * knows that such a node leaves the other columns alone, so it prunes them and pushes filters past
 * it, and it never evaluates the node twice as it may an expression. {@link Planning} then runs the
 * node in batches.
 */
public final class NewColumns extends AbstractFunction1<Row, IterableOnce<InternalRow>>
    implements Serializable {
  private static final long serialVersionUID = 1;
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private final int[] indexes;
  private final StructType stored;
  private final StructType inputs;
  private final StructType outputs;
  private final RowFunction function;

  /**
   * Describes new columns for DataFrames of one schema.
   *
   * @param indexes the columns of {@code source} that the function reads
   * @param inputs the types in which it takes them, from {@link Values#readableType}
   */
  public NewColumns(
      StructType source,
      int[] indexes,
      StructType inputs,
      StructType outputs,
      RowFunction function) {
    var fields = new StructField[indexes.length];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = source.apply(indexes[i]);
    }
    this.indexes = indexes.clone();
    this.stored = new StructType(fields);
    this.inputs = inputs;
    this.outputs = outputs;
    this.function = function;
  }

  /** Their names and types. */
  public StructType schema() {
    return outputs;
  }

  /** Returns the rows with these columns at their end. */
  public Dataset<Row> addTo(Dataset<?> rows) {
    var classic = (org.apache.spark.sql.classic.Dataset<?>) rows;
    Planning.install(classic.sparkSession().experimental());
    LogicalPlan child = classic.logicalPlan();
    var arguments = new ArrayList<Expression>();
    for (int index : indexes) {
      arguments.add(child.output().apply(index));
    }
    var added = new ArrayList<Attribute>(asJava(DataTypeUtils.toAttributes(outputs)));
    var generate =
        new Generate(
            new UserDefinedGenerator(outputs, this, asScala(arguments).toList()),
            /* unrequiredChildIndex= */ asScala(List.of()).toList(),
            /* outer= */ false,
            /* qualifier= */ Option.empty(),
            asScala(added).toList(),
            child);
    return org.apache.spark.sql.classic.Dataset.ofRows(classic.sparkSession(), generate);
  }

  /**
   * Computes them for one row. Spark calls this only in a session that lacks {@link Planning}, to
   * which the DataFrame came through a global view or a join.
   */
  @Override
  public IterableOnce<InternalRow> apply(Row row) {
    if (!WARNED.getAndSet(true)) {
      LoggerFactory.getLogger(NewColumns.class)
          .warn("A model runs row by row: for batches, call transform in the query's own session");
    }
    var arguments =
        (InternalRow) CatalystTypeConverters.createToCatalystConverter(stored).apply(row);
    try (var results = function.apply(List.of(read(arguments)).iterator())) {
      return asScala(List.of(write(results.next())));
    }
  }

  @Override
  public String toString() {
    return "ortbind";
  }

  /** Those that a node of a plan adds, or null for any other node. */
  static @Nullable NewColumns of(LogicalPlan node) {
    return node instanceof Generate generate
            && generate.generator() instanceof UserDefinedGenerator generator
            && generator.function() instanceof NewColumns columns
        ? columns
        : null;
  }

  RowFunction function() {
    return function;
  }

  /** Copies the columns that the function reads. */
  Row read(InternalRow arguments) {
    var values = new Object[indexes.length];
    for (int i = 0; i < values.length; i++) {
      StructField field = stored.apply(i);
      Object value = arguments.isNullAt(i) ? null : arguments.get(i, field.dataType());
      values[i] = Values.read(value, field.dataType(), inputs.apply(i).dataType(), field.name());
    }
    return RowFactory.create(values);
  }

  /** The new columns of one of the function's results. */
  InternalRow write(Row result) {
    var values = new Object[outputs.length()];
    int first = result.length() - values.length;
    for (int i = 0; i < values.length; i++) {
      values[i] = Values.write(result.get(first + i), outputs.apply(i).dataType());
    }
    return new GenericInternalRow(values);
  }
}
