"""What the benchmarks of float16 models on a GPU share."""

from tools.dev.benchmarks import _peers
from tools.dev.benchmarks._race import OURS, Schedule, race
from tools.dev.benchmarks._workers import Settings, java
from tools.dev.targets import Target

REHEARSALS = ("cpu", "cuda-sim")
WITH_GRAPHS = "with CUDA graphs"
WITHOUT_GRAPHS = "without graphs"
# Of the largest value. The sides may get different attention kernels, each of which rounds to the
# 11 bits of a float16 in every layer.
FLOAT16_TOLERANCE = 0.03


def race_official(
    target: Target, ours: str, official: str, work: Settings, schedule: Schedule
) -> dict[str, dict[str, list[float]]]:
    """Races two Java sides. For each way to run ours, gives its samples and the official one's."""
    ways = {WITHOUT_GRAPHS: java(ours)}
    if target.device.startswith("cuda"):
        ways[WITH_GRAPHS] = java(ours, graphs="true")
    sides = {_peers.OFFICIAL_BEST: java(official), **ways}
    if target.name == "cuda-sim":
        print("the simulator cannot run this model's kernels, so no values are compared")
        samples = race(_peers.without_kernels(target), sides, work, schedule, tolerance=None)
    elif target.name == "cpu":
        samples = race(target, sides, work, schedule)
    else:
        samples = race(target, sides, work, schedule, tolerance=FLOAT16_TOLERANCE)
    theirs = {_peers.OFFICIAL_BEST: samples[_peers.OFFICIAL_BEST]}
    return {way: {OURS: samples[way], **theirs} for way in ways}
