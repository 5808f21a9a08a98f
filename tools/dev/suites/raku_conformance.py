"""ONNX's backend cases through the Raku binding. The argument `all` runs more than the sample."""

import re

from tools.dev import conformance
from tools.dev.languages import raku
from tools.dev.process import DevError
from tools.dev.suites import Counts, Request, Suite

SAMPLE = (
    r"node\.test_(cast_(\w+_to_FLOAT|FLOAT_to_\w+)|max_(u?int|float)\d+|(de)?quantizelinear_u?int16"
    r"|and2d|constantofshape_.*|identity.*|optional_.*|sequence_insert.*|string_(concat|split).*)$"
)
# ONNX's numbers. ONNX Runtime has no operator for the complex types, float4e2m1 or float8e8m0.
TYPES = set(range(1, 27)) - {14, 15, 23, 24}


def run(request: Request) -> Counts:
    if list(request.arguments) not in ([], ["all"]):
        raise DevError("the only argument is `all`")
    _require_every_type()
    env = request.target.environment()
    raku.extend_for_tests(env)
    runner = [raku.programs() / "raku", raku.DISTRIBUTION / "xt/conformance.raku"]
    return conformance.run(runner, env, "." if request.arguments else SAMPLE)


def _require_every_type() -> None:
    folder = conformance.cases()
    rows = [line.split("\t") for line in (folder / "verdicts.tsv").read_text().splitlines()]
    names = [row[0] for row in rows if row[1] in conformance.MUST_PASS and re.match(SAMPLE, row[0])]
    for side in ("inputs", "expected"):
        text = "".join((folder / f"{name}.{side}").read_text() for name in names)
        if missing := TYPES - {int(number) for number in re.findall(r"tensor (\d+)", text)}:
            raise DevError(f"no case of the sample has the types {sorted(missing)} in its {side}")


SUITE = Suite(
    "ONNX backend cases of every type, from Raku", run, ("cpu", "webgpu", "cuda"), lane="other"
)
