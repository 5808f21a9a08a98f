package dev.ortbind.text;

import java.util.Locale;
import java.util.Objects;

/**
 * One message of a conversation.
 *
 * @param role who wrote it
 * @param text stays text: neither special tokens nor template syntax in it have any effect
 */
public record OrtMessage(Role role, String text) {
  /** Who writes a message. */
  public enum Role {
    /** The application, with instructions for the model. */
    SYSTEM,
    /** The person who asks. */
    USER,
    /** The model. */
    ASSISTANT;

    String templateName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Refuses nulls. */
  public OrtMessage {
    Objects.requireNonNull(role, "role");
    Objects.requireNonNull(text, "text");
  }

  /** Returns instructions for the model. */
  public static OrtMessage system(String text) {
    return new OrtMessage(Role.SYSTEM, text);
  }

  /** Returns a message of the user's. */
  public static OrtMessage user(String text) {
    return new OrtMessage(Role.USER, text);
  }

  /** Returns an earlier answer of the model's. */
  public static OrtMessage assistant(String text) {
    return new OrtMessage(Role.ASSISTANT, text);
  }
}
