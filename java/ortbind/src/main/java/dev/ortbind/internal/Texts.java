package dev.ortbind.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;

/** Strings and lists of strings on their way to and from the core. */
public final class Texts {
  private Texts() {}

  /** Reads a C string. */
  public static String read(long address) {
    return Jdk.readText(Scratch.EVERYTHING, address);
  }

  /** Makes a raw call whose one out parameter is a list, and returns that. */
  public static List<String> list(ToLongFunction<MemorySegment> call) {
    return List.of(consume(Scratch.fetch(call)));
  }

  /** Reads and frees an {@code ortbind_strings}. */
  public static String[] consume(long strings) {
    return consume(strings, UTF_8);
  }

  /** The same in another encoding. */
  public static String[] consume(long strings, Charset encoding) {
    try {
      var texts = new String[Math.toIntExact(RawStrings.getCount(strings))];
      for (int i = 0; i < texts.length; i++) {
        byte[] bytes = new byte[Math.toIntExact(RawStrings.getLength(strings, i))];
        long data = RawStrings.getData(strings, i);
        MemorySegment.copy(Scratch.EVERYTHING, JAVA_BYTE, data, bytes, 0, bytes.length);
        texts[i] = new String(bytes, encoding);
      }
      return texts;
    } finally {
      RawStrings.free(strings);
    }
  }

  /** Key, value, key, value as a map in that order. */
  public static Map<String, String> pairs(List<String> texts) {
    var pairs = new LinkedHashMap<String, String>();
    for (int i = 0; i + 1 < texts.size(); i += 2) {
      pairs.put(texts.get(i), texts.get(i + 1));
    }
    return Collections.unmodifiableMap(pairs);
  }

  /** The same where the values are integers. */
  public static Map<String, Long> numbers(List<String> texts) {
    var numbers = new LinkedHashMap<String, Long>();
    pairs(texts).forEach((key, value) -> numbers.put(key, Long.parseLong(value)));
    return Collections.unmodifiableMap(numbers);
  }

  /** One of those integers, where not all values are. */
  public static long number(Map<String, String> pairs, String key) {
    return Long.parseLong(Objects.requireNonNull(pairs.get(key), key));
  }

  /** Refuses half of a surrogate pair, which Java's encoder would silently turn into '?'. */
  public static String requireUnicode(String text) {
    int index = 0;
    while (index < text.length()) {
      int point = text.codePointAt(index);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        throw Errors.invalid("a string has half of a surrogate pair at index " + index);
      }
      index += Character.charCount(point);
    }
    return text;
  }
}
