package dev.ortbind.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtBindException;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The chat templates of published models, and some expressions, against Python's Jinja. */
@Tag("cpu")
final class ChatTemplateTest extends TextTest {
  private static final Set<String> REFUSED =
      Set.of("deepseekv4_1_flash", "deepseekv4_1_flash_1017", "inkling", "mistral_medium_3_5_v2");

  /** A prompt is null where the template refuses its conversation. */
  private record Template(String name, String source, List<@Nullable String> prompts) {}

  private record Reference(
      Map<String, String> tokens,
      List<List<ChatTest.Turn>> conversations,
      List<Template> templates) {}

  @Test
  void eachGivesPythonsPromptOrIsRefused() {
    Reference python = reference("TEMPLATES", Reference.class);
    Map<String, String> refused = new TreeMap<>();
    Map<String, Object> variables = new HashMap<>(python.tokens());
    variables.put(JinjaLibrary.NOW, LocalDateTime.of(2026, 2, 3, 4, 5, 6));
    var checks = new SoftAssertions();
    for (Template template : python.templates()) {
      try {
        var engine = new JinjavaTemplate(template.name(), template.source(), variables);
        for (int i = 0; i < python.conversations().size(); i++) {
          checks
              .assertThat(render(engine, python.conversations().get(i)))
              .as("%s, conversation %d", template.name(), i)
              .isEqualTo(template.prompts().get(i));
        }
      } catch (OrtBindException failure) {
        refused.put(template.name(), failure.getMessage());
      }
    }
    checks.assertThat(refused.keySet()).as(refused.toString()).isEqualTo(REFUSED);
    checks.assertAll();
    assertThat(python.templates()).hasSizeGreaterThan(20);
  }

  private static @Nullable String render(TemplateEngine engine, List<ChatTest.Turn> turns) {
    try {
      return engine.render(turns.stream().map(ChatTest.Turn::message).toList(), true);
    } catch (OrtBindException failure) {
      if (failure.code() != OrtBindException.Code.INVALID_ARGUMENT) {
        throw failure;
      }
      return null;
    }
  }
}
