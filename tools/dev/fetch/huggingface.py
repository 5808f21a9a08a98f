"""Model files from Hugging Face at a pinned revision, under the user's HF_* settings."""

from pathlib import Path

from tools.dev import process
from tools.dev.fetch import pins, pip, store

DOWNLOAD = """
import sys
from huggingface_hub import hf_hub_download
folder, repository, revision, *files = sys.argv[1:]
for file in files:
    hf_hub_download(repository, file, revision=revision, local_dir=folder)
"""


def model(name: str) -> Path:
    """A folder with the files that pins.toml lists by name, laid out as in their repository."""
    pin = pins.pin("huggingface", name)
    source = [pin["repository"], pin["revision"], *pin["files"]]

    def fill(folder: Path) -> None:
        python = pip.python("huggingface")
        process.say(f"fetching {', '.join(pin['files'])} of {pin['repository']}")
        process.run([python, "-c", DOWNLOAD, folder, *source])

    return store.install(f"huggingface-{name}", source, fill)
