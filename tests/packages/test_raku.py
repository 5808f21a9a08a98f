"""The Raku archive, installed by zef."""

import shutil

from tools.dev.languages import raku
from tools.dev.packaging import files
from tools.dev.paths import DEPS

# The distribution depends on nothing, so zef has no reason to ask an ecosystem.
OFFLINE = ["--/depends", "--/build-depends", "--/test-depends", "--/fez", "--/rea"]


def test_a_script_runs_a_model_after_zef_install(awkward, dist):
    programs = raku.programs()
    name = f"ONNXRuntime-{files.version()}"
    awkward.run("tar", "-xzf", dist / f"{name}.tar.gz")
    modules = f"inst#{awkward.folder / 'raku modules'}"
    # Zef compiles itself into the home folder, which takes most of a minute, so that is kept.
    home = DEPS / "cache/zef-home"
    home.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(home / ".zef", ignore_errors=True)
    variables = {"HOME": home, "PATH": f"{programs}:{awkward.env['PATH']}"}
    awkward.run(programs / "zef", "install", *OFFLINE, f"--to={modules}", f"./{name}", **variables)
    shutil.rmtree(home / ".zef", ignore_errors=True)
    shutil.rmtree(awkward.folder / name)

    script = awkward.project("raku", "raku script") / "main.raku"
    awkward.runs_the_model(
        *[programs / "raku", "-I", modules, script],
        ORTBIND_ONNXRUNTIME=awkward.onnxruntime,
        **variables,
    )
