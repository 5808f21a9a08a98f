package dev.ortbind.text;

/** What a chat does with a conversation that leaves no room for the answer. */
public enum OrtLongHistory {
  /** Fails it with {@code INVALID_ARGUMENT}. */
  REFUSE,
  /**
   * Leaves out its oldest turns, each from a message of the user's up to the next. System messages
   * and the last turn stay, and the answer says how many messages were left out.
   */
  DROP_OLDEST
}
