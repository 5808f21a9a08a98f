"""Holds the public API to its records.

The argument `record` first adds what is new to them. Others choose records, as in `-- cpp raku`.
"""

from tools.dev import api, discovery
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    counts = Counts()
    chosen = [word for word in request.arguments if word != "record"]
    for language, read in discovery.choose("record", api.RECORDS, chosen or api.RECORDS).items():
        name = f"{language}.txt"
        present = read()
        if "record" in request.arguments:
            api.extend(api.FOLDER / name, present)
        problems = api.problems(api.FOLDER / name, present)
        print(*problems, f"api/{name}: {len(present)} declarations", sep="\n")
        counts += Counts(failed=1) if problems else Counts(passed=1)
    if counts.failed:
        print("What is recorded must stay. Record additions with ./dev test api -- record.")
    return counts


SUITE = Suite("the public APIs against their records", run)
