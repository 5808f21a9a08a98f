"""Emits the raw Raku layer: the constants, and a NativeCall declaration of each function."""

from pathlib import Path

from .model import Function, Header, HeaderError, Parameter, Type
from .output import NOTICE, Files

MODULE = "ONNXRuntime::Internal::Raw"
FILE = Path("raku/lib", *MODULE.split("::")).with_suffix(".rakumod")
WIDTH = 100

# C spells an array like a pointer to one result, so only its name tells them apart.
ARRAYS = {"shape", "options", "input_names", "output_names", "outputs", "kinds", "tags", "tokens"}


def emit(header: Header) -> Files:
    lines = [
        f"# {NOTICE}",
        f"unit module {MODULE};",
        "",
        "use NativeCall;",
        "use ONNXRuntime::Internal::Library;",
    ]
    for enum in header.enums:
        lines += ["", f"# enum {enum.name}"]
        lines += [f"my constant {each.name} is export = {each.value};" for each in enum.constants]
    for function in header.functions:
        lines += ["", *_declaration(function)]
    return {FILE: "\n".join([*lines, ""])}


def _declaration(function: Function) -> list[str]:
    parameters = [_parameter(each) for each in function.parameters]
    result = [] if function.result == Type("void") else [f"--> {_by_value(function.result)}"]
    signature = " ".join(filter(None, [", ".join(parameters), *result]))
    traits = "is native(&library) is export { * }"
    if len(first := f"sub {function.name}({signature})") <= WIDTH:
        return [first, f"    {traits}"]
    items = [*(f"{each}," for each in parameters[:-1]), *parameters[-1:], *result]
    return [f"sub {function.name}(", *(f"    {item}" for item in items), f") {traits}"]


def _parameter(parameter: Parameter) -> str:
    c_type, variable = parameter.type, "$" + parameter.name.replace("_", "-")
    if parameter.name in ARRAYS:
        return f"Pointer {variable}"
    if c_type.pointers == 2:
        return f"Pointer {variable} is rw"
    if c_type.pointers == 1 and c_type.name == "char":
        # Bytes, because NativeCall would cut a Str at a NUL and cannot pass one that is not NFC.
        return f"Blob {variable}"
    is_number = c_type.is_handle or c_type.name in {"int32_t", "int64_t"}
    if c_type.pointers == 1 and is_number and not c_type.is_const:
        return f"{_number(c_type)} {variable} is rw"
    return f"{_by_value(c_type)} {variable}"


def _by_value(c_type: Type) -> str:
    return "Pointer" if c_type.pointers else _number(c_type)


def _number(c_type: Type) -> str:
    if c_type.is_handle or c_type.name == "int64_t":
        return "int64"
    if c_type.name == "int32_t":
        return "int32"
    raise HeaderError(f"Raku cannot pass {c_type.name} by value")
