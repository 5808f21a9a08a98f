"""The release build of the core exports the C ABI and nothing else, and links no more than libc."""

import re

from tools.dev import cmake, process
from tools.dev.paths import ROOT
from tools.dev.suites import Counts, Request, Suite

SYSTEM_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux.*)\.so\.\d+")


def run(_request: Request) -> Counts:
    library = cmake.library()
    header = (ROOT / "include/ortbind/ortbind.h").read_text("utf-8")
    declared = set(re.findall(r"(?m)^ORTBIND_API [^(]*\b(\w+)\(", header))
    symbols = process.output(["nm", "--dynamic", "--defined-only", library])
    # Type A is the name of a symbol version.
    exported = set(re.findall(r"(?m)^\w+ [^A] ([^@\s]+)", symbols))
    needed = re.findall(r"NEEDED +(\S+)", process.output(["objdump", "-p", library]))

    faults = {
        "exported but not declared": sorted(exported - declared),
        "declared but not exported": sorted(declared - exported),
        "not named ortbind_*": [name for name in exported if not name.startswith("ortbind_")],
        "linked": [name for name in needed if not SYSTEM_LIBRARY.fullmatch(name)],
    }
    print(f"{len(exported)} symbols; links {', '.join(needed)}")
    counts = Counts()
    for fault, names in faults.items():
        if names:
            print(f"{fault}: {', '.join(names)}")
        counts += Counts(failed=1) if names else Counts(passed=1)
    return counts


SUITE = Suite("what the core's library exports and links", run, lane="other")
