package dev.ortbind.text;

import java.util.List;

/** What this package needs of a Jinja library: one chat template, for any number of threads. */
interface TemplateEngine {
  /**
   * The text of a prompt, as Python's Jinja gives it with the settings of transformers. It throws
   * {@code INVALID_ARGUMENT} if the template refuses the messages, and {@code UNSUPPORTED} if the
   * engine cannot render it.
   */
  String render(List<OrtMessage> messages, boolean addGenerationPrompt);
}
