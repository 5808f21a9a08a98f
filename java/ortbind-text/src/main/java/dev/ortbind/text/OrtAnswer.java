package dev.ortbind.text;

import dev.ortbind.OrtFinishReason;

/**
 * What a chat model answered.
 *
 * @param text the answer, without the stop token or stop string
 * @param finishReason why it ended; {@code STOP_SEQUENCE} for a stop string
 * @param promptTokens the length of the prompt
 * @param cachedTokens how many of those were reused from an earlier request
 * @param answerTokens the tokens of the answer, with those of a stop string
 * @param droppedMessages how many old messages were left out because the history was too long
 */
public record OrtAnswer(
    String text,
    OrtFinishReason finishReason,
    int promptTokens,
    int cachedTokens,
    int answerTokens,
    int droppedMessages) {
  /** Returns the answer as the next message of its conversation. */
  public OrtMessage message() {
    return OrtMessage.assistant(text);
  }
}
