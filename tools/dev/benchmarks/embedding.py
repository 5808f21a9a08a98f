"""From text to vector, against the in-process models of LangChain4j and Spring AI."""

import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tools.dev import maven, real_models
from tools.dev.benchmarks import EFFORT, Benchmark, Row, _texts
from tools.dev.benchmarks._race import OURS, Schedule, Times, race
from tools.dev.benchmarks._workers import Side
from tools.dev.targets import Target

CALLERS = 64
LANGCHAIN4J = "LangChain4j's in-process model"
SPRING_AI = "Spring AI's model"


def run(target: Target) -> Iterator[Row]:
    queries = _texts.queries(6 * CALLERS)
    ours, langchain4j, spring_ai = map(_side, ("Ortbind", "LangChain4j", "SpringAi"))
    sides = {OURS: ours, LANGCHAIN4J: langchain4j, SPRING_AI: spring_ai}

    virtual = _side("LangChain4j", virtual="true")
    crowd = {OURS: _side("Ortbind", virtual="true"), "platform": langchain4j, "virtual": virtual}
    found = _race(target, crowd, queries, CALLERS, Schedule(1, 5, warm_up=3, java_warm_up=0))
    found[LANGCHAIN4J] = min(found["platform"], found["virtual"], key=statistics.median)
    times = Times(f"all-MiniLM-L6-v2, {CALLERS} callers with short queries, for each text", found)
    headline = f"embedding queries from {CALLERS} callers with MiniLM"
    yield times.speedup(LANGCHAIN4J, at_least=2, headline=headline, real_model=True)

    count = EFFORT.choose(full=2000, quick=32)
    sentences = _texts.sentences(count)
    found = _race(target, sides, sentences, 0, Schedule(1, 3, warm_up=0, java_warm_up=0))
    times = Times(f"all-MiniLM-L6-v2, {count:,} sentences in one call, for each text", found)
    yield times.speedup(LANGCHAIN4J, at_least=1.5)
    headline = "embedding 2,000 sentences with MiniLM"
    yield times.speedup(SPRING_AI, at_least=2.5, headline=headline, real_model=True)

    found = _race(target, sides, queries[:20], 1, Schedule(1, 25, warm_up=20, java_warm_up=0))
    yield from Times("all-MiniLM-L6-v2, one query alone", found).no_slower()


def _side(name: str, **settings: object) -> Side:
    classpath = tuple(maven.classpath("text-benchmarks"))
    heap = "3g" if name == "SpringAi" else "512m"
    return Side("java", f"Embedding.{name}", settings, classpath, heap)


def _race(
    target: Target,
    sides: Mapping[str, Side],
    texts: Sequence[str],
    callers: int,
    schedule: Schedule,
) -> dict[str, list[float]]:
    """Nanoseconds for each text."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "texts")
        file.write_text("\n".join(texts))
        work = {"model": real_models.minilm(), "texts": file, "callers": callers}
        samples = race(target, sides, {**work, "turn": 0, "virtual": "false"}, schedule)
    return {side: [time / len(texts) for time in times] for side, times in samples.items()}


BENCHMARK = Benchmark("embedding text, against LangChain4j and Spring AI", run)
