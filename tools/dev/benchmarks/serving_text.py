"""A batcher on a real embedding model, with many callers and with one."""

from collections.abc import Iterator

from tools.dev.benchmarks import Benchmark, Row, _serving, _texts
from tools.dev.benchmarks._race import OURS
from tools.dev.benchmarks._serving import BATCHED, CALLERS, CORES, SIDES, UNSORTED, contest
from tools.dev.benchmarks._workers import java
from tools.dev.targets import Target

PLAIN = "a plain run"


def queries(target: Target) -> Iterator[Row]:
    name = f"all-MiniLM-L6-v2, {CALLERS} callers, queries of 6 to 14 tokens"
    work = {**_serving.texts(_texts.query_lengths(6 * CALLERS)), "warm_up": 3}
    found = contest(target, name, SIDES | _serving.limits(128, 256, 512), work, rounds=7)
    return found.against_baseline(at_least=1.6)


def sentences(target: Target) -> Iterator[Row]:
    name = f"all-MiniLM-L6-v2, {CALLERS} callers, sentences of mixed length"
    sides = SIDES | {UNSORTED: java("Serving.Unsorted", intra_op_threads=CORES)}
    work = {**_serving.texts(_texts.sentence_lengths(3 * CALLERS)), "warm_up": 1}
    found = contest(target, name, sides | _serving.limits(128, 256), work, rounds=5)
    return found.against_baseline(at_least=1, may_tie=True)


def alone(target: Target) -> Iterator[Row]:
    work = {**_serving.texts(_texts.query_lengths(20)), "warm_up": 10, "callers": 1}
    sides = {OURS: BATCHED, PLAIN: java("Serving.Plain")}
    found = contest(target, "all-MiniLM-L6-v2, one caller alone", sides, work, rounds=25)
    ours, plain = found.times[OURS], found.times[PLAIN]
    yield Row(f"{found.work}: latency", "ns", ours, PLAIN, plain, at_most=1.05)
    yield found.latency(PLAIN, PLAIN)


def run(target: Target) -> Iterator[Row]:
    for part in (queries, sentences, alone):
        yield from part(target)


BENCHMARK = Benchmark("all-MiniLM-L6-v2 with a batcher and without", run)
