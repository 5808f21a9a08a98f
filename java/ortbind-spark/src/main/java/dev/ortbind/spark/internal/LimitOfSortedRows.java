package dev.ortbind.spark.internal;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Brings a limit and a sort together when {@link NewColumns} lie between them. Only then does Spark
 * take the first rows; otherwise it takes those that a shuffle happens to deliver first.
 */
final class LimitOfSortedRows extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan node) {
    List<LogicalPlan> limits = chain(node, LimitOfSortedRows::isLimit);
    if (limits.stream().noneMatch(GlobalLimit.class::isInstance)) {
      return node.mapChildren(this::apply);
    }
    List<LogicalPlan> between = chain(child(limits.getLast()), LimitOfSortedRows::keepsOrder);
    if (between.stream().noneMatch(Generate.class::isInstance)
        || !(child(between.getLast()) instanceof Sort sort && sort.global())) {
      return node.mapChildren(this::apply);
    }
    if (between.stream().noneMatch(Filter.class::isInstance)) {
      // The model then runs only on the rows that are kept.
      return stack(between, stack(limits, apply(sort)));
    }
    LogicalPlan unsorted = apply(sort.child());
    for (LogicalPlan step : between.reversed()) {
      unsorted = keepingSortKeys(step, unsorted, sort);
    }
    var wanted = new ArrayList<NamedExpression>(asJava(node.output()));
    return stack(limits, new Project(asScala(wanted).toList(), over(sort, unsorted)));
  }

  private static LogicalPlan keepingSortKeys(LogicalPlan step, LogicalPlan child, Sort sort) {
    return switch (step) {
      case Project project -> {
        var columns = new ArrayList<>(asJava(project.projectList()));
        asJava(sort.references().toSeq()).stream()
            .filter(key -> !project.outputSet().contains(key))
            .forEach(columns::add);
        yield new Project(asScala(columns).toList(), child);
      }
      case Generate generate ->
          new Generate(
              generate.generator(),
              /* unrequiredChildIndex= */ asScala(List.of()).toList(),
              generate.outer(),
              generate.qualifier(),
              generate.generatorOutput(),
              child);
      default -> over(step, child);
    };
  }

  private static boolean isLimit(LogicalPlan node) {
    return node instanceof GlobalLimit || node instanceof LocalLimit || node instanceof Offset;
  }

  private static boolean keepsOrder(LogicalPlan node) {
    return node instanceof Project || node instanceof Filter || NewColumns.of(node) != null;
  }

  /** A node and those below it, for as long as they are of a kind. */
  private static List<LogicalPlan> chain(LogicalPlan top, Predicate<LogicalPlan> kind) {
    List<LogicalPlan> nodes = new ArrayList<>();
    for (LogicalPlan node = top; kind.test(node); node = child(node)) {
      nodes.add(node);
    }
    return nodes;
  }

  private static LogicalPlan stack(List<LogicalPlan> nodes, LogicalPlan bottom) {
    LogicalPlan top = bottom;
    for (LogicalPlan node : nodes.reversed()) {
      top = over(node, top);
    }
    return top;
  }

  private static LogicalPlan over(LogicalPlan node, LogicalPlan child) {
    return node.withNewChildren(asScala(List.of(child)).toList());
  }

  private static LogicalPlan child(LogicalPlan node) {
    return node.children().apply(0);
  }
}
