package dev.ortbind.spark.internal;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.TaskCompletionListener;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction1;

/**
 * The node of a physical plan that computes {@link NewColumns}. Spark takes it for a Scala case
 * class: it copies it by calling the constructor with the elements of its product.
 */
@SuppressWarnings({"serial", "unchecked"}) // Scala's types, as Java sees them.
public final class OrtInferenceExec extends SparkPlan {
  private final Seq<Expression> arguments;
  private final Seq<Attribute> kept;
  private final Seq<Attribute> added;
  private final NewColumns columns;
  private final SparkPlan child;

  /** Each row has the {@code kept} columns of the child, and then the {@code added} ones. */
  public OrtInferenceExec(
      Seq<Expression> arguments,
      Seq<Attribute> kept,
      Seq<Attribute> added,
      NewColumns columns,
      SparkPlan child) {
    this.arguments = arguments;
    this.kept = kept;
    this.added = added;
    this.columns = columns;
    this.child = child;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    var task = new Task(child.output(), arguments, kept, output(), columns);
    return child.execute().mapPartitions(task, true, ClassTag.apply(InternalRow.class));
  }

  @Override
  public Seq<Attribute> output() {
    var all = new ArrayList<Attribute>(asJava(kept));
    all.addAll(asJava(added));
    return asScala(all).toList();
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(expressions(added));
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }

  @Override
  public Seq<SparkPlan> children() {
    return asScala(List.of(child)).toList();
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new OrtInferenceExec(arguments, kept, added, columns, children.apply(0));
  }

  @Override
  public int productArity() {
    return elements().size();
  }

  @Override
  public Object productElement(int index) {
    return elements().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof OrtInferenceExec;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof OrtInferenceExec node && elements().equals(node.elements());
  }

  @Override
  public int hashCode() {
    return elements().hashCode();
  }

  private List<Object> elements() {
    return List.of(arguments, kept, added, columns, child);
  }

  private static Seq<Expression> expressions(Seq<Attribute> attributes) {
    return asScala(new ArrayList<Expression>(asJava(attributes))).toList();
  }

  /** What is sent to the executors, without the plan below it. */
  private static final class Task
      extends AbstractFunction1<Iterator<InternalRow>, Iterator<InternalRow>>
      implements Serializable {
    private final Seq<Attribute> source;
    private final Seq<Expression> arguments;
    private final Seq<Attribute> kept;
    private final Seq<Attribute> output;
    private final NewColumns columns;

    Task(
        Seq<Attribute> source,
        Seq<Expression> arguments,
        Seq<Attribute> kept,
        Seq<Attribute> output,
        NewColumns columns) {
      this.source = source;
      this.arguments = arguments;
      this.kept = kept;
      this.output = output;
      this.columns = columns;
    }

    @Override
    public Iterator<InternalRow> apply(Iterator<InternalRow> rows) {
      var extended =
          new ExtendedRows(
              asJava(rows),
              columns,
              UnsafeProjection.create(arguments, source),
              UnsafeProjection.create(expressions(kept), source),
              UnsafeProjection.create(expressions(output), output));
      // A task that fails, is killed or has a limit never reads to the end.
      TaskContext.get()
          .addTaskCompletionListener((TaskCompletionListener) task -> extended.close());
      return asScala(extended);
    }
  }
}
