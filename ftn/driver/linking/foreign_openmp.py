"""Finds out whether a link takes in OpenMP code that another compiler built.

Such code waits for tasks, but not for the GPU's streams. So a target task waits for its own work,
except in a program that carries `NOTE`. Shared libraries are examined as the program runs, by
`runtime/device/foreign_openmp.c`.
"""

import re
from collections import defaultdict

NOTE = """\
.section .note.pyflang,"a",%note
.balign 4
.long 2f - 1f, 0, 1
1: .asciz "pyflang: no foreign OpenMP"
2: .balign 4
.section .note.GNU-stack,"",%progbits
"""

_EXEMPT = re.compile(r"\.so[.\d]*$|\blib(gomp|omp|pyflang-\w+)\.a\b")
# Our own objects reach these only through the runtime. `ld -r` may have mixed others into them.
_TASKING = ("GOMP_task", "__kmpc_omp_task", "__kmpc_taskgroup", "__kmpc_end_taskgroup")


def is_absent(cross_references: str) -> bool:
    """Reads the table of `ld --cref`: each symbol, and then its files, one on a line."""
    symbols_of: dict[str, list[str]] = defaultdict(list)
    symbol = ""
    for name, file in re.findall(r"^(\S*) +(.+)$", cross_references, re.MULTILINE):
        symbol = name or symbol
        symbols_of[file].append(symbol)
    has_table = False
    for file, symbols in symbols_of.items():
        is_ours = any(name.startswith("pyf_") for name in symbols)
        has_table |= is_ours
        telling = _TASKING if is_ours else ("GOMP_", "__kmpc_")
        if not _EXEMPT.search(file) and any(name.startswith(telling) for name in symbols):
            return False
    return has_table
