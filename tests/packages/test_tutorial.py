"""docs/tutorial.md, followed in an empty folder with the files that it shows."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from tests.packages.test_applications import DJL, JAVA_OPTIONS, fetch
from tests.packages.test_maven import local_repository
from tools.dev import jdk, real_models, text_models
from tools.dev.paths import ROOT

JAVA = [jdk.oldest() / "bin/java", *JAVA_OPTIONS, "-cp", "lib/*"]


def make_project(machine, dist, repository):
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    project = machine.folder / "tutorial"
    project.mkdir()
    for name, code in re.findall(r"(?s)ave this as `(.*?)`.*?```(?:xml|java)\n(.*?)```", page):
        (project / name).write_text(code, "utf-8")
    (project / "all-MiniLM-L6-v2").symlink_to(real_models.minilm())
    options = local_repository(repository)
    shutil.copytree(dist / "maven/dev/ortbind", repository / "dev/ortbind")
    command = re.search(r"\$ (mvn .*)", page)[1].split()
    machine.run(*command, cwd=project, MAVEN_OPTS=options)
    return project


def test_the_tutorial_leads_to_a_served_model(plain, dist, tmp_path):
    project = make_project(plain, dist, tmp_path)
    found = plain.run(*JAVA, "Search.java", cwd=project, **DJL)
    assert found.splitlines()[-1] == "A kitten sleeps on the sofa."

    reference = text_models.embedder_with_reference("all-minilm")["ALL_MINILM_REFERENCE"]
    python = json.loads(reference.read_bytes())
    with plain.start(*JAVA, "Server.java", "0", cwd=project, **DJL) as server:
        try:
            port = next(line for line in server.stdout if "listening on port" in line).split()[-1]
            embed = partial(fetch, f"http://127.0.0.1:{port}/embed")
            with ThreadPoolExecutor(8) as callers:
                vectors = list(callers.map(embed, [text.encode() for text in python["texts"]]))
            np.testing.assert_allclose(vectors, python["vectors"], atol=1e-4)
        finally:
            server.terminate()
