"""The tests of java/ortbind-text. Arguments name test classes or methods."""

from pathlib import Path

from tools.dev import real_models, text_models
from tools.dev.fetch import huggingface
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    left_out = "more-models" if request.target_name == "cpu" else "more-models,cpu"
    return text_models.test(request, "ortbind-text", _files(), f"-DexcludedGroups={left_out}")


def _files() -> dict[str, Path]:
    reference = text_models.reference
    return {
        **text_models.embedder_with_reference("all-minilm"),
        "MS_MARCO": text_models.reranker(),
        "MS_MARCO_REFERENCE": reference("reranking", huggingface.model("ms-marco")),
        "DECODER": real_models.decoder(),
        "DECODER_IN_PLACE": real_models.decoder_in_place(),
        "CHAT_REFERENCE": reference("chat_prompts", huggingface.model("smollm2")),
        "TEMPLATES_REFERENCE": reference("chat_templates", real_models.distribution("trl")),
    }


# The simulator runs none of these models' kernels.
SUITE = Suite(
    "embedding, reranking and chat, against Python", run, ("cpu", "webgpu", "cuda"), minutes=120
)
