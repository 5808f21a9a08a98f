"""Texts of known lengths for all-MiniLM-L6-v2, the same in every run."""

import json
import math
import random
from collections.abc import Iterable

from tools.dev import real_models


def query_lengths(count: int) -> list[int]:
    chance = random.Random(1)
    return [chance.randint(6, 14) for _ in range(count)]


def sentence_lengths(count: int) -> list[int]:
    """Log-normal, with a median of 22 tokens. One in twenty has more than 75."""
    chance = random.Random(1)
    return [min(256, max(4, round(22 * math.exp(chance.gauss(0, 0.75))))) for _ in range(count)]


def queries(count: int) -> list[str]:
    return _texts(query_lengths(count))


def sentences(count: int) -> list[str]:
    return _texts(sentence_lengths(count))


def _texts(lengths: Iterable[int]) -> list[str]:
    """Each word is one token, and the model adds two."""
    vocabulary = json.loads((real_models.minilm() / "tokenizer.json").read_bytes())["model"][
        "vocab"
    ]
    words = [word for word in vocabulary if word.isascii() and word.isalpha()]
    chance = random.Random(2)
    return [" ".join(chance.choices(words, k=length - 2)) for length in lengths]
