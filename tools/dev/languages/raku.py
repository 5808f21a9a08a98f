"""`raku` and `zef`, with the ONNXRuntime distribution on RAKULIB."""

import shlex
import shutil
from pathlib import Path

from tools.dev import freshness, process
from tools.dev.fetch import debian, pip, store
from tools.dev.paths import BUILD, ROOT
from tools.dev.process import DevError, Environment

DISTRIBUTION = ROOT / "raku"
MISSING = "needs Rakudo 2022.12 or newer on PATH, with zef and Test::META (zef install Test::META)"

# Debian's own launcher has /usr/bin/rakudo built in, and precompilation would start that.
LAUNCHER = """#!/bin/sh
usr={usr}
export RAKUDO_HOME="$usr/lib/perl6" NQP_HOME="$usr/share/nqp"
export LD_LIBRARY_PATH={libraries}"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
exec "$usr/bin/moar" --execname={itself} --libpath="$NQP_HOME/lib" --libpath="$RAKUDO_HOME/lib" \\
  --libpath="$RAKUDO_HOME/runtime" "$RAKUDO_HOME/runtime/rakudo.moarvm" "$@"
"""


def programs() -> Path:
    """The folder of `raku` and `zef`: the pinned ones on Debian 12, and elsewhere the user's."""
    if debian.is_available("rakudo"):
        return _launchers(debian.files("rakudo") / "usr")
    if installed := shutil.which("raku"):
        return Path(installed).parent
    raise DevError(MISSING)


def extend(env: Environment) -> None:
    try:
        process.prepend(env, "PATH", programs())
    except DevError as error:
        # `./dev exec` sets up every language, and must serve those who want none of Raku.
        process.say(f"going on without raku: {error}")
    env["RAKULIB"] = ",".join(filter(None, [str(DISTRIBUTION), env.get("RAKULIB")]))


def extend_for_tests(env: Environment) -> None:
    """Adds the tests' own modules too, and precompiles all, so that tests do not race to do it."""
    program = programs() / "raku"
    env["RAKULIB"] = f"{DISTRIBUTION},{DISTRIBUTION / 'xt/lib'}"
    process.run([program, "-e", "use Fixtures; use JSON::Fast"], env=env)


def wav_files() -> Path:
    """A folder of good and bad WAV files, with what other libraries read in them."""
    folder = BUILD / "raku/wav-files"
    python = pip.python("audio")
    script = ROOT / "tests/reference/wav_files.py"

    def write() -> None:
        (folder / "files.json").write_text(process.output([python, script, folder]))

    freshness.refresh(folder / "written", [str(python), script], write)
    return folder


def _launchers(usr: Path) -> Path:
    def fill(folder: Path) -> None:
        libraries = [usr / "lib/moar", *usr.glob("lib/*-linux-gnu")]
        raku = shlex.quote(str(folder / "raku"))
        scripts = {
            "raku": LAUNCHER.format(
                usr=shlex.quote(str(usr)),
                libraries=shlex.quote(":".join(map(str, libraries))),
                itself=raku,
            ),
            "zef": f'#!/bin/sh\nexec {raku} {shlex.quote(str(usr / "bin/zef"))} "$@"\n',
        }
        for name, text in scripts.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)

    return store.install("raku-launchers", [str(usr), LAUNCHER], fill)
