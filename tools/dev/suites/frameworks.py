"""The tests of the modules for LangChain4j and Spring AI. Arguments name test classes."""

from tools.dev import maven, real_models, text_models
from tools.dev.suites import Counts, Request, Suite

MODULES = ("ortbind-langchain4j", "ortbind-spring-ai")


def run(request: Request) -> Counts:
    files = {
        "ALL_MINILM": text_models.embedder(),
        "MS_MARCO": text_models.reranker(),
        "DECODER": real_models.decoder_in_place(),
        "TOO_OLD_JAR": maven.artifact("onnxruntime-too-old"),
    }
    return sum((text_models.test(request, module, files) for module in MODULES), Counts())


SUITE = Suite("JUnit on the modules for LangChain4j and Spring AI", run, ["cpu"], minutes=120)
