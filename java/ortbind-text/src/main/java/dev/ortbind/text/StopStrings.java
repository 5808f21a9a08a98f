package dev.ortbind.text;

import java.util.List;

/** Passes an answer on until a stop string, holding back the text that may be the start of one. */
final class StopStrings {
  private final List<String> stops;
  private String held = "";
  private boolean found;

  StopStrings(List<String> stops) {
    this.stops = stops;
  }

  /** Returns the text that is now known to come before any stop string. */
  String add(String piece) {
    if (found) {
      return "";
    }
    String text = held + piece;
    int end = stops.stream().mapToInt(text::indexOf).filter(i -> i >= 0).min().orElse(-1);
    found = end >= 0;
    if (!found) {
      end = 0;
      while (end < text.length() && !startsAStop(text.substring(end))) {
        end = text.offsetByCodePoints(end, 1);
      }
    }
    held = found ? "" : text.substring(end);
    return text.substring(0, end);
  }

  /** Takes the last piece, and returns all that is left. */
  String finish(String piece) {
    String text = add(piece);
    return text + held;
  }

  boolean found() {
    return found;
  }

  private boolean startsAStop(String text) {
    return stops.stream().anyMatch(stop -> stop.startsWith(text));
  }
}
