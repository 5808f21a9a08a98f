package dev.ortbind.text;

import java.util.function.IntPredicate;

/**
 * Python's idea of white space, which models were trained with. Java's lacks the no-break kinds.
 */
final class PythonText {
  private static final int NEXT_LINE = 0x85;

  private PythonText() {}

  static boolean isSpace(int c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == NEXT_LINE;
  }

  static String strip(String text) {
    return stripEnd(stripStart(text, PythonText::isSpace), PythonText::isSpace);
  }

  static String stripStart(String text, IntPredicate unwanted) {
    int start = 0;
    while (start < text.length() && unwanted.test(text.codePointAt(start))) {
      start = text.offsetByCodePoints(start, 1);
    }
    return text.substring(start);
  }

  static String stripEnd(String text, IntPredicate unwanted) {
    int end = text.length();
    while (end > 0 && unwanted.test(text.codePointBefore(end))) {
      end = text.offsetByCodePoints(end, -1);
    }
    return text.substring(0, end);
  }
}
