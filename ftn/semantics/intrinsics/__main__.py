"""Prints the lists that end docs/intrinsics.md."""

import textwrap

from ftn.semantics.intrinsics.catalog import MODULES, TOPICS, forms_of
from ftn.semantics.intrinsics.rows import Row
from ftn.semantics.intrinsics.signature import Form
from ftn.semantics.intrinsics.table import cuda, ieee

_TITLES = {"pyf_cuda_types": "cudafor and openacc"}


def _reference(name: str, form: Form) -> str:
    words = [
        "..." if p.repeats else f"[{p.name}]" if p.optional else p.name for p in form.parameters
    ]
    return f"`{name}({', '.join(words)})`"


def _entries(row: Row) -> list[str]:
    if row.generic or row.name in (*cuda.REGISTERS, "warpsize"):
        return [f"`{row.name}`"]
    forms = forms_of(row)[:1] if "dim?" in row.signature else forms_of(row)
    prefix = "call " if row.category == "subroutine" else ""
    return list(dict.fromkeys(_reference(prefix + row.name, form) for form in forms))


def lists() -> str:
    sections = []
    for title, rows in (TOPICS | MODULES | {"ieee_arithmetic": ieee.ARITHMETIC}).items():
        entries = [entry for row in sorted(rows, key=lambda r: r.name) for entry in _entries(row)]
        # No entry is broken across lines.
        text = textwrap.fill(", ".join(entry.replace(" ", "\0") for entry in entries), 100)
        sections.append(f"### {_TITLES.get(title, title)}\n\n" + text.replace("\0", " "))
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    print(lists(), end="")
