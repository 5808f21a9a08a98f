"""Prints what a C++ header declares in the namespace `ortbind`, as libclang parses it.

Arguments: the header, then the compiler's flags. A line leaves out what may change freely: bodies,
attributes and the names of parameters. Private members and the namespace `detail` are not listed.
"""

import re
import sys
from collections.abc import Iterator

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Diagnostic, Index, TranslationUnit

CLASSES = {
    CursorKind.CLASS_DECL,
    CursorKind.STRUCT_DECL,
    CursorKind.UNION_DECL,
    CursorKind.CLASS_TEMPLATE,
    CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
}
FUNCTIONS = {
    CursorKind.FUNCTION_DECL,
    CursorKind.FUNCTION_TEMPLATE,
    CursorKind.CXX_METHOD,
    CursorKind.CONSTRUCTOR,
    CursorKind.DESTRUCTOR,
    CursorKind.CONVERSION_FUNCTION,
}
NOT_MEMBERS = {
    CursorKind.CXX_ACCESS_SPEC_DECL,
    CursorKind.STATIC_ASSERT,
    CursorKind.TEMPLATE_TYPE_PARAMETER,
    CursorKind.TEMPLATE_NON_TYPE_PARAMETER,
    CursorKind.TEMPLATE_TEMPLATE_PARAMETER,
}


def members(scope: Cursor, name: str) -> Iterator[str]:
    fields = 0
    for member in scope.get_children():
        kind = member.kind
        if kind == CursorKind.FRIEND_DECL:
            befriended = [each for each in member.get_children() if each.kind in FUNCTIONS]
            yield from (f"{name}: {declaration(each)}" for each in befriended)
        elif not _is_public_member(member, scope):
            continue
        elif kind == CursorKind.NAMESPACE:
            if member.spelling != "detail":
                yield from members(member, f"{name}::{member.spelling}")
        elif kind in CLASSES or kind == CursorKind.ENUM_DECL:
            if member.is_definition():
                yield f"{name}: {declaration(member)}"
                yield from members(member, f"{name}::{member.spelling}")
        elif kind == CursorKind.ENUM_CONSTANT_DECL:
            yield f"{name}: {member.spelling} = {member.enum_value}"
        elif kind == CursorKind.FIELD_DECL:
            # Aggregate initialisers and structured bindings depend on the order.
            yield f"{name}: field {fields}: {declaration(member)}"
            fields += 1
        else:
            yield f"{name}: {declaration(member)}"


def _is_public_member(member: Cursor, scope: Cursor) -> bool:
    return bool(
        member.kind.is_declaration()
        and member.kind not in NOT_MEMBERS
        and member.access_specifier != AccessSpecifier.PRIVATE
        # A member that is defined outside its class has been listed there.
        and member.semantic_parent.get_usr() == scope.get_usr()
    )


def declaration(cursor: Cursor) -> str:
    names = [each.location for each in cursor.get_children() if each.kind == CursorKind.PARM_DECL]
    text, depth, end = "", 0, 0
    for token in cursor.get_tokens():
        word, kind = token.spelling, token.kind.name
        depth += (word == "(") - (word == ")")
        if cursor.kind in FUNCTIONS:
            if depth == 0 and word in {"{", ":"}:
                break
        elif word == "{" and (cursor.kind in CLASSES or cursor.kind == CursorKind.ENUM_DECL):
            break
        if kind == "COMMENT" or (kind == "IDENTIFIER" and token.location in names):
            continue
        text += word if token.extent.start.offset == end else f" {word}"
        end = token.extent.end.offset
    text = re.sub(r"\[\[.*?\]\]|\binline\b|= default$|= detail::.*", "", text)
    # Where the formatter breaks a line makes no difference.
    return re.sub(r"(?<=[(<]) | (?=[,)])", "", " ".join(text.split()))


def main(header: str, *flags: str) -> None:
    unit = Index.create().parse(
        header, ["-xc++", "-std=c++20", *flags], options=TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    )
    if errors := [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Error]:
        sys.exit("\n".join(errors))
    for cursor in unit.cursor.get_children():
        if cursor.spelling == "ortbind" and cursor.kind == CursorKind.NAMESPACE:
            for line in members(cursor, "ortbind"):
                print(line)


if __name__ == "__main__":
    main(*sys.argv[1:])
