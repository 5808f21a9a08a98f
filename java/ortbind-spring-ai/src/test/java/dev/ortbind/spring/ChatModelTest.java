package dev.ortbind.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.text.OrtChat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

final class ChatModelTest extends SpringTest {
  private static final String STORY = "Tell a long story.";

  private final ApplicationContextRunner withModel =
      application.withPropertyValues(
          "spring.ai.ortbind.chat.model=" + folder("DECODER"),
          "spring.ai.ortbind.chat.max-tokens=128",
          "spring.ai.ortbind.chat.max-sequences=2",
          "spring.ai.ortbind.chat.max-new-tokens=16");

  @Test
  void aClientGetsTheSameAnswerWholeOrStreamedAndItsToolsAreRefused() {
    withModel.run(
        context -> {
          OrtChatModel model = context.getBean(OrtChatModel.class);
          ChatClient client = ChatClient.create(model);
          String question = "What is the capital of France?";
          String whole = client.prompt(question).call().content();
          List<String> pieces = client.prompt(question).stream().content().collectList().block();
          assertThat(pieces).hasSizeGreaterThan(2);
          assertThat(whole)
              .contains("Paris")
              .isEqualTo(String.join("", Objects.requireNonNull(pieces)));

          ChatResponse cut =
              model.call(new Prompt(STORY, ChatOptions.builder().maxTokens(3).build()));
          assertThat(cut.getMetadata().getUsage().getCompletionTokens()).isEqualTo(3);
          assertThat(result(cut).getMetadata().getFinishReason()).isEqualTo("LENGTH");
          var stop = ChatOptions.builder().stopSequences(List.of("Paris")).build();
          assertThat(result(model.call(new Prompt(question, stop))).getOutput().getText())
              .isEqualTo(Objects.requireNonNull(whole).substring(0, whole.indexOf("Paris")));

          var schema = StructuredOutputChatOptions.builder().outputSchema("{}");
          assertThatThrownBy(() -> client.prompt(question).options(schema).call().content())
              .hasMessageContaining("does not support an output schema");
          Supplier<String> clock = () -> "noon";
          var tool = FunctionToolCallback.builder("clock", clock).build();
          assertThatThrownBy(() -> client.prompt(question).tools(tool).call().content())
              .hasMessageContaining("does not support tools");
          assertThatThrownBy(
                  () -> client.prompt(question).tools(tool).stream().content().blockLast())
              .hasMessageContaining("does not support tools");
        });
  }

  @Test
  void cancellingAStreamEndsItsAnswerButShuttingDownLetsOneFinish() {
    withModel.run(
        context -> {
          OrtChatModel model = context.getBean(OrtChatModel.class);
          model.stream(new Prompt(STORY, ChatOptions.builder().maxTokens(80).build())).blockFirst();
          OrtChat chat = model.chat();
          while (chat.statistics().slotsInUse() > 0) {
            Thread.sleep(10);
          }
          assertThat(chat.statistics().requests().cancelled()).isEqualTo(1);

          var started = new CountDownLatch(1);
          var last =
              model.stream(new Prompt(STORY))
                  .doOnNext(piece -> started.countDown())
                  .last()
                  .toFuture();
          started.await();
          context.close();
          assertThat(
                  Objects.requireNonNull(last.join())
                      .getMetadata()
                      .getUsage()
                      .getCompletionTokens())
              .isEqualTo(16);
          assertThatThrownBy(() -> model.call(STORY)).hasMessageContaining("closed");
        });
  }

  private static Generation result(ChatResponse response) {
    return Objects.requireNonNull(response.getResult());
  }
}
