"""The Whisper example on real speech. Arguments name test methods."""

from tools.dev import examples, real_models
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    model, speech = real_models.whisper(), real_models.speech()
    answers = examples.reference("whisper", model, speech)
    files = {"WHISPER": model, "SPEECH": speech, "WHISPER_REFERENCE": answers}
    return examples.test(request, "TranscribeTest", files)


SUITE = Suite("whisper-tiny against Python", run, ("cpu", "cuda"), default=False, minutes=120)
