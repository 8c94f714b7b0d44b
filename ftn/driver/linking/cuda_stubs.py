"""The C between the modules of NVIDIA's libraries and the libraries, which is part of the runtime.

A stub finds its function on first use, so a program links and starts where the library is missing.
"""

from collections.abc import Iterator

from ftn.semantics.modules.tables import BLAS_OPTIONS, TYPES, Function, Table, all_tables
from ftn.support.cuda_libraries import LIBRARIES

# Beside the work of a call a stub costs nothing, and there are hundreds to compile.
_HEADING = '#pragma GCC optimize("O0")\n#include "cuda_libraries.h"\n'
_IN_PLACE = {"c": "b", "ldc": "ldb"}


def c_type(type: str, form: str, table: Table) -> str:
    if type in TYPES:
        base = TYPES[type][1]
    else:
        base = "int32_t" if type in table.enumerations else "void *"
    return base if form in ("", "!") else f"{base} *"


def _parameters(function: Function, table: Table) -> list[str]:
    return [f"{c_type(each.type, each.form, table)} {each.name}" for each in function.parameters]


def _prototype(function: Function, table: Table) -> str:
    parameters = ", ".join(_parameters(function, table)) or "void"
    return f"{c_type(function.result, '', table)} pyf_{function.symbol}({parameters})"


def _stub(function: Function, table: Table) -> Iterator[str]:
    parameters, names = _parameters(function, table), [each.name for each in function.parameters]
    result = c_type(function.result, "", table)
    find = "GPU_FUNCTION" if function.needs_gpu else "ANY_FUNCTION"
    address = f"{find}({table.words['library'][0]}, {function.symbol})"
    call = f"(({result} (*)({', '.join(parameters) or 'void'})){address})({', '.join(names)})"
    if function.result == "text":
        listed = ", ".join(["char *text", "int64_t length", *parameters])
        yield f"void pyf_{function.symbol.lower()}_({listed}) {{"
        yield f"  pyf_cuda_give_text(text, length, {call});"
    elif scalars := [each.name for each in function.parameters if "@" in each.form]:
        get, set = (f"pyf_{each}" for each in table.words["pointer_mode"])
        yield f"{_prototype(function, table)} {{"
        yield f"  WITH_POINTER_MODE({get}, {set}, {names[0]}, {scalars[0]}, {call});"
    else:
        yield f"{_prototype(function, table)} {{\n  return {call};"
    yield "}"


def _legacy_stub(function: Function, v2: Function, table: Table) -> Iterator[str]:
    own = {each.name for each in function.parameters}
    given = {"h": f'pyf_cublas_handle("{function.name}")', "result": "&result"} | _IN_PLACE
    arguments = []
    for name, type, _, _ in v2.parameters:
        if type in BLAS_OPTIONS:
            arguments.append(f'pyf_cublas_option(*{name}, "{BLAS_OPTIONS[type]}")')
        else:
            arguments.append(name if name in own else given[name])
    has_result = function.result != "void"
    yield f"{_prototype(v2, table)};\n{_prototype(function, table)} {{"
    if has_result:
        yield f"  {c_type(function.result, '', table)} result;"
    yield f'  pyf_cublas_require(pyf_{v2.symbol}({", ".join(arguments)}), "{function.name}");'
    yield "  return result;\n}" if has_result else "}"


def _libraries() -> Iterator[str]:
    for name, (title, files, wheel, _) in LIBRARIES.items():
        listed = ", ".join(f'"{file}"' for file in files)
        yield f"pyf_cuda_library pyf_library_{name} ="
        yield f'  {{"{name}", "{title}", "{wheel}", {{{listed}}}}};'


def sources() -> Iterator[tuple[str, str]]:
    """The name and the text of each file."""
    yield "cuda_library_names.c", _HEADING + "\n".join(_libraries())
    for table in all_tables():
        lines: list[str] = []
        for each in {each.symbol: each for each in table.functions if not each.is_own}.values():
            lines += _legacy_stub(each, each.wraps, table) if each.wraps else _stub(each, table)
        if lines:
            yield f"{table.name}_stubs.c", _HEADING + "\n".join(lines)
