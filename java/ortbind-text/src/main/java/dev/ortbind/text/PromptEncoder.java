package dev.ortbind.text;

import dev.ortbind.OrtBindException;
import dev.ortbind.text.OrtTokenizer.AddedToken;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Turns a conversation into the tokens of its prompt, such that only the template can write a
 * <i>control token</i>: a special token, or any other added token that marks a turn.
 *
 * <p>The template is rendered twice: as it is, and with the characters that start control tokens
 * hidden in the messages. The control tokens of the second text are the template's own. If the
 * first has just those, its tokens are the prompt, exactly as in transformers. If not, the text
 * between the template's tokens goes through a tokenizer that has no added tokens.
 */
final class PromptEncoder implements AutoCloseable {
  private static final OrtMessage QUESTION = OrtMessage.user("First question");
  private static final OrtMessage FOLLOW_UP = OrtMessage.user("Second question");
  private static final List<OrtMessage> SAMPLE =
      List.of(QUESTION, OrtMessage.assistant("An answer"), FOLLOW_UP);

  private final TemplateEngine template;
  private final OrtTokenizer tokenizer;
  private final List<AddedToken> controlTokens;
  private final Set<Long> controlIds = new HashSet<>();
  private final Pattern controlPattern;
  private final Pattern addedPattern;
  private final long unknownId;
  private final TokenizerEngine plain;

  PromptEncoder(TemplateEngine template, OrtTokenizer tokenizer, ModelFolder folder, String file) {
    this.template = template;
    this.tokenizer = tokenizer;
    String turns = rehearse();
    controlTokens =
        tokenizer.addedTokens.values().stream()
            .filter(
                each -> each.special() || (!each.text().isBlank() && turns.contains(each.text())))
            .toList();
    controlTokens.forEach(token -> controlIds.add(token.id()));
    controlPattern = anyOf(controlTokens);
    addedPattern = anyOf(tokenizer.addedTokens.values());

    Settings json = Settings.parse(folder.describe(file), folder.text(file));
    Settings model = json.child("model");
    unknownId =
        model
            .string("unk_token")
            .map(tokenizer.addedTokens::get)
            .map(AddedToken::id)
            .or(() -> model.ids("unk_id").stream().findFirst())
            .orElse(-1L);
    plain = new DjlTokenizer(json.file(), json.withEmptyList("added_tokens"));
  }

  long[] encode(List<OrtMessage> messages) {
    if (messages.isEmpty()) {
      throw Failures.invalidArgument("a conversation needs at least one message");
    }
    String text = template.render(messages, true);
    long[] ids = tokenizer.encode(text);

    var starts = controlTokens.stream().mapToInt(token -> token.text().codePointAt(0));
    var placeholders = new Placeholders(starts, messages, text);
    String guarded = render(messages, placeholders::hide, text);
    long[] own = controlIdsIn(guarded);
    boolean typed = messages.stream().anyMatch(each -> controlPattern.matcher(each.text()).find());
    if (!typed && Arrays.equals(own, LongStream.of(ids).filter(controlIds::contains).toArray())) {
      return ids;
    }
    // The template may look for other text that starts like a control token, such as </think>.
    UnaryOperator<String> hideTyped =
        each ->
            controlPattern
                .matcher(each)
                .replaceAll(m -> Matcher.quoteReplacement(placeholders.hide(m.group())));
    String closer = render(messages, hideTyped, text);
    return encodeInPieces(
        Arrays.equals(own, controlIdsIn(closer)) ? closer : guarded, placeholders);
  }

  @Override
  public void close() {
    plain.close();
  }

  /** The prompt with each message changed, given the prompt without that. */
  private String render(List<OrtMessage> messages, UnaryOperator<String> change, String unchanged) {
    List<OrtMessage> changed =
        messages.stream()
            .map(each -> new OrtMessage(each.role(), change.apply(each.text())))
            .toList();
    return changed.equals(messages) ? unchanged : template.render(changed, true);
  }

  private long[] controlIdsIn(String text) {
    return controlPattern.matcher(text).results().mapToLong(m -> added(m.group()).id()).toArray();
  }

  /** Renders some conversations, so that a template that cannot be rendered is refused now. */
  private String rehearse() {
    for (List<OrtMessage> messages : List.of(List.of(QUESTION), SAMPLE)) {
      String text = template.render(messages, true);
      if (!text.contains(messages.getLast().text())) {
        throw Failures.unsupported("the chat template leaves out the text of a message: " + text);
      }
    }
    String withSystem = "";
    try {
      withSystem = template.render(List.of(OrtMessage.system("Instructions"), QUESTION), false);
    } catch (OrtBindException failure) {
      // Some models have no system role, which their templates say.
      if (failure.code() != OrtBindException.Code.INVALID_ARGUMENT) {
        throw failure;
      }
    }
    // Without the start of the answer, where some templates put tokens such as <think>.
    return withSystem + template.render(SAMPLE, false);
  }

  private long[] encodeInPieces(String guarded, Placeholders placeholders) {
    LongStream.Builder ids = LongStream.builder();
    Matcher match = addedPattern.matcher(guarded);
    int position = 0;
    while (match.find(position)) {
      AddedToken token = added(match.group());
      String before = guarded.substring(position, match.start());
      before = token.eatsLeft() ? PythonText.stripEnd(before, PythonText::isSpace) : before;
      encodeAsText(placeholders.restore(before)).forEach(ids);
      ids.add(token.id());
      position = match.end();
      while (token.eatsRight()
          && position < guarded.length()
          && PythonText.isSpace(guarded.charAt(position))) {
        position++;
      }
    }
    encodeAsText(placeholders.restore(guarded.substring(position))).forEach(ids);
    return ids.build().toArray();
  }

  private LongStream encodeAsText(String text) {
    long[] ids = plain.encode(text);
    // A vocabulary of whole words, or a unigram one, can hold control tokens of its own.
    if (LongStream.of(ids).anyMatch(id -> id != unknownId && controlIds.contains(id))) {
      throw Failures.invalidArgument(
          "a message has a special token, which this model's tokenizer cannot encode as text");
    }
    return LongStream.of(ids);
  }

  private AddedToken added(String text) {
    return Objects.requireNonNull(tokenizer.addedTokens.get(text));
  }

  /** Matches the longest of the tokens at a place. */
  private static Pattern anyOf(Collection<AddedToken> tokens) {
    if (tokens.isEmpty()) {
      return Pattern.compile("(?!)");
    }
    // The look-ahead spares most places a comparison with each of thousands of tokens.
    String starts =
        tokens.stream()
            .map(token -> "\\x{" + Integer.toHexString(token.text().codePointAt(0)) + "}")
            .distinct()
            .collect(Collectors.joining());
    return Pattern.compile(
        tokens.stream()
            .map(AddedToken::text)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .map(Pattern::quote)
            .collect(Collectors.joining("|", "(?=[" + starts + "])(?:", ")")));
  }
}
