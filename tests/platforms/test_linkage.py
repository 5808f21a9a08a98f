"""What can be known of each core without running it."""

import json
import re
from pathlib import Path

import pytest

from tools.dev import process
from tools.dev.fetch import pip
from tools.dev.packaging.platforms import PLATFORMS
from tools.dev.paths import ROOT

SYSTEM_LIBRARIES = {
    "Linux": r"lib(c|m|dl|pthread)\.so\.\d|ld-linux-.*",
    "Windows": r"(kernel32|api-ms-win-.*)\.dll",
    # A library lists its own name too.
    "Darwin": r"/usr/lib/libSystem\.B\.dylib|@rpath/libortbind\.1\.dylib",
}
# Zig's Mach-O linker ignores export lists, so operator new and delete and its own markers stay.
MACH_O_EXTRAS = r"_Z(nw|na|dl|da).*|_mh_dylib_header|__dso_handle"


def linkage(unpack, name):
    (core,) = unpack(name).glob(f"*/{PLATFORMS[name].library}")
    script = Path(__file__).with_name("linkage.py")
    return json.loads(process.output([pip.python("lief"), script, core]))


@pytest.mark.parametrize("name", PLATFORMS)
def test_the_core_exports_the_header_and_nothing_else(unpack, name):
    header = (ROOT / "include/ortbind/ortbind.h").read_text()
    declared = set(re.findall(r"(?m)^ORTBIND_API [^(]*\b(ortbind_\w+)\(", header))
    assert declared
    exports = set(linkage(unpack, name)["exports"])
    if PLATFORMS[name].system == "Darwin":
        exports = {each for each in exports if not re.fullmatch(MACH_O_EXTRAS, each)}
    assert exports == declared


@pytest.mark.parametrize("name", PLATFORMS)
def test_the_core_needs_only_the_systems_c_library(unpack, name):
    allowed = SYSTEM_LIBRARIES[PLATFORMS[name].system]
    needs = linkage(unpack, name)["needs"]
    assert needs
    assert [each for each in needs if not re.fullmatch(allowed, each)] == []


@pytest.mark.parametrize("name", ["linux-x64", "linux-aarch64"])
def test_the_core_needs_no_glibc_past_2_28(unpack, name):
    versions = linkage(unpack, name)["versions"]
    assert max(int(version.split(".")[1]) for version in versions) <= 28


def test_the_macos_core_has_the_signature_that_arm64_demands(unpack):
    assert linkage(unpack, "osx-aarch64")["signed"]
