"""The package for PySpark, as a wheel."""

import tomllib
from pathlib import Path

from tools.dev import process
from tools.dev.fetch import pip
from tools.dev.packaging import files
from tools.dev.paths import BUILD, ROOT

SOURCE = ROOT / "python"


def wheel(output: Path) -> Path:
    settings = SOURCE / "pyproject.toml"
    files.require_version(settings, tomllib.loads(settings.read_text())["project"]["version"])
    folder = BUILD / "package/python"
    files.copy_sources(SOURCE, folder)
    files.place(files.LICENSE, folder / "LICENSE")
    build = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    env = process.environment() | {"SOURCE_DATE_EPOCH": str(files.TIME)}
    process.run([pip.python("setuptools"), "-c", build, output], cwd=folder, env=env, quiet=True)
    return output / f"ortbind_spark-{files.version()}-py3-none-any.whl"
