package dev.ortbind.spring;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.model.tool.DefaultToolCallingChatOptions;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;

/**
 * The options that a chat model shows to ChatClient. That drops a request's tools and its output
 * schema, without a word, unless these have room for them. They have it in order to refuse them.
 */
final class DefaultOptions extends DefaultToolCallingChatOptions
    implements StructuredOutputChatOptions {
  private DefaultOptions(ToolCallingChatOptions all, @Nullable List<ToolCallback> tools) {
    super(
        tools,
        all.getToolContext(),
        all.getModel(),
        all.getFrequencyPenalty(),
        all.getMaxTokens(),
        all.getPresencePenalty(),
        all.getStopSequences(),
        all.getTemperature(),
        all.getTopK(),
        all.getTopP());
  }

  static ChatOptions of(ChatOptions given, String model) {
    return new Changes().combineWith(given.mutate()).model(model).build();
  }

  @Override
  public @Nullable String getOutputSchema() {
    return null;
  }

  @Override
  public Changes mutate() {
    return new Changes().combineWith(super.mutate());
  }

  static final class Changes extends DefaultToolCallingChatOptions.Builder<Changes>
      implements StructuredOutputChatOptions.Builder<Changes> {
    @Override
    public Changes outputSchema(@Nullable String schema) {
      Prompts.refuseSchema(schema);
      return this;
    }

    @Override
    public Changes combineWith(ChatOptions.Builder<?> other) {
      if (other.build() instanceof StructuredOutputChatOptions structured) {
        Prompts.refuseSchema(structured.getOutputSchema());
      }
      return super.combineWith(other);
    }

    @Override
    public DefaultOptions build() {
      return new DefaultOptions(super.build(), toolCallbacks);
    }
  }
}
