package dev.ortbind.langchain4j;

import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.common.AbstractStreamingChatModelListenerIT;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.ortbind.OrtBindException;
import java.util.List;

/** LangChain4j's own tests of what listeners are told. */
final class StreamingListenerContractTest extends AbstractStreamingChatModelListenerIT {
  @Override
  protected StreamingChatModel createModel(ChatModelListener listener) {
    return modelWith(temperature(), listener);
  }

  @Override
  protected StreamingChatModel createFailingModel(ChatModelListener listener) {
    return modelWith(-1, listener);
  }

  @Override
  protected String modelName() {
    return Models.CHAT.name();
  }

  @Override
  protected Class<? extends Exception> expectedExceptionClass() {
    return OrtBindException.class;
  }

  @Override
  protected boolean supportsTools() {
    return false;
  }

  private StreamingChatModel modelWith(double temperature, ChatModelListener listener) {
    var defaults =
        ChatRequestParameters.builder()
            .temperature(temperature)
            .topP(topP())
            .maxOutputTokens(maxTokens());
    return new OrtStreamingChatModel(Models.CHAT, defaults.build(), List.of(listener));
  }
}
