"""Two more embedding models, whose exports take too long for every run."""

from tools.dev import text_models
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    files = text_models.embedder_with_reference("e5-small")
    files |= text_models.embedder_with_reference("multilingual-minilm")
    return text_models.test(request, "ortbind-text", files, "-Dgroups=more-models")


SUITE = Suite(
    "e5-small-v2 and a multilingual MiniLM, against sentence-transformers",
    run,
    ("cpu", "cuda"),
    default=False,
    minutes=120,
)
