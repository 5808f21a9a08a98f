package dev.ortbind.langchain4j;

import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.common.AbstractChatModelListenerIT;
import dev.langchain4j.model.chat.listener.ChatModelListener;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.ortbind.OrtBindException;
import java.util.List;

/** LangChain4j's own tests of what listeners are told. */
final class ListenerContractTest extends AbstractChatModelListenerIT {
  @Override
  protected ChatModel createModel(ChatModelListener listener) {
    return modelWith(temperature(), listener);
  }

  @Override
  protected ChatModel createFailingModel(ChatModelListener listener) {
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

  private ChatModel modelWith(double temperature, ChatModelListener listener) {
    var defaults =
        ChatRequestParameters.builder()
            .temperature(temperature)
            .topP(topP())
            .maxOutputTokens(maxTokens());
    return new OrtChatModel(Models.CHAT, defaults.build(), List.of(listener));
  }
}
