"""The linters. Each argument names a linter to run, or a file or folder to run them on."""

from tools.dev import lint
from tools.dev.process import DevError
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    names = [word for word in request.arguments if word in lint.LINTERS]
    files = lint.sources([word for word in request.arguments if word not in lint.LINTERS])
    counts = Counts()
    for name in names or lint.LINTERS:
        linter = lint.LINTERS[name]
        if selected := linter.select(files):
            try:
                passed = linter.check(selected)
            except DevError as error:
                print(error)
                passed = False
            print(f"{'ok' if passed else 'FAILED':8}{name}, {len(selected)} files", flush=True)
            counts += Counts(passed=1) if passed else Counts(failed=1)
    return counts


SUITE = Suite(", ".join(lint.LINTERS), run, minutes=120)
