"""Splits a program's device code into a module for each kernel, as `llvm-extract` would.

A module has its own copy of the routines and constants that its kernel uses. So it can be compiled,
cached and loaded alone. Only variables in global memory, such as a lock or a routine's saved
variable, must exist once; kernels that share one share a module.

Names that are private to a module are numbered afresh in the order of their use. An edit elsewhere
in the program then leaves its text as it was, and the text can be the key of a cache.

This works on LLVM's printed form, because llvmlite can copy only whole modules, which would take
quadratic time.
"""

import re
from collections.abc import Container, Iterator, Set
from dataclasses import dataclass
from itertools import count

_NAME = r'(?:[-\w$.]+|"[^"]*")'
# A global, a type, a group of attributes or a metadata node, with the lines that define it.
_DEFINITION = re.compile(
    rf"^(?:define [^@]*(@{_NAME})(?s:.*?)\n\}}|declare [^@]*(@{_NAME}).*"
    rf"|(?:attributes )?([@%#]{_NAME}|!\d+) = .*)",
    re.MULTILINE,
)
# Strings and comments are matched so that nothing in them is taken for a name.
_TOKEN = re.compile(rf'([@%]{_NAME}|[#!]\d+|\n{_NAME}(?=:)|"[^"]*"| *;.*)')
_DECLARATION = re.compile(r"declare |\S+ = external ")
_HEADING = re.compile(r"^target .*", re.MULTILINE)
_VARIABLE = re.compile(r"\S+ = (?:\w+ )*(?:addrspace\((\d+)\) )?(?:\w+ )*global ")


@dataclass(frozen=True, slots=True)
class Extract:
    kernels: list[str]
    text: str


class _Definitions:
    def __init__(self, text: str) -> None:
        self.heading = _HEADING.findall(text)
        self.texts = {m[1] or m[2] or m[3]: m[0] for m in _DEFINITION.finditer(text)}
        # In each list, the tokens are at the odd positions.
        self.parts = {name: _TOKEN.split(text) for name, text in self.texts.items()}
        self.uses = {
            name: [token for token in dict.fromkeys(parts[1::2]) if token in self.texts]
            for name, parts in self.parts.items()
        }

    def reached_from(self, roots: list[str]) -> list[str]:
        found, seen = list(roots), set(roots)
        for name in found:
            new = [used for used in self.uses[name] if used not in seen]
            found += new
            seen.update(new)
        return found

    def is_variable(self, name: str, copied_spaces: Container[int]) -> bool:
        variable = _VARIABLE.match(self.texts[name].replace(name, "@", 1))
        return variable is not None and int(variable[1] or 0) not in copied_spaces

    def text_of(self, roots: list[str], exported: Set[str]) -> str:
        names = self.reached_from(roots)
        spellings, numbers = {}, {sigil: count() for sigil in "@#!"}
        for name in names:
            sigil, plain = name[0], _plain(name)
            if sigil in "#!":
                spellings[name] = f"{sigil}{next(numbers[sigil])}"
            elif sigil == "%" or plain in exported or _DECLARATION.match(self.texts[name]):
                spellings[name] = name
            else:
                stem = re.sub(r"[^A-Za-z_]", "", plain)
                spellings[name] = f"@{stem}.{next(numbers[sigil])}"
        names.sort(key=lambda name: name[0] != "%")  # LLVM wants types before their uses
        lines = ("".join(self._respelt(name, spellings)) for name in names)
        units = [spellings[name] for name in names if " !DICompileUnit(" in self.texts[name][:40]]
        return "\n".join([*self.heading, *lines, *_line_tables(units, next(numbers["!"])), ""])

    def _respelt(self, name: str, spellings: dict[str, str]) -> Iterator[str]:
        """Values and labels with names are renumbered too; those with numbers already count."""
        local: dict[str, str] = {}
        for position, part in enumerate(self.parts[name]):
            if position % 2 == 0 or part[0] == '"':
                yield part
            elif part in spellings:
                yield spellings[part]
            elif part[0] in "%\n":
                own = part[1:]
                yield part[0] + (own if own.isdigit() else local.setdefault(own, f"v{len(local)}"))


def _line_tables(units: list[str], number: int) -> Iterator[str]:
    """LLVM drops the source lines of a module that does not list their compile units."""
    if units:
        yield f"!llvm.dbg.cu = !{{{', '.join(units)}}}\n!llvm.module.flags = !{{!{number}}}"
        yield f'!{number} = !{{i32 2, !"Debug Info Version", i32 3}}'


def _plain(name: str) -> str:
    return name[1:].strip('"')


def extract_kernels(
    text: str, kernels: list[str], exported: Set[str], copied_spaces: Container[int]
) -> list[Extract]:
    """Each module may have its own copy of a variable in one of the `copied_spaces`."""
    definitions = _Definitions(text)
    spelt = {_plain(name): name for name in definitions.texts if name[0] == "@"}
    variables = {name for name in spelt.values() if definitions.is_variable(name, copied_spaces)}
    groups: list[tuple[list[str], set[str]]] = []
    alone = []
    for kernel in kernels:
        members, used = [kernel], variables.intersection(definitions.reached_from([spelt[kernel]]))
        if not used:
            alone.append(members)
            continue
        for group in [group for group in groups if group[1] & used]:
            groups.remove(group)
            members, used = group[0] + members, group[1] | used
        groups.append((members, used))
    return [
        Extract(members, definitions.text_of([spelt[name] for name in members], exported))
        for members in alone + [members for members, _ in groups]
    ]
