package dev.ortbind.text;

import com.hubspot.jinjava.Jinjava;
import com.hubspot.jinjava.interpret.Context;
import com.hubspot.jinjava.interpret.JinjavaInterpreter;
import com.hubspot.jinjava.lib.Importable;
import com.hubspot.jinjava.lib.exptest.ExpTest;
import com.hubspot.jinjava.lib.filter.AdvancedFilter;
import com.hubspot.jinjava.lib.fn.ELFunctionDefinition;
import com.hubspot.jinjava.util.ObjectTruthValue;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The tags, filters, tests and functions of a chat template. Those of Jinjava's that act as
 * Python's do are kept, some are replaced, and the rest are errors.
 */
final class JinjaLibrary {
  /** The variable that holds the time of a rendering. */
  static final String NOW = "_now";

  private static final Set<String> TAGS =
      Set.of(
          "if",
          "elif",
          "else",
          "endif",
          "for",
          "endfor",
          "break",
          "continue",
          "set",
          "endset",
          "macro",
          "endmacro");
  private static final Set<String> FILTERS =
      Set.of("join", "map", "select", "reject", "selectattr", "rejectattr");
  private static final Set<String> TESTS =
      Set.of(
          "defined",
          "undefined",
          "string",
          "mapping",
          "number",
          "integer",
          "boolean",
          "in",
          "equalto",
          "eq",
          "==",
          "ne",
          "!=");
  private static final Set<String> FUNCTIONS = Set.of(":range", ":namespace");
  private static final Map<String, String> DATE_FIELDS =
      Map.of(
          "%Y",
          "uuuu", "%y", "uu", "%m", "MM", "%d", "dd", "%b", "MMM", "%B", "MMMM", "%A", "EEEE", "%H",
          "HH", "%M", "mm", "%S", "ss");

  /** What a template throws to refuse a conversation. */
  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
      super(message);
    }
  }

  private JinjaLibrary() {}

  /** The names of what a new engine has and a chat template may not use. */
  static Map<Context.Library, Set<String>> disabled(List<Importable> replacements) {
    Context all = new Jinjava().getGlobalContext();
    return Map.of(
        Context.Library.TAG, others(all.getAllTags(), TAGS, List.of()),
        Context.Library.FILTER,
            others(all.getAllFilters(), FILTERS, only(Filter.class, replacements)),
        Context.Library.EXP_TEST,
            others(all.getAllExpTests(), TESTS, only(Test.class, replacements)),
        Context.Library.FUNCTION, others(all.getAllFunctions(), FUNCTIONS, List.of()));
  }

  static List<Importable> replacements() {
    return List.of(
        stringFilter("trim", "strip"),
        stringFilter("lower", "lower"),
        stringFilter("upper", "upper"),
        stringFilter("capitalize", "capitalize"),
        stringFilter("replace", "replace"),
        new Filter("string", (value, arguments) -> text(value)),
        new Filter("safe", (value, arguments) -> text(value)),
        new Filter("length", (value, arguments) -> length(value)),
        new Filter("list", (value, arguments) -> items(value)),
        new Filter("first", (value, arguments) -> items(value).stream().findFirst().orElse(null)),
        new Filter(
            "last",
            (value, arguments) -> items(value).reversed().stream().findFirst().orElse(null)),
        new Test("truthy", JinjaLibrary::isTrue),
        new Filter("default", JinjaLibrary::orDefault),
        new Test("none", PythonMethods.NONE::equals),
        new Test("true", Boolean.TRUE::equals),
        new Test("false", Boolean.FALSE::equals),
        new Test("iterable", JinjaLibrary::isSequence),
        new Test("sequence", JinjaLibrary::isSequence),
        new ELFunctionDefinition("", "_is_true", JinjaLibrary.class, "isTrue", Object.class),
        new ELFunctionDefinition("", "_items", JinjaLibrary.class, "items", Object.class),
        function("_next_iteration", "startIteration"),
        function("_unsupported", "unsupported"),
        function("raise_exception", "raiseException"),
        function("strftime_now", "formatNow"));
  }

  /** Jinjava takes the string "false" for false. */
  static boolean isTrue(@Nullable Object value) {
    return value instanceof String text ? !text.isEmpty() : ObjectTruthValue.evaluate(value);
  }

  /** What a loop goes through: the characters of a string, and the keys of a dictionary. */
  static List<Object> items(@Nullable Object value) {
    List<Object> items = new ArrayList<>();
    switch (value) {
      case null -> {}
      case String text -> text.codePoints().mapToObj(Character::toString).forEach(items::add);
      case Map<?, ?> map -> items.addAll(map.keySet());
      case Iterable<?> several -> several.forEach(items::add);
      default -> throw new Refusal(value + " is not iterable");
    }
    return items;
  }

  /** Forgets what the last iteration has set, apart from the loop's own variables. */
  static String startIteration(String variables) {
    var kept = new ArrayList<>(List.of(variables.split("\\W+", -1)));
    kept.add("loop");
    JinjavaInterpreter.getCurrent().getContext().getScope().keySet().retainAll(kept);
    return "";
  }

  @SuppressWarnings("DoNotCallSuggester") // Templates call it.
  static String unsupported(String what) {
    throw new UnsupportedOperationException(what);
  }

  static String raiseException(String message) {
    throw new Refusal(message);
  }

  static String formatNow(String format) {
    LocalDateTime now =
        (LocalDateTime)
            Objects.requireNonNull(JinjavaInterpreter.getCurrent().getContext().get(NOW));
    return Pattern.compile("%.")
        .matcher(format)
        .replaceAll(
            field -> {
              String pattern = DATE_FIELDS.get(field.group());
              if (pattern == null) {
                throw new UnsupportedOperationException("the date field " + field.group());
              }
              return DateTimeFormatter.ofPattern(pattern, Locale.US).format(now);
            });
  }

  private record Filter(
      String name, BiFunction<@Nullable Object, List<Object>, @Nullable Object> function)
      implements AdvancedFilter {
    @Override
    public String getName() {
      return name;
    }

    @Override
    public @Nullable Object filter(
        Object value, JinjavaInterpreter interpreter, Object[] values, Map<String, Object> named) {
      if (!named.isEmpty()) {
        throw new UnsupportedOperationException("named arguments of the filter " + name);
      }
      return function.apply(value, Arrays.asList(values));
    }
  }

  private record Test(String name, Predicate<@Nullable Object> holds) implements ExpTest {
    @Override
    public String getName() {
      return name;
    }

    @Override
    public boolean evaluate(Object value, JinjavaInterpreter interpreter, Object... arguments) {
      return holds.test(value);
    }
  }

  private static Filter stringFilter(String name, String method) {
    return new Filter(
        name,
        (value, arguments) -> {
          Object result = PythonMethods.ofString(text(value), method, arguments);
          if (result == null) {
            throw new UnsupportedOperationException("these arguments of the filter " + name);
          }
          return result;
        });
  }

  private static ELFunctionDefinition function(String name, String method) {
    return new ELFunctionDefinition("", name, JinjaLibrary.class, method, String.class);
  }

  /** A value as Python prints it. */
  static String text(@Nullable Object value) {
    return switch (value) {
      case null -> "";
      case Boolean truth -> truth ? "True" : "False";
      case Collection<?> list -> throw new UnsupportedOperationException("printing a list");
      case Map<?, ?> map -> throw new UnsupportedOperationException("printing a dictionary");
      default -> value.toString();
    };
  }

  private static long length(@Nullable Object value) {
    return switch (value) {
      case null -> 0;
      case String text -> text.codePointCount(0, text.length());
      case Collection<?> list -> list.size();
      case Map<?, ?> map -> map.size();
      default -> throw new IllegalArgumentException(value + " has no length");
    };
  }

  private static Object orDefault(@Nullable Object value, List<Object> arguments) {
    boolean alsoIfFalse = arguments.size() > 1 && isTrue(arguments.get(1));
    if (value == null || (alsoIfFalse && !isTrue(value))) {
      return arguments.isEmpty() ? "" : arguments.getFirst();
    }
    return value;
  }

  /** In Jinja, what is undefined is an empty sequence. */
  private static boolean isSequence(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Iterable
        || value instanceof Map;
  }

  private static List<Importable> only(Class<?> kind, List<Importable> all) {
    return all.stream().filter(kind::isInstance).toList();
  }

  private static Set<String> others(
      Collection<? extends Importable> all, Set<String> kept, List<Importable> replaced) {
    Set<String> names = new HashSet<>();
    all.forEach(each -> names.add(each.getName()));
    names.removeAll(kept);
    replaced.forEach(each -> names.remove(each.getName()));
    return names;
  }
}
