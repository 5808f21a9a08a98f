package dev.ortbind.text;

import com.hubspot.jinjava.el.JinjavaInterpreterResolver;
import com.hubspot.jinjava.lib.exptest.ExpTest;
import com.hubspot.jinjava.lib.filter.Filter;
import com.hubspot.jinjava.objects.collections.PyList;
import com.hubspot.jinjava.util.ForLoop;
import com.hubspot.jinjava.util.HasObjectTruthValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import jinjava.javax.el.CompositeELResolver;
import jinjava.javax.el.ELContext;
import jinjava.javax.el.MethodNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * The methods that a template can call: Python's, in place of those of Java's classes, which
 * Jinjava would find by reflection. Any other is an error.
 */
final class PythonMethods extends CompositeELResolver {
  /** Python's None. Jinjava's null is left to mean undefined. */
  static final Object NONE =
      new HasObjectTruthValue() {
        @Override
        public boolean getObjectTruthValue() {
          return false;
        }

        @Override
        public String toString() {
          return "None";
        }
      };

  private static final Set<String> LOOP_FIELDS =
      Set.of("index", "index0", "revindex", "revindex0", "first", "last", "length");

  PythonMethods() {
    add(JinjavaInterpreterResolver.DEFAULT_RESOLVER_READ_WRITE);
  }

  @Override
  public @Nullable Object getValue(ELContext context, Object base, Object property) {
    if (base instanceof String text && property.toString().matches("-?\\d{1,9}")) {
      int index = Integer.parseInt(property.toString());
      List<Object> characters = JinjaLibrary.items(text);
      int place = index < 0 ? index + characters.size() : index;
      context.setPropertyResolved(true);
      return place >= 0 && place < characters.size() ? characters.get(place) : null;
    }
    if (base instanceof ForLoop && !LOOP_FIELDS.contains(property.toString())) {
      throw new UnsupportedOperationException("loop." + property);
    }
    return super.getValue(context, base, property);
  }

  @Override
  public Object invoke(
      ELContext context, Object base, Object method, Class<?>[] types, Object[] parameters) {
    String name = method.toString();
    boolean changesList = base instanceof PyList && List.of("append", "pop").contains(name);
    if (base instanceof Filter || base instanceof ExpTest || changesList) {
      return super.invoke(context, base, method, types, parameters);
    }
    List<Object> arguments = Arrays.asList(parameters);
    Object result =
        switch (base) {
          case String text -> ofString(text, name, arguments);
          case Map<?, ?> map -> ofMap(map, name, arguments);
          case List<?> list when name.equals("reversed") -> new ArrayList<>(list.reversed());
          default -> null;
        };
    if (result == null) {
      throw new MethodNotFoundException("the method " + name + " is not supported");
    }
    context.setPropertyResolved(true);
    return result;
  }

  static @Nullable Object ofString(String text, String method, List<Object> arguments) {
    Object first = arguments.isEmpty() ? NONE : arguments.getFirst();
    IntPredicate stripped =
        first instanceof String characters ? c -> characters.indexOf(c) >= 0 : PythonText::isSpace;
    return switch (method + "/" + arguments.size()) {
      case "strip/0", "strip/1" ->
          PythonText.stripEnd(PythonText.stripStart(text, stripped), stripped);
      case "lstrip/0", "lstrip/1" -> PythonText.stripStart(text, stripped);
      case "rstrip/0", "rstrip/1" -> PythonText.stripEnd(text, stripped);
      case "startswith/1" -> strings(first).stream().anyMatch(text::startsWith);
      case "endswith/1" -> strings(first).stream().anyMatch(text::endsWith);
      case "lower/0" -> text.toLowerCase(Locale.ROOT);
      case "upper/0" -> text.toUpperCase(Locale.ROOT);
      case "capitalize/0" -> capitalize(text);
      case "title/0" -> Pattern.compile("\\p{L}+").matcher(text).replaceAll(PythonMethods::title);
      case "replace/2" -> text.replace((String) first, (String) arguments.get(1));
      case "split/1" -> split(text, (String) first, -1);
      case "split/2" -> split(text, (String) first, ((Number) arguments.get(1)).intValue());
      case "join/1" -> String.join(text, strings(first));
      default -> null;
    };
  }

  static @Nullable Object ofMap(Map<?, ?> map, String method, List<Object> arguments) {
    return switch (method + "/" + arguments.size()) {
      case "get/1", "get/2" -> {
        Object fallback = arguments.size() == 2 ? arguments.get(1) : NONE;
        yield map.containsKey(arguments.getFirst()) ? map.get(arguments.getFirst()) : fallback;
      }
      case "items/0" -> new ArrayList<>(map.entrySet());
      case "keys/0" -> new ArrayList<>(map.keySet());
      case "values/0" -> new ArrayList<>(map.values());
      default -> null;
    };
  }

  private static List<String> strings(Object value) {
    Collection<?> values = value instanceof Collection<?> several ? several : List.of(value);
    return values.stream().map(String.class::cast).toList();
  }

  private static List<String> split(String text, String separator, int most) {
    return new ArrayList<>(List.of(text.split(Pattern.quote(separator), most < 0 ? -1 : most + 1)));
  }

  private static String title(MatchResult word) {
    return capitalize(word.group());
  }

  private static String capitalize(String text) {
    int second = text.isEmpty() ? 0 : text.offsetByCodePoints(0, 1);
    return text.substring(0, second).toUpperCase(Locale.ROOT)
        + text.substring(second).toLowerCase(Locale.ROOT);
  }
}
