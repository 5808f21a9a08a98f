"""Makes programs of blocks. Each function takes all blocks of its language, to compile once."""

import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from tools.dev import cmake, freshness, jdk, languages, maven, process
from tools.dev.doc_code.blocks import Block
from tools.dev.fetch import pins
from tools.dev.paths import BUILD, ROOT
from tools.dev.process import Command, Environment

FOLDER = BUILD / "docs"
JAVA_IMPORTS = (
    "dev.ortbind java.io java.lang.foreign java.nio java.nio.file java.time java.util"
    " java.util.concurrent"
)
CPP_INCLUDES = "cassert chrono cstdint iostream span string thread vector ortbind/ortbind.hpp"
C_INCLUDES = "stdio.h stdlib.h ortbind/ortbind.h"


def java(blocks: Sequence[Block], _: Environment) -> list[Command]:
    """Statements go into a main method; a block with its own is compiled as it is."""
    shutil.rmtree(FOLDER / "java", ignore_errors=True)
    commands: dict[str, Command] = {}
    # Apart, since the modules' libraries do not all agree on their versions.
    for module in dict.fromkeys(block.module for block in blocks):
        selected = [block for block in blocks if block.module == module]
        built = _java_programs(selected, {module} if module else set())
        commands |= {block.identifier: each for block, each in zip(selected, built, strict=True)}
    return [commands[block.identifier] for block in blocks]


def _java_programs(blocks: Sequence[Block], modules: set[str]) -> list[Command]:
    folder = FOLDER / "java"
    classpath = os.pathsep.join(map(str, [folder, *_java_classpath(modules)]))
    sources, commands = [], list[Command]()
    for block in blocks:
        imports, code = _hoist(r"import .*;", block.code)
        own = re.search(r"class (\w+)", code) if "static void main(" in code else None
        name = own[1] if own else "Main"
        if not own:
            imports += [f"import {package}.*;" for package in JAVA_IMPORTS.split()]
            start = "class Main { public static void main(String[] args) throws Throwable {"
            code = f"{start}\n{code}}}}}"
        text = "\n".join([f"package {block.identifier};", *imports, code])
        sources.append(_write(folder / block.identifier / f"{name}.java", text))
        commands.append([*jdk.java(), "-ea", "-cp", classpath, f"{block.identifier}.{name}"])
    javac: Command = [jdk.home() / "bin/javac", f"--release={jdk.MINIMUM}", "-proc:none"]
    process.run([*javac, "-cp", classpath, *sources], quiet=True)
    return commands


def cpp(blocks: Sequence[Block], _: Environment) -> list[Command]:
    """All go into one program, since the header takes seconds to compile."""
    includes = [f"#include <{name}>" for name in CPP_INCLUDES.split()]
    bodies, calls = [], []
    for block in blocks:
        own, code = _hoist(r"#include .*", block.code)
        includes += own
        if "int main(" in code:
            # Only the real main may end without a return.
            code = code.rstrip().removesuffix("}") + "return 0; }"
            takes_arguments = not re.search(r"int main\((void)?\)", code)
        else:
            code, takes_arguments = f"int main() {{\n{code}return 0; }}", False
        name = block.identifier
        bodies.append(f'namespace {name} {{\n#line 1 "{name}"\n{code}\n}}')
        call = f"{name}::main({'1, argv' if takes_arguments else ''})"
        calls.append(f'if (argv[1] == std::string("{name}")) return {call};')
    text = "\n".join([*includes, *bodies, "int main(int, char** argv) {", *calls, "return 2; }"])
    program = _compile([os.environ.get("CXX", "c++"), "-std=c++20"], "blocks.cpp", text)
    return [[program, block.identifier] for block in blocks]


def c(blocks: Sequence[Block], _: Environment) -> list[Command]:
    commands = list[Command]()
    for block in blocks:
        includes, code = _hoist(r"#include .*", block.code)
        includes += [f"#include <{name}>" for name in C_INCLUDES.split()]
        if "int main(" not in code:
            code = f"int main(void) {{\n{code}}}"
        compiler = [os.environ.get("CC", "cc"), "-std=c11"]
        commands.append([_compile(compiler, f"{block.identifier}.c", "\n".join([*includes, code]))])
    return commands


def raku(blocks: Sequence[Block], env: Environment) -> list[Command]:
    languages.extend(env, ["raku"])
    commands = list[Command]()
    for block in blocks:
        use = "" if "use ONNXRuntime;" in block.code else "use ONNXRuntime;\n"
        script = _write(FOLDER / f"{block.identifier}.raku", use + block.code)
        commands.append(["raku", script] if block.runs else ["raku", "-c", script])
    return commands


BUILDERS: dict[str, Callable[[Sequence[Block], Environment], list[Command]]] = {
    "java": java,
    "cpp": cpp,
    "c": c,
    "raku": raku,
}


def _java_classpath(modules: set[str]) -> list[Path]:
    entries = [*maven.classpath("ortbind", *sorted(modules)), maven.artifact("onnxruntime")]
    for module in sorted(modules):
        listing = maven.JAVA / module / "target/compile.classpath"
        goal = f"{pins.pin('maven', 'dependency-plugin')}:build-classpath"
        flags = ["-DincludeScope=compile", "-Dmdep.outputFile=target/compile.classpath"]
        with freshness.locked(BUILD / "maven"):
            maven.run(f"--projects={module}", "--also-make", "compile", goal, *flags)
        entries += map(Path, listing.read_text().split(os.pathsep))
    return entries


def _compile(compiler: Command, name: str, text: str) -> Path:
    source = _write(FOLDER / name, text)
    program = source.with_suffix("")
    library = cmake.library()
    flags = [f"-I{ROOT}/include", "-pthread", f"-Wl,-rpath,{library.parent}"]

    def work() -> None:
        process.run([*compiler, source, library, *flags, "-o", program], quiet=True)

    inputs: Command = [text, *freshness.files_under(ROOT / "include")]
    freshness.refresh(source.with_suffix(".stamp"), inputs, work)
    return program


def _hoist(pattern: str, code: str) -> tuple[list[str], str]:
    """Takes the lines that must stand at the top of a file out of some code."""
    line = re.compile(f"^ *({pattern})", re.MULTILINE)
    return line.findall(code), line.sub("", code)


def _write(file: Path, text: str) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return file
