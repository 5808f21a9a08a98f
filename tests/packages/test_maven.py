"""The jars, in a new Maven project."""

import os
import shutil
import stat
import zipfile
from xml.etree import ElementTree

import pytest

from tools.dev import jdk, maven, process
from tools.dev.fetch import pins
from tools.dev.packaging import files, java, platforms

VERSION = files.version()
HOST = platforms.host()
CORE = f"dev/ortbind/native/{HOST.name}/{HOST.library}"
LIBRARIES = "target/dependency"
CLASS_PATH = ["java", "--enable-native-access=ALL-UNNAMED", "-cp", f"target/app.jar:{LIBRARIES}/*"]
MODULE_PATH = ["java", "--enable-native-access=dev.ortbind", "-p", f"target/app.jar:{LIBRARIES}"]
LAUNCHES = {
    "class path": [*CLASS_PATH, "app.Main"],
    "module path": [*MODULE_PATH, "-m", "app/app.Main"],
    "shaded": ["java", "-jar", "target/app-shaded.jar"],
    "Spring Boot": ["java", "-jar", "target/app-boot.jar"],
}


def artifact(dist, module, ending):
    return dist / "maven/dev/ortbind" / module / VERSION / f"{module}-{VERSION}{ending}"


def local_repository(folder):
    """The MAVEN_OPTS of a local repository that shares the downloads of `dev`, and nothing ours."""
    for name in ("com", "org", "io", "ai", "dev/langchain4j"):
        (maven.REPOSITORY / name).mkdir(parents=True, exist_ok=True)
    (folder / "dev").mkdir()
    for group in [*maven.REPOSITORY.iterdir(), maven.REPOSITORY / "dev/langchain4j"]:
        if group.name not in {"dev", "example"} and not group.name.startswith("."):
            (folder / group.relative_to(maven.REPOSITORY)).symlink_to(group)
    return f"{maven.JVM_OPTIONS} -Dmaven.repo.local={folder}"


def build_app(machine, name, options, *arguments):
    project = machine.project("java", name)
    files.place(machine.folder / "linear.onnx", project / "src/main/resources/linear.onnx")
    machine.run(
        *["mvn", "--batch-mode", "--strict-checksums", "package", *arguments],
        f"-Dortbind.version={VERSION}",
        f"-Dortbind.platform={HOST.name}",
        f"-Donnxruntime.version={pins.pin('maven', 'onnxruntime').split(':')[2]}",
        cwd=project,
        MAVEN_OPTS=options,
    )
    return project


@pytest.fixture(scope="session")
def app(machine, dist, tmp_path_factory):
    jars = shutil.copytree(dist / "maven", machine.folder / "jars")
    options = local_repository(tmp_path_factory.mktemp("maven"))
    # Not as_uri: Maven reads an escaped accent as two characters.
    arguments = ["-Prepository,single-jars", f"-Dortbind.repository=file://{jars}"]
    return build_app(machine, "java app", options, *arguments)


@pytest.mark.parametrize("launch", LAUNCHES)
def test_a_new_project_runs_a_model(machine, app, launch):
    machine.runs_the_model(*LAUNCHES[launch], cwd=app)


@pytest.mark.parametrize("preview", [[], ["--enable-preview"]], ids=["plain", "preview"])
@pytest.mark.parametrize("launch", LAUNCHES)
def test_the_same_jars_run_on_jdk_21(machine, app, launch, preview):
    arguments = LAUNCHES[launch][1:]
    if "-jar" in arguments:
        # It does not read the grant in a manifest.
        arguments = ["--enable-native-access=ALL-UNNAMED", *arguments]
    machine.runs_the_model(jdk.oldest() / "bin/java", *preview, *arguments, cwd=app)


def test_jdk_21_compiles_a_program_with_no_flag(machine, app):
    javac = [jdk.oldest() / "bin/javac", "-cp", f"{LIBRARIES}/*", "-d", "target/by-21"]
    assert machine.run(*javac, "src/main/java/app/Main.java", cwd=app) == ""


def test_ortbind_brings_no_other_dependency(app):
    names = sorted(jar.name.rsplit("-", 1)[0] for jar in (app / LIBRARIES).iterdir())
    assert names == ["onnxruntime", "ortbind"]


def test_jvms_that_start_together_share_one_private_copy(machine, app, dist):
    cache = machine.folder / "new cache"
    launch = LAUNCHES["class path"]
    jvms = [machine.start(*launch, cwd=app, XDG_CACHE_HOME=cache) for _ in range(3)]
    for output in [jvm.communicate()[0] for jvm in jvms]:
        machine.check_result(output)
    assert stat.S_IMODE((cache / "ortbind").stat().st_mode) == 0o700
    (core,) = cache.rglob(HOST.library)
    with zipfile.ZipFile(artifact(dist, "ortbind", ".jar")) as jar:
        packaged = jar.read(CORE)
    assert core.read_bytes() == packaged

    unpacked = {file: file.stat().st_mtime_ns for file in cache.rglob("*") if file.is_file()}
    assert all(".so" in file.name or ".dylib" in file.name for file in unpacked)
    core.write_bytes(bytes(len(packaged)))
    machine.runs_the_model(*launch, cwd=app, XDG_CACHE_HOME=cache)
    assert core.read_bytes() == packaged
    assert [file for file, time in unpacked.items() if file.stat().st_mtime_ns != time] == [core]


def test_nothing_is_unpacked_when_paths_are_given(machine, app, dist):
    with zipfile.ZipFile(artifact(dist, "ortbind", ".jar")) as jar:
        core = jar.extract(CORE, machine.folder / "own core")
    untouched = machine.folder / "untouched"
    untouched.mkdir()
    settings = {"java.io.tmpdir": untouched, "ortbind.library": core}
    settings["ortbind.onnxruntime"] = machine.onnxruntime
    properties = [f"-D{key}={value}" for key, value in settings.items()]
    machine.runs_the_model(*CLASS_PATH, *properties, "app.Main", cwd=app, XDG_CACHE_HOME=untouched)
    assert not any(untouched.iterdir())


def test_a_project_runs_a_model_after_building_from_a_git_url(awkward, git_url, tmp_path):
    options = local_repository(tmp_path)
    awkward.run(
        *["./dev", "package", "maven", "--platform=host", "--module=ortbind", "--install"],
        cwd=awkward.clone(git_url, "for maven"),
        MAVEN_OPTS=options,
        ORTBIND_JOBS=process.jobs(),
    )
    shutil.rmtree(awkward.folder / "for maven")
    app = build_app(awkward, "java app from git", options)
    awkward.runs_the_model(*LAUNCHES["class path"], cwd=app)


def test_a_jar_of_a_megabyte_with_one_core_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "large.jar", "w") as jar:
        jar.writestr(CORE, os.urandom(1_000_000))
    with pytest.raises(process.DevError, match="under 1 MB"):
        java.check_size(tmp_path / "large.jar", [HOST])


@pytest.mark.parametrize("module", maven.PUBLISHED)
def test_each_artifact_is_complete_and_small(dist, module):
    def members(ending):
        with zipfile.ZipFile(artifact(dist, module, ending)) as jar:
            return {member.filename: member.file_size for member in jar.infolist()}

    contents = members(".jar")
    assert "META-INF/LICENSE" in contents
    assert 0 < sum(size for name, size in contents.items() if name.endswith(".class")) < 1_000_000
    sources = members("-sources.jar")
    assert any(name.endswith(".java") for name in sources)
    assert CORE not in sources
    pages = members("-javadoc.jar")
    assert any(name.endswith("package-summary.html") for name in pages)
    pom = ElementTree.parse(artifact(dist, module, ".pom"))
    assert pom.findtext("{*}name")
    assert pom.findtext("{*}description")
