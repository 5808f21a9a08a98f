package dev.ortbind.spark.internal;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/** What a session needs in order to plan {@link NewColumns}. It touches no other node. */
final class Planning {
  private static final SparkStrategy IN_BATCHES = new InBatches();
  private static final Rule<LogicalPlan> DROP_UNUSED = new DropUnused();
  private static final Rule<LogicalPlan> LIMIT_SORTED = new LimitOfSortedRows();

  private Planning() {}

  /** Unlike a session extension, this needs no setting before the session starts. */
  static synchronized void install(ExperimentalMethods session) {
    session.extraStrategies_$eq(including(session.extraStrategies(), IN_BATCHES));
    session.extraOptimizations_$eq(
        including(including(session.extraOptimizations(), DROP_UNUSED), LIMIT_SORTED));
  }

  private static <T> Seq<T> including(Seq<T> items, T item) {
    var all = new ArrayList<T>(asJava(items));
    if (!all.contains(item)) {
      all.add(item);
    }
    return asScala(all).toList();
  }

  private static final class InBatches extends SparkStrategy {
    @Override
    public Seq<SparkPlan> apply(LogicalPlan node) {
      NewColumns columns = NewColumns.of(node);
      if (columns == null) {
        return asScala(List.<SparkPlan>of()).toList();
      }
      var generate = (Generate) node;
      SparkPlan planned =
          new OrtInferenceExec(
              ((Expression) generate.generator()).children(),
              generate.requiredChildOutput(),
              generate.qualifiedGeneratorOutput(),
              columns,
              planLater(generate.child()));
      return asScala(List.of(planned)).toList();
    }
  }

  /** Spark keeps a {@code Generate} whose columns nobody reads, since most change the row count. */
  private static final class DropUnused extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan node) {
      if (node instanceof Project project
          && project.child() instanceof Generate generate
          && NewColumns.of(generate) != null
          && project.references().intersect(generate.producedAttributes()).isEmpty()) {
        return apply(new Project(project.projectList(), generate.child()));
      }
      return node.mapChildren(this::apply);
    }
  }
}
