"""Emits the raw Java layer: a class of downcalls for each noun, and the constants.

The text is laid out as google-java-format would, so generating needs no JDK.
"""

from dataclasses import dataclass
from pathlib import Path

from .model import Function, Header, HeaderError, Type
from .output import NOTICE, Files

PACKAGE = "dev.ortbind.internal"
FOLDER = Path("java/ortbind/src/main/java") / PACKAGE.replace(".", "/")
WIDTH = 100


@dataclass(frozen=True)
class Variant:
    """One Java method for a C function."""

    suffix: str = ""
    # A critical call may be given heap memory, but stalls the garbage collector while it lasts.
    # It must never wait for a device, a run or a copy.
    critical: bool = False
    # Extra trailing segments, which C ignores. FFM keeps their arenas open during the call.
    holds: int = 0
    # The same for an array of segments, which costs more.
    holds_array: bool = False


_PLAIN = [Variant()]
_HOLDS_ONE = [Variant(holds=1)]
_HOLDS_TWO = [Variant(holds=2)]
_HOLDS_ALL = Variant("HoldingAll", holds_array=True)

# Every function that reads or writes the elements of a tensor, which may be a wrapped segment,
# needs holds here.
VARIANTS: dict[str, list[Variant]] = {
    "ortbind_strings_get_data": [Variant(critical=True)],
    "ortbind_strings_get_length": [Variant(critical=True)],
    "ortbind_sequence_create": [Variant(), _HOLDS_ALL],
    "ortbind_map_create": _HOLDS_TWO,
    "ortbind_optional_create": _HOLDS_ONE,
    "ortbind_tensor_create": [Variant(), Variant("Critical", critical=True)],
    "ortbind_tensor_write": _HOLDS_ONE,
    "ortbind_tensor_read": _HOLDS_ONE,
    "ortbind_tensor_try_write": [Variant(critical=True, holds=1)],
    "ortbind_tensor_try_read": [Variant(critical=True, holds=1)],
    "ortbind_tensor_copy": _HOLDS_TWO,
    "ortbind_tensor_clone": _HOLDS_ONE,
    "ortbind_tensor_slice": _HOLDS_ONE,
    "ortbind_transfer_start": _HOLDS_TWO,
    "ortbind_session_run": [Variant(), _HOLDS_ALL],
    "ortbind_generator_submit": [Variant(), _HOLDS_ALL],
    "ortbind_binding_bind_input": _HOLDS_ONE,
    "ortbind_binding_bind_state": _HOLDS_ONE,
    "ortbind_binding_run": [Variant(), Variant("Holding", holds=4), _HOLDS_ALL],
    "ortbind_pool_create": [Variant(), _HOLDS_ALL],
    "ortbind_batcher_warm_up": [Variant(), _HOLDS_ALL],
    "ortbind_batcher_submit": [Variant(), _HOLDS_ALL],
    "ortbind_batcher_run": [Variant(), _HOLDS_ALL],
    "ortbind_stream_submit": [Variant(), _HOLDS_ALL],
    "ortbind_stream_run": [Variant(), _HOLDS_ALL],
}

# Object.wait is final, so no method can have its name.
_RENAMED_VERBS = {"wait": "await"}
_JAVA_TYPES = {"V": "void", "I": "int", "J": "long", "P": "MemorySegment", "A": "MemorySegment[]"}


def emit(header: Header) -> Files:
    unknown = VARIANTS.keys() - {function.name for function in header.functions}
    if unknown:
        raise HeaderError(f"the Java emitter names missing functions: {', '.join(sorted(unknown))}")
    files = {FOLDER / "Abi.java": _constants(header)}
    for noun, functions in header.functions_by_noun().items():
        name = "Raw" + noun.capitalize()
        files[FOLDER / f"{name}.java"] = _downcalls(name, noun, functions)
    return files


def _constants(header: Header) -> str:
    lines = ["/** The constants of the C ABI. */", "public final class Abi {"]
    for enum in header.enums:
        lines.append(f"  // enum {enum.name}")
        for constant in enum.constants:
            name = constant.name.removeprefix("ORTBIND_")
            lines.append(f"  public static final int {name} = {constant.value};")
        lines.append("")
    return _file([*lines, "  private Abi() {}", "}"])


def _downcalls(name: str, noun: str, functions: list[Function]) -> str:
    methods = []
    for function in functions:
        for variant in VARIANTS.get(function.name, _PLAIN):
            methods += ["", *_method(function, variant)]
    imports = ["import java.lang.invoke.MethodHandle;"]
    if any("MemorySegment" in line for line in methods):
        imports.insert(0, "import java.lang.foreign.MemorySegment;")
    return _file(
        [
            *imports,
            "",
            f"/** The functions {{@code ortbind_{noun}_*}}, each linked at its first call. */",
            '@SuppressWarnings("NullAway") // A handle is null only before its first call.',
            f"public final class {name} {{",
            f"  private {name}() {{}}",
            *methods,
            "}",
        ]
    )


def _method(function: Function, variant: Variant) -> list[str]:
    result = _letter(function.result, is_result=True)
    parameters = [(_letter(item.type), _camel(item.name)) for item in function.parameters]
    parameters += [("P", f"hold{index}") for index in range(variant.holds)]
    parameters += [("A", "holds")] * variant.holds_array
    name = _camel(_RENAMED_VERBS.get(function.verb, function.verb)) + variant.suffix
    signature = f"({''.join(letter for letter, _ in parameters)}){result}"
    link = "linkCritical" if variant.critical else "link"
    # A class whose initializer throws, as linking does on a full heap, stays broken for good. So
    # the method links, which can be tried again, and the class only makes the handle a constant.
    linked = name + "Handle"
    return [
        f"  private static volatile MethodHandle {linked};",
        "",
        *_declaration(f"public static {_JAVA_TYPES[result]} {name}", parameters),
        "    final class Link {",
        f"      static final MethodHandle HANDLE = {linked};",
        "    }",
        f"    if ({linked} == null) {{",
        *_assignment(linked, f'Downcalls.{link}("{function.name}", "{signature}");'),
        "    }",
        "    try {",
        *_invocation(result, [name for _, name in parameters]),
        "    } catch (Throwable thrown) {",
        "      throw Downcalls.unchecked(thrown);",
        "    }",
        "  }",
    ]


def _letter(c_type: Type, is_result: bool = False) -> str:
    """The letter that Downcalls.link takes for a type."""
    if c_type.pointers:
        # A returned segment would be allocated on the heap, so such pointers stay numbers.
        return "J" if is_result or (c_type.is_opaque and c_type.pointers == 1) else "P"
    if c_type.is_handle:
        return "J"
    letters = {"void": "V", "int32_t": "I", "int64_t": "J"}
    if c_type.name not in letters:
        raise HeaderError(f"Java cannot pass {c_type.name} by value")
    return letters[c_type.name]


def _declaration(start: str, parameters: list[tuple[str, str]]) -> list[str]:
    items = [f"{_JAVA_TYPES[letter]} {name}" for letter, name in parameters]
    joined = ", ".join(items)
    one_per_line = ",\n      ".join(items)
    return _first_that_fits(
        [f"  {start}({joined}) {{"],
        [f"  {start}(", f"      {joined}) {{"],
        [f"  {start}(", *f"      {one_per_line}) {{".splitlines()],
    )


def _assignment(name: str, value: str) -> list[str]:
    start = f"      {name} ="
    return _first_that_fits([f"{start} {value}"], [start, f"          {value}"])


def _invocation(result: str, names: list[str]) -> list[str]:
    call = "Link.HANDLE.invokeExact("
    arguments = ", ".join(names) + ");"
    if result == "V":
        return [f"      {call}{arguments}"]
    start = f"      return ({_JAVA_TYPES[result]})"
    one_per_line = ",\n".join(f"              {name}" for name in names) + ");"
    return _first_that_fits(
        [f"{start} {call}{arguments}"],
        [start, f"          {call}{arguments}"],
        [start, f"          {call}", f"              {arguments}"],
        [start, f"          {call}", *one_per_line.splitlines()],
    )


def _first_that_fits(*layouts: list[str]) -> list[str]:
    fitting = (lines for lines in layouts if all(len(line) <= WIDTH for line in lines))
    return next(fitting, layouts[-1])


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _file(body: list[str]) -> str:
    return "\n".join([f"// {NOTICE}", f"package {PACKAGE};", "", *body, ""])
