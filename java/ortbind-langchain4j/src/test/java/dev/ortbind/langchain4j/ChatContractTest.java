package dev.ortbind.langchain4j;

import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.common.AbstractChatModelIT;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import java.util.List;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;

/** LangChain4j's own tests of a chat model, on SmolLM2. */
final class ChatContractTest extends AbstractChatModelIT {
  @Override
  protected List<ChatModel> models() {
    return List.of(new OrtChatModel(Models.CHAT));
  }

  @Override
  protected boolean supportsChatAsync() {
    return true;
  }

  @Override
  protected ChatModel createModelWith(ChatRequestParameters parameters) {
    return new OrtChatModel(Models.CHAT, parameters, List.of());
  }

  @Override
  protected ChatRequestParameters createIntegrationSpecificParameters(int maxOutputTokens) {
    return createParameters(maxOutputTokens);
  }

  @Override
  @Test
  @Disabled("It asks for a correct translation, which a model of this size cannot give")
  protected void should_respect_system_message(ChatModel model) {}

  @Override
  protected boolean supportsModelNameParameter() {
    return false;
  }

  @Override
  protected boolean supportsTools() {
    return false;
  }

  @Override
  protected boolean supportsToolChoiceRequired() {
    return false;
  }

  @Override
  protected boolean supportsJsonResponseFormat() {
    return false;
  }

  @Override
  protected boolean supportsJsonResponseFormatWithSchema() {
    return false;
  }

  @Override
  protected boolean supportsJsonResponseFormatWithRawSchema() {
    return false;
  }

  @Override
  protected boolean supportsSingleImageInputAsBase64EncodedString() {
    return false;
  }

  @Override
  protected boolean supportsSingleImageInputAsPublicURL() {
    return false;
  }
}
