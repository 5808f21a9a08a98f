package dev.ortbind.text;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Hides some characters from a template, behind private-use ones that occur nowhere else. */
final class Placeholders {
  private static final int FIRST = 0xF0000;

  private final Map<Integer, Integer> hidden = new HashMap<>();
  private final Map<Integer, Integer> original = new HashMap<>();

  /** Chooses placeholders that are neither in the messages nor in some other text. */
  Placeholders(IntStream characters, List<OrtMessage> messages, String other) {
    Set<Integer> taken =
        Stream.concat(messages.stream().map(OrtMessage::text), Stream.of(other))
            .flatMap(text -> text.codePoints().filter(c -> c >= FIRST).boxed())
            .collect(Collectors.toSet());
    int next = FIRST;
    for (int character : characters.distinct().toArray()) {
      while (taken.contains(next)) {
        next++;
      }
      if (next > Character.MAX_CODE_POINT) {
        throw Failures.invalidArgument("the messages use every private-use character of Unicode");
      }
      hidden.put(character, next);
      original.put(next++, character);
    }
  }

  String hide(String text) {
    return translate(text, hidden);
  }

  String restore(String text) {
    return translate(text, original);
  }

  private static String translate(String text, Map<Integer, Integer> table) {
    int[] characters = text.codePoints().map(c -> table.getOrDefault(c, c)).toArray();
    return new String(characters, 0, characters.length);
  }
}
