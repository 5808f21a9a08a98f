package dev.ortbind.text;

import com.hubspot.jinjava.Jinjava;
import com.hubspot.jinjava.JinjavaConfig;
import com.hubspot.jinjava.LegacyOverrides;
import com.hubspot.jinjava.interpret.Context;
import com.hubspot.jinjava.interpret.InterpreterFactory;
import com.hubspot.jinjava.interpret.JinjavaInterpreter;
import com.hubspot.jinjava.interpret.RenderResult;
import com.hubspot.jinjava.interpret.TemplateError;
import com.hubspot.jinjava.lib.Importable;
import com.hubspot.jinjava.lib.exptest.ExpTest;
import com.hubspot.jinjava.lib.filter.Filter;
import com.hubspot.jinjava.lib.fn.ELFunctionDefinition;
import dev.ortbind.OrtBindException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import jinjava.javax.el.ExpressionFactory;
import org.jspecify.annotations.Nullable;

/** A chat template on Jinjava, which is held to the part of Jinja where it agrees with Python. */
final class JinjavaTemplate implements TemplateEngine {
  private static final int MAX_MACRO_DEPTH = 50;
  private static final int MAX_RANGE = 100_000; // as in Jinja's sandbox
  private static final Jinjava JINJAVA = newEngine();

  private final String file;
  private final String code;
  private final Map<String, Object> variables = new HashMap<>();

  JinjavaTemplate(String file, String template, Map<String, ?> given) {
    this.file = file;
    JinjaSource source;
    try {
      source = new JinjaSource(template);
    } catch (IllegalArgumentException failure) {
      throw cannotRender(failure.getMessage());
    }
    code = source.code.toString();
    List.of(JinjaSource.NONE, "tools", "documents")
        .forEach(name -> variables.put(name, PythonMethods.NONE));
    // Templates ask whether the function is defined, and Jinjava looks only among the variables.
    variables.put("strftime_now", true);
    variables.putAll(given);
    variables.putAll(source.literals);
  }

  @Override
  public String render(List<OrtMessage> messages, boolean addGenerationPrompt) {
    List<Object> dictionaries = new ArrayList<>();
    for (OrtMessage message : messages) {

      Map<String, Object> dictionary = new LinkedHashMap<>();
      dictionary.put("role", message.role().templateName());
      dictionary.put("content", message.text());
      dictionaries.add(dictionary);
    }
    Map<String, Object> bindings = new HashMap<>(variables);
    bindings.putIfAbsent(JinjaLibrary.NOW, LocalDateTime.now(ZoneId.systemDefault()));
    bindings.put("messages", dictionaries);
    bindings.put("add_generation_prompt", addGenerationPrompt);

    RenderResult result = JINJAVA.renderForResult(code, bindings);
    // Jinjava goes on after an error, so only the first says what happened.
    for (TemplateError error : result.getErrors()) {
      if (error.getReason() != TemplateError.ErrorReason.UNKNOWN) {
        throw explain(error);
      }
    }
    return result.getOutput();
  }

  private OrtBindException explain(TemplateError error) {
    String reason = error.getMessage();
    for (Throwable cause = error.getException(); cause != null; cause = cause.getCause()) {
      if (cause instanceof JinjaLibrary.Refusal) {
        return Failures.invalidArgument(
            "the chat template of " + file + " refuses these messages: " + cause.getMessage());
      }
      if (cause instanceof UnsupportedOperationException) {
        reason = "it needs " + cause.getMessage();
      }
    }
    return cannotRender(reason);
  }

  private OrtBindException cannotRender(@Nullable String reason) {
    return Failures.unsupported(
        "the chat template of %s cannot be rendered: %s. Give a simpler one with template"
            .formatted(file, reason));
  }

  private static Jinjava newEngine() {
    List<Importable> replacements = JinjaLibrary.replacements();
    ExpressionFactory expressions = PythonOperators.factory();
    var jinjava =
        new Jinjava(
            JinjavaConfig.newBuilder()
                .withLegacyOverrides(LegacyOverrides.ALL)
                // By default it would evaluate what users type.
                .withNestedInterpretationEnabled(false)
                // It would take the newline off the output, where Jinja takes it off the template.
                .withKeepTrailingNewline(true)
                .withEnableRecursiveMacroCalls(true)
                .withMaxMacroRecursionDepth(MAX_MACRO_DEPTH)
                .withRangeLimit(MAX_RANGE)
                .withElResolver(new PythonMethods())
                .withDisabled(JinjaLibrary.disabled(replacements))
                .withInterperterFactory(new Interpreters())
                .build()) {
          @Override
          public ExpressionFactory getExpressionFactory() {
            return expressions;
          }
        };
    for (Importable each : replacements) {
      switch (each) {
        case Filter filter -> jinjava.registerFilter(filter);
        case ExpTest test -> jinjava.registerExpTest(test);
        default -> jinjava.registerFunction((ELFunctionDefinition) each);
      }
    }
    return jinjava;
  }

  /** Makes interpreters that print values as Python does. */
  private static final class Interpreters implements InterpreterFactory {
    @Override
    public JinjavaInterpreter newInstance(JinjavaInterpreter original) {
      return new Interpreter(original);
    }

    @Override
    public JinjavaInterpreter newInstance(Jinjava engine, Context context, JinjavaConfig config) {
      return new Interpreter(engine, context, config);
    }
  }

  private static final class Interpreter extends JinjavaInterpreter {
    Interpreter(JinjavaInterpreter original) {
      super(original);
    }

    Interpreter(Jinjava engine, Context context, JinjavaConfig config) {
      super(engine, context, config);
    }

    @Override
    public String getAsString(Object value) {
      return JinjaLibrary.text(value);
    }
  }
}
