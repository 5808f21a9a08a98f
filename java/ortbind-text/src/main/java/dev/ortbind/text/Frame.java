package dev.ortbind.text;

import java.util.Arrays;
import java.util.List;

/** The layout of a model's input, such as {@code [CLS] query [SEP] document [SEP]}. */
record Frame(List<Slot> slots) {
  /** A token of the frame's own, or the place of a text. */
  sealed interface Slot {
    long typeId();
  }

  record Token(long id, long typeId) implements Slot {}

  record Text(int index, long typeId) implements Slot {}

  /** One input of the model. */
  static final class Row {
    final long[] ids;
    final long[] typeIds;

    Row(int length) {
      ids = new long[length];
      typeIds = new long[length];
    }
  }

  int ownTokens() {
    return (int) slots.stream().filter(Token.class::isInstance).count();
  }

  Row around(long[]... texts) {
    var row = new Row(ownTokens() + Arrays.stream(texts).mapToInt(text -> text.length).sum());
    int next = 0;
    for (Slot slot : slots) {
      long[] part =
          switch (slot) {
            case Token token -> new long[] {token.id()};
            case Text text -> texts[text.index()];
          };
      System.arraycopy(part, 0, row.ids, next, part.length);
      Arrays.fill(row.typeIds, next, next + part.length, slot.typeId());
      next += part.length;
    }
    return row;
  }
}
