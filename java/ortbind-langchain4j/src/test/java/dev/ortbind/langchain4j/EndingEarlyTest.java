package dev.ortbind.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtChatOptions;
import dev.ortbind.text.OrtMessage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Requests that are cancelled, or whose handler fails. */
@Timeout(120)
final class EndingEarlyTest {
  private static final ChatRequest STORY =
      ChatRequest.builder().messages(UserMessage.from("Tell a story.")).maxOutputTokens(2).build();

  @Test
  void cancellingWithdrawsARequestThatIsStillQueued() throws InterruptedException {
    var builder = OrtChat.builder(Models.file("DECODER")).generator(each -> each.maxSequences(1));
    try (OrtChat chat = builder.open()) {
      // It cannot choose a stop token, so it holds the only slot for 2,048 tokens.
      var endless = new OrtChatOptions().sampling(each -> each.allowedTokens(100));
      var running = chat.submit(List.of(OrtMessage.user("Hi")), endless);
      waitUntil(() -> chat.statistics().slotsInUse() == 1);

      var subscriber = new IdleSubscriber();
      new OrtStreamingChatModel(chat).chat(STORY).subscribe(subscriber);
      waitUntil(() -> chat.statistics().requests().queued() == 1);
      subscriber.subscription.join().cancel();
      waitUntil(() -> chat.statistics().requests().queued() == 0);

      var answer = new OrtChatModel(chat).chatAsync("Tell a story.");
      waitUntil(() -> chat.statistics().requests().queued() == 1);
      answer.cancel(false);
      waitUntil(() -> chat.statistics().requests().queued() == 0);
      assertThat(running).isNotDone();
    }
  }

  @Test
  void aHandlerGetsAnErrorThatItThrows() throws Exception {
    var thrown = new AssertionError("the handler's");
    var reported = new CompletableFuture<Throwable>();
    var ended = new CompletableFuture<ChatResponse>();
    var handler =
        new StreamingChatResponseHandler() {
          @Override
          public void onPartialResponse(String text) {
            throw thrown;
          }

          @Override
          public void onCompleteResponse(ChatResponse response) {
            ended.complete(response);
          }

          @Override
          public void onError(Throwable failure) {
            reported.complete(failure);
          }
        };
    new OrtStreamingChatModel(Models.CHAT).chat(STORY, handler);
    assertThat(reported.get()).isSameAs(thrown);
    assertThat(ended.get().aiMessage().text()).isNotEmpty();
  }

  @Test
  void textsThatWaitForRoomHoldUpNoCallerAndCanBeCancelled() throws InterruptedException {
    var waiting = new CompletableFuture<Boolean>();
    var room = new CompletableFuture<Boolean>();
    var request = new CompletableFuture<String>();
    CompletableFuture<Integer> result =
        Futures.submitAll(
            List.of("a", "b"),
            text -> {
              waiting.complete(true);
              room.join();
              return request;
            },
            List::size);
    waiting.join();
    assertThat(result.cancel(false)).isTrue();
    room.complete(true);
    waitUntil(request::isCancelled);
  }

  private static void waitUntil(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(10);
    }
  }

  private static final class IdleSubscriber implements Flow.Subscriber<Object> {
    final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

    @Override
    public void onSubscribe(Flow.Subscription given) {
      subscription.complete(given);
    }

    @Override
    public void onNext(Object item) {}

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onComplete() {}
  }
}
