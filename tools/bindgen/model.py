"""The contents of ortbind.h, parsed into plain records that know no target language."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pycparser import c_ast, c_parser

PREFIX = "ortbind_"

_SCALARS = frozenset({"void", "char", "float", "int32_t", "int64_t"})
# Stands in for <stdint.h>. The parser only needs to know that these names are types.
_PRELUDE = "typedef int int32_t; typedef long long int64_t;"


class HeaderError(Exception):
    """The header uses C that the bindings have no mapping for."""


@dataclass(frozen=True)
class Type:
    """A C type: `name` behind `pointers` stars, or a pointer to a function."""

    name: str  # one of _SCALARS, a handle, an opaque struct, or "callback"
    pointers: int = 0
    is_const: bool = False  # of the innermost type
    is_handle: bool = False  # `name` is a typedef of int64_t
    is_opaque: bool = False  # `name` is a struct that is only ever pointed to


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: tuple[Parameter, ...]

    @property
    def noun(self) -> str:
        """The "binding" of ortbind_binding_bind_input."""
        return self.name.split("_")[1]

    @property
    def verb(self) -> str:
        """The "bind_input" of ortbind_binding_bind_input."""
        return self.name.split("_", 2)[2]


@dataclass(frozen=True)
class Constant:
    name: str
    value: int


@dataclass(frozen=True)
class Enum:
    name: str
    constants: tuple[Constant, ...]


@dataclass(frozen=True)
class Header:
    """Everything is in the header's order."""

    handles: tuple[str, ...]
    opaque_structs: tuple[str, ...]
    enums: tuple[Enum, ...]
    functions: tuple[Function, ...]

    def functions_by_noun(self) -> dict[str, list[Function]]:
        groups: dict[str, list[Function]] = {}
        for function in self.functions:
            groups.setdefault(function.noun, []).append(function)
        return groups


def load(path: Path) -> Header:
    return parse(path.read_text(encoding="utf-8"))


def parse(source: str) -> Header:
    """Raises HeaderError for any declaration that it cannot represent, rather than skipping it."""
    try:
        unit = c_parser.CParser().parse(_PRELUDE + _preprocess(source), "ortbind.h")
    except c_parser.ParseError as error:
        raise HeaderError(str(error)) from error
    reader = _Reader()
    for node in unit.ext:
        reader.read(node)
    return Header(
        tuple(reader.handles), tuple(reader.opaque), tuple(reader.enums), tuple(reader.functions)
    )


def _preprocess(source: str) -> str:
    """Drops comments, directives and the C++ guards, and keeps the line numbers."""

    def blank(match: re.Match[str]) -> str:
        return "\n" * match.group().count("\n")

    source = re.sub(r"/\*.*?\*/|//[^\n]*", blank, source, flags=re.DOTALL)
    source = re.sub(r"#ifdef __cplusplus.*?#endif", blank, source, flags=re.DOTALL)
    source = re.sub(r"^[ \t]*#.*$", "", source, flags=re.MULTILINE)
    return re.sub(r"\bORTBIND_API\b", "", source)


class _Reader:
    def __init__(self) -> None:
        self.handles: list[str] = []
        self.opaque: list[str] = []
        self.enums: list[Enum] = []
        self.functions: list[Function] = []

    def read(self, node: Any) -> None:
        if isinstance(node, c_ast.Typedef):
            self._read_typedef(node)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.Enum):
            self._read_enum(node.type)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            self._read_function(node)
        else:
            raise HeaderError(f"{node.coord}: expected a typedef, an enum or a function")

    def _read_typedef(self, node: Any) -> None:
        if node.name in _SCALARS:
            return
        target = node.type.type
        if isinstance(target, c_ast.Struct) and target.decls is None:
            self.opaque.append(node.name)
        elif isinstance(target, c_ast.IdentifierType) and target.names == ["int64_t"]:
            self.handles.append(node.name)
        else:
            raise HeaderError(f"{node.coord}: {node.name} is no handle and no opaque struct")

    def _read_enum(self, node: Any) -> None:
        constants = []
        for item in node.values.enumerators:
            if not isinstance(item.value, c_ast.Constant):
                raise HeaderError(f"{item.coord}: {item.name} needs a literal value")
            constants.append(Constant(item.name, int(item.value.value, 0)))
        self.enums.append(Enum(node.name, tuple(constants)))

    def _read_function(self, node: Any) -> None:
        if not re.fullmatch(PREFIX + r"[a-z]+_\w+", node.name):
            raise HeaderError(f"{node.coord}: {node.name} is not named {PREFIX}<noun>_<verb>")
        parameters = []
        for item in node.type.args.params if node.type.args else []:
            if isinstance(item, c_ast.Decl):
                parameters.append(Parameter(item.name, self._type(item.type)))
            elif isinstance(item, c_ast.EllipsisParam) or self._type(item.type) != Type("void"):
                raise HeaderError(f"{node.coord}: {node.name} has a parameter with no name")
        self.functions.append(Function(node.name, self._type(node.type.type), tuple(parameters)))

    def _type(self, node: Any) -> Type:
        if isinstance(node, c_ast.PtrDecl):
            if isinstance(node.type, c_ast.FuncDecl):
                return Type("callback", pointers=1)
            target = self._type(node.type)
            return replace(target, pointers=target.pointers + 1)
        if isinstance(node, c_ast.TypeDecl) and isinstance(node.type, c_ast.IdentifierType):
            name = " ".join(node.type.names)
            if name in _SCALARS or name in self.handles or name in self.opaque:
                return Type(
                    name,
                    is_const="const" in node.quals,
                    is_handle=name in self.handles,
                    is_opaque=name in self.opaque,
                )
        raise HeaderError(f"{node.coord}: this type has no mapping in the bindings")
