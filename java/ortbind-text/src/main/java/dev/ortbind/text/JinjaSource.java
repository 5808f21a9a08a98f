package dev.ortbind.text;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A template with all its text moved into variables, so that only its logic is left to Jinjava,
 * whose rules for white space and escapes are not those of Python's Jinja.
 */
final class JinjaSource {
  static final String NONE = "_none";

  private static final Pattern OPENING = Pattern.compile("\\{([{%#])([-+]?)");
  private static final Pattern COMMENT_END = Pattern.compile("([-+]?)#}");
  private static final String QUOTED = "'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"";
  private static final Pattern STRING = Pattern.compile(QUOTED, Pattern.DOTALL);
  private static final Pattern CODE =
      Pattern.compile(
          "(?<strings>(?:(?:" + QUOTED + ")\\s*)+)|(?<trim>[-+]?)(?<end>[%}]})|\\w+|.",
          Pattern.DOTALL);
  private static final Pattern ESCAPE =
      Pattern.compile(
          "\\\\(?:x\\p{XDigit}{2}|u\\p{XDigit}{4}|U\\p{XDigit}{8}|[0-7]{1,3}|[\\s\\S])");

  private static final Pattern CONDITION = Pattern.compile("(if|elif)\\b(.*)");
  private static final Pattern LOOP = Pattern.compile("for (.*?) in\\b(.*)");

  /** The template for Jinjava. */
  final StringBuilder code = new StringBuilder();

  /** The variables that it needs. */
  final Map<String, Object> literals = new HashMap<>();

  private final String source;
  private final Deque<String> openTags = new ArrayDeque<>();
  // By the place in the code after a break or a continue.
  private final Map<Integer, Pattern> mustFollow = new HashMap<>();
  private int position;

  JinjaSource(String template) {
    source = template.replaceAll("\r\n?", "\n").replaceFirst("\n\\z", "");
    Matcher opening = OPENING.matcher(source);
    while (opening.find(position)) {
      boolean block = !opening.group(1).equals("{");
      addText(textBefore(opening.start(), block, opening.group(2)));
      position = opening.end();
      String trim = opening.group(1).equals("#") ? skipComment() : addTag(block);
      if (trim.equals("-")) {
        String rest = PythonText.stripStart(source.substring(position), PythonText::isSpace);
        position = source.length() - rest.length();
      } else if (block && trim.isEmpty() && source.startsWith("\n", position)) {
        position++;
      }
    }
    addText(source.substring(position));
    mustFollow.forEach(
        (place, closing) -> {
          if (!closing.matcher(code).region(place, code.length()).lookingAt()) {
            throw new IllegalArgumentException("it needs statements after a break or a continue");
          }
        });
  }

  private String textBefore(int tag, boolean block, String trim) {
    String text = source.substring(position, tag);
    if (trim.equals("-")) {
      return PythonText.stripEnd(text, PythonText::isSpace);
    }
    int line = source.lastIndexOf('\n', tag - 1) + 1;
    boolean indent = line >= position && PythonText.strip(source.substring(line, tag)).isEmpty();
    return block && trim.isEmpty() && indent ? source.substring(position, line) : text;
  }

  private void addText(String text) {
    if (!text.isEmpty()) {
      code.append("{{ ").append(literal(text)).append(" }}");
    }
  }

  /** Returns the sign before its end. */
  private String skipComment() {
    Matcher end = COMMENT_END.matcher(source);
    if (!end.find(position)) {
      throw new IllegalArgumentException("a comment is not closed");
    }
    position = end.end();
    return end.group(1);
  }

  /** Returns the sign before its end. */
  private String addTag(boolean block) {
    var tag = new StringBuilder();
    int braces = 0;
    Matcher token = CODE.matcher(source);
    while (token.find(position)) {
      if (token.group("end") != null && braces == 0) {
        position = token.end();
        addCode(block, tag.toString().strip());
        return token.group("trim");
      }
      String text = token.group("end") != null ? token.group().substring(0, 1) : token.group();
      position += text.length();
      braces += text.equals("{") ? 1 : text.equals("}") ? -1 : 0;
      if (token.group("strings") != null) {
        tag.append(' ').append(literal(unquote(text))).append(' ');
      } else {
        // The space keeps the braces of two dictionaries from ending the tag.
        tag.append(text.equals("}") ? " } " : text.equals("\n") ? " " : text);
      }
    }
    throw new IllegalArgumentException("a tag is not closed");
  }

  private void addCode(boolean block, String tag) {
    // These only mark the assistant's text for training.
    if (block && tag.matches("(end)?generation")) {
      return;
    }
    String rewritten =
        tag.replaceAll("\\[\\s*::\\s*-1\\s*]", ".reversed()")
            .replaceAll("\\s+", " ")
            .replaceAll("(?<!\\bis |\\bis not |\\.)\\b[nN]one\\b", NONE)
            .replace(" .", ".");
    code.append(block ? statement(rewritten.strip()) : "{{ " + rewritten + " }}");
  }

  /** Hands conditions and loops to functions of {@link JinjaLibrary}, which has Python's rules. */
  private String statement(String tag) {
    Matcher condition = CONDITION.matcher(tag);
    Matcher loop = LOOP.matcher(tag);
    if (tag.matches("end(if|for)")) {
      openTags.poll();
    } else if (tag.equals("else") && "for".equals(openTags.peek())) {
      throw new IllegalArgumentException("it needs an else in a for loop");
    } else if (tag.matches("break|continue")) {
      // Jinjava goes on to the end of each "if" around it.
      int depth = (int) openTags.stream().takeWhile("if"::equals).count();
      String closing = "(\\{% endif %}){" + Math.max(0, depth - 1) + "}\\{% (endif|else|elif)\\b";
      if (depth > 0) {
        mustFollow.put(code.length() + tag.length() + "{%  %}".length(), Pattern.compile(closing));
      }
    } else if (condition.matches()) {
      if (condition.group(1).equals("if")) {
        openTags.push("if");
      }
      return "{%% %s _is_true(%s) %%}".formatted(condition.group(1), condition.group(2));
    } else if (loop.matches()) {
      openTags.push("for");
      String items =
          hasFilter(loop.group(2))
              ? "_unsupported(%s)".formatted(literal("a condition in a for loop"))
              : "_items(%s)".formatted(loop.group(2));
      return "{%% for %s in %s %%}{{ _next_iteration(%s) }}"
          .formatted(loop.group(1), items, literal(loop.group(1)));
    }
    return "{% " + tag + " %}";
  }

  /** Whether an "if" stands outside all brackets. */
  private static boolean hasFilter(String items) {
    String outer = items;
    for (String last = ""; !outer.equals(last); ) {
      last = outer;
      outer = outer.replaceAll("[(\\[][^()\\[\\]]*[)\\]]", " ");
    }
    return outer.matches(".*\\bif\\b.*");
  }

  private String literal(String text) {
    String name = "_literal" + literals.size();
    literals.put(name, text);
    return name;
  }

  /** The value of one string, or of several in a row. */
  private static String unquote(String strings) {
    var value = new StringBuilder();
    for (MatchResult string : STRING.matcher(strings).results().toList()) {
      String inner = string.group().substring(1, string.group().length() - 1);
      value.append(
          ESCAPE.matcher(inner).replaceAll(each -> Matcher.quoteReplacement(unescape(each))));
    }
    return value.toString();
  }

  private static String unescape(MatchResult match) {
    String escape = match.group().substring(1);
    if (escape.matches("[0-7]+")) {
      return Character.toString(Integer.parseInt(escape, 8));
    }
    if (escape.length() > 1 && "xuU".contains(escape.substring(0, 1))) {
      return Character.toString(Integer.parseInt(escape.substring(1), 16));
    }
    int simple = "abfnrtv\\'\"".indexOf(escape);
    if (simple >= 0) {
      return "\007\b\f\n\r\t\013\\'\"".substring(simple, simple + 1);
    }
    return escape.equals("\n") ? "" : match.group();
  }
}
