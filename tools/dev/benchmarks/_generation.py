"""The load on a text generator: greedy requests of eight kinds, which come round in turn.

Request n has prompts[n % 8] tokens, of which token i is 100 + (7919 n + 1543 i) % 40,000, so no two
share a prefix. It asks for exactly answers[n % 8] tokens. The sides must agree on the first four
tokens of the first eight answers.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tools.dev.benchmarks import EFFORT, Row
from tools.dev.benchmarks._peers import LIMIT, OFFICIAL_BEST
from tools.dev.benchmarks._race import OURS, Schedule, Times, race
from tools.dev.benchmarks._workers import Settings, Side, java, native
from tools.dev.targets import Target

PROMPTS = (8, 16, 16, 24, 32, 40, 48, 64)
ANSWERS = (64, 16, 96, 32, 128, 48, 24, 40)
KINDS = len(PROMPTS)
# For a side that batches continuously. Any other repeats itself after one batch of all the kinds.
REQUESTS = 64
# Enough for the limit to have a full batch of each kind.
REQUESTS_WITH_LIMIT = 16 * KINDS
LOAD = "SmolLM2-135M for 16 callers"
IN_TURN = f"{OFFICIAL_BEST}, one request at a time"
HEADLINE = {"headline": f"generating with {LOAD}", "real_model": True}


def ours() -> Side:
    return java("Generating.Ortbind")


def with_limit(*, in_place: bool) -> dict[str, Side]:
    """Ours and the limit, on the same requests."""
    requests = EFFORT.choose(full=REQUESTS_WITH_LIMIT, quick=2 * KINDS)
    limit = native("limit/generations", in_place=str(in_place).lower(), requests=requests)
    return {OURS: java("Generating.Ortbind", requests=requests), LIMIT: limit}


def python_side(name: str, **settings: object) -> Side:
    return Side("python", name, settings, script="generation_peers.py", packages="genai")


def throughput(
    target: Target, model: Path, sides: Mapping[str, Side], tolerance: float | None = 0
) -> dict[str, list[float]]:
    """Each side's generated tokens a second, prefill included."""
    answers = EFFORT.choose(full=ANSWERS, quick=(4,) * KINDS)
    work = {
        **requests_of(model, PROMPTS, answers),
        "requests": EFFORT.choose(full=REQUESTS, quick=KINDS),
    }
    schedule = Schedule(launches=1, rounds=3, warm_up=0, java_warm_up=0)
    rates = {}
    for name, times in race(target, sides, work, schedule, tolerance=tolerance).items():
        requests = int(str({**work, **sides[name].settings}["requests"]))
        rates[name] = [1e9 * sum(answers) * requests / KINDS / time for time in times]
    return rates


def gain(work: str, rates: Mapping[str, list[float]], peer: str, **goal: Any) -> Row:
    return Row(work, "tokens/s", rates[OURS], peer, rates[peer], **goal)


def alone(target: Target, model: Path, label: str, peer: str, side: Side) -> list[Row]:
    """One request with nothing else to do."""
    work = {**requests_of(model, (32,), (16,)), "requests": 1}
    sides = {OURS: ours(), peer: replace(side, settings={**side.settings, "requests": 1})}
    schedule = Schedule(launches=2, rounds=5, warm_up=1, java_warm_up=0)
    samples = race(target, sides, work, schedule, tolerance=0)
    return Times(f"{label}: 32 tokens in and 16 out", samples).no_slower()


def requests_of(model: Path, prompts: tuple[int, ...], answers: tuple[int, ...]) -> Settings:
    """Work for a model of SmolLM2-135M's sizes. The generator has its default limits."""
    return {
        "model": model,
        "heads": 3,
        "head": 64,
        "vocabulary": 49152,
        "callers": 16,
        "max_tokens": 2048,
        "prompts": ",".join(map(str, prompts)),
        "answers": ",".join(map(str, answers)),
        "turn": 0,
    }
