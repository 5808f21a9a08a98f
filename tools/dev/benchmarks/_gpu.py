"""What the benchmarks of float16 models on a GPU share."""

from tools.dev.benchmarks import _peers
from tools.dev.benchmarks._race import OURS, TOLERANCE, Schedule, race
from tools.dev.benchmarks._workers import Settings, java
from tools.dev.targets import Target

REHEARSALS = ("cpu", "cuda-sim")
WITH_GRAPHS = "with CUDA graphs"
WITHOUT_GRAPHS = "without graphs"
# Of the largest value. The sides may get different attention kernels, each of which rounds to the
# 11 bits of a float16 in every layer.
FLOAT16_TOLERANCE = 0.03


def comparable(target: Target) -> tuple[Target, float | None]:
    """The target, set up to run a transformer, and by how much the sides may differ on it."""
    if target.name == "cuda-sim":
        print("the simulator cannot run this model's kernels, so no values are compared")
        return _peers.without_kernels(target), None
    return target, TOLERANCE if target.name == "cpu" else FLOAT16_TOLERANCE


def race_official(
    target: Target, ours: str, official: str, work: Settings, schedule: Schedule
) -> dict[str, dict[str, list[float]]]:
    """Races two Java sides. For each way to run ours, gives its samples and the official one's."""
    ways = {WITHOUT_GRAPHS: java(ours)}
    if target.device.startswith("cuda"):
        ways[WITH_GRAPHS] = java(ours, graphs="true")
    sides = {_peers.OFFICIAL_BEST: java(official), **ways}
    target, tolerance = comparable(target)
    samples = race(target, sides, work, schedule, tolerance=tolerance)
    theirs = {_peers.OFFICIAL_BEST: samples[_peers.OFFICIAL_BEST]}
    return {way: {OURS: samples[way], **theirs} for way in ways}
