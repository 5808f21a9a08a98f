"""Prints, as JSON, what a shared library of any platform exports and needs."""

import json
import sys

import lief


def describe(file):
    binary = lief.parse(file)
    if isinstance(binary, lief.PE.Binary):
        exports = [entry.name for entry in binary.get_export().entries]
        return {"exports": exports, "needs": [each.name.lower() for each in binary.imports]}
    exports = [symbol.name for symbol in binary.exported_symbols]
    if isinstance(binary, lief.MachO.Binary):
        return {
            "exports": [name.removeprefix("_") for name in exports],
            "needs": [each.name for each in binary.libraries],
            "signed": binary.has_code_signature,
        }
    versions = [
        version.name
        for library in binary.symbols_version_requirement
        for version in library.get_auxiliary_symbols()
    ]
    return {"exports": exports, "needs": list(binary.libraries), "versions": versions}


if __name__ == "__main__":
    print(json.dumps(describe(sys.argv[1])))
