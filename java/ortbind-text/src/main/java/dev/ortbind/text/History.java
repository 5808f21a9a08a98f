package dev.ortbind.text;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The prompt of as much of a conversation as fits. */
final class History {
  final long[] prompt;
  final int droppedMessages;

  private History(long[] prompt, int droppedMessages) {
    this.prompt = prompt;
    this.droppedMessages = droppedMessages;
  }

  /**
   * Fits a conversation into {@code maxTokens}, with at least one token left for the answer.
   *
   * @param answerTokens the room for which old turns are dropped
   */
  static History fit(
      List<OrtMessage> messages,
      Function<List<OrtMessage>, long[]> encode,
      OrtLongHistory policy,
      int maxTokens,
      int answerTokens) {
    var history = new History(encode.apply(messages), 0);
    int wanted = maxTokens - answerTokens;
    if (policy == OrtLongHistory.DROP_OLDEST && history.prompt.length > wanted) {
      int[] turns =
          IntStream.range(0, messages.size())
              .filter(i -> messages.get(i).role() == OrtMessage.Role.USER)
              .toArray();
      // By bisection, the first turn from which the rest fits, or else the last.
      int low = 0;
      int high = turns.length - 1;
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (from(turns[middle], messages, encode).prompt.length <= wanted) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      history = turns.length == 0 ? history : from(turns[low], messages, encode);
    }
    if (history.prompt.length >= maxTokens) {
      String advice =
          policy == OrtLongHistory.REFUSE
              ? "Raise it, or set longHistory to DROP_OLDEST"
              : "That is only the last turn and the system messages";
      throw Failures.invalidArgument(
          "the prompt has %d tokens, which leaves no room for an answer in maxTokens, %d. %s"
              .formatted(history.prompt.length, maxTokens, advice));
    }
    return history;
  }

  private static History from(
      int start, List<OrtMessage> messages, Function<List<OrtMessage>, long[]> encode) {
    List<OrtMessage> kept =
        IntStream.range(0, messages.size())
            .filter(i -> i >= start || messages.get(i).role() == OrtMessage.Role.SYSTEM)
            .mapToObj(messages::get)
            .toList();
    return new History(encode.apply(kept), messages.size() - kept.size());
  }
}
