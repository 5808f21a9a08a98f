"""`raku`, with the ONNXRuntime distribution on RAKULIB."""

import shutil

from tools.dev import process
from tools.dev.paths import ROOT
from tools.dev.process import Environment


def extend(env: Environment) -> None:
    distribution = ROOT / "raku"
    if not (distribution / "META6.json").exists():
        return
    if not shutil.which("raku"):
        process.say("there is no raku on PATH; install Rakudo to use the Raku binding")
    env["RAKULIB"] = ",".join(filter(None, [str(distribution), env.get("RAKULIB")]))
