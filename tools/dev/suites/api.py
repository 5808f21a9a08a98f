"""Holds the public API to its record. The argument `record` first adds what is new to it."""

from tools.dev import api
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    counts = Counts()
    for name, read in api.RECORDS.items():
        present = read()
        if "record" in request.arguments:
            api.extend(api.FOLDER / name, present)
        problems = api.problems(api.FOLDER / name, present)
        print(*problems, f"api/{name}: {len(present)} declarations", sep="\n")
        counts += Counts(failed=1) if problems else Counts(passed=1)
    if counts.failed:
        print("What is recorded must stay. Record additions with ./dev test api -- record.")
    return counts


SUITE = Suite("the public API of C and Java against its record", run)
