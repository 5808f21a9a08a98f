"""The programs of java/applications, built from the jars."""

import json
import re
import shutil
import urllib.request
from urllib.error import HTTPError

import numpy as np
import pytest

from tests.packages.test_maven import local_repository
from tools.dev import jdk, maven, real_models, text_models
from tools.dev.paths import DEPS

APPLICATIONS = maven.JAVA / "applications"
DJL = {"DJL_CACHE_DIR": DEPS / "cache/djl"}
# On the oldest JDK, which nothing else tries these modules on.
JAVA_OPTIONS = ["--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"]


def build(machine, name, dist, repository):
    project = shutil.copytree(APPLICATIONS / name, machine.folder / name)
    options = local_repository(repository)
    shutil.copytree(dist / "maven/dev/ortbind", repository / "dev/ortbind")
    machine.run("mvn", "--batch-mode", "package", cwd=project, MAVEN_OPTS=options)
    return project


def test_a_question_about_a_folder_is_answered_from_the_right_file(plain, dist, tmp_path):
    assert len((APPLICATIONS / "ask/src/main/java/example/Ask.java").read_bytes().splitlines()) < 60
    project = build(plain, "ask", dist, tmp_path)
    notes = {
        "bread.txt": "Bread needs flour, water and salt.",
        "office/cat.txt": "The name of the office cat is Biscuit.",
        "office/hours.txt": "The office opens at nine.",
        "rivers.txt": "The Rhine flows through Basel.",
    }
    (project / "notes/office").mkdir(parents=True)
    for name, text in notes.items():
        (project / "notes" / name).write_text(text)
    models = [text_models.embedder(), text_models.reranker(), real_models.decoder_in_place()]
    output = plain.run(
        *[jdk.oldest() / "bin/java", *JAVA_OPTIONS, "-cp", "target/ask.jar:target/dependency/*"],
        *["example.Ask", *models, "notes", "What is the name of the office cat?"],
        cwd=project,
        **DJL,
    )
    answer, first_source, _ = output.split("\nFrom ")
    assert "Biscuit" in answer
    assert first_source == "cat.txt"


def test_a_spring_boot_service_embeds_on_loopback(plain, dist, tmp_path):
    project = build(plain, "embedding-service", dist, tmp_path)
    files = text_models.embedder_with_reference("all-minilm")
    python = json.loads(files["ALL_MINILM_REFERENCE"].read_bytes())
    with plain.start(
        *[jdk.oldest() / "bin/java", *JAVA_OPTIONS, "-jar", "target/embedding-service.jar"],
        *["--server.port=0", f"--spring.ai.ortbind.embedding.model={files['ALL_MINILM']}"],
        cwd=project,
        **DJL,
    ) as service:
        try:
            address = f"http://127.0.0.1:{port_of(service)}"
            vectors = fetch(f"{address}/embed", json.dumps(python["texts"]).encode())
            np.testing.assert_allclose(vectors, python["vectors"], atol=1e-4)
            served = fetch(f"{address}/actuator/metrics/ortbind.requests?tag=outcome:succeeded")
            assert served["measurements"][0]["value"] == len(vectors)
            with pytest.raises(HTTPError, match="400"):
                fetch(f"{address}/embed", b"[null]")
        finally:
            service.terminate()
        assert "Graceful shutdown complete" in service.stdout.read()


def port_of(service):
    log = ""
    for line in service.stdout:
        log += line
        if found := re.search(r"started on port (\d+)", line):
            return found[1]
    raise AssertionError(log)


def fetch(url, body=None):
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request, timeout=120) as response:
        return json.load(response)
