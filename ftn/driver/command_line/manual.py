"""`--help` and docs/command-line.md, both made from the table of flags."""

import sys
import textwrap

from ftn.driver.command_line.actions import Flag
from ftn.driver.command_line.flags import IGNORED, REFUSED, SECTIONS
from ftn.driver.terminal import is_terminal

_FILES = "Files are Fortran or C sources, objects and libraries; @FILE holds more options."

_INTRODUCTION = f"""\
# Command line

<!-- Generated: python -m ftn.driver.command_line.manual > docs/command-line.md -->

`pyflang [options] files...`

{_FILES} `-` is
standard input, and every word after `--` is a file. `pygfortran` is the same command, for tools that
guess a compiler's flags from its name, and `pynvfortran` [presents itself as
nvfortran](switching.md#from-nvfortran). A flag that is not on this page is an error. The exit status
is 0 on success, 1 after an error, and 70 after a fault in pyflang itself.

| Environment variable | Meaning |
|---|---|
| `PYFLANG_CC` | the C compiler, which builds the runtime and links; the default is `cc` |
| `PYFLANG_MPICC` | the C compiler of the MPI that [`-fcoarray=lib`](coarrays.md) uses; the default is `mpicc` |
| `PYFLANG_PTXAS` | NVIDIA's [assembler](gpu.md#start-up-and-linking); if it is empty, none is used |
| `PYFLANG_RUNTIME_FLAGS` | more flags for the runtime's build and for links |
| `PYFLANG_DEBUG` | print a Python traceback with an internal error |
| `XDG_CACHE_HOME` | holds the cache, `pyflang`, which only its user can read; the default is `~/.cache`, or `TMPDIR` if that cannot be written |
| `NO_COLOR` | no colour in messages |
"""  # noqa: E501


_OPENING = ["usage: pyflang [options] files...", "", _FILES]
_CLOSING = "gfortran's tuning flags are accepted and have no effect."


def print_help() -> None:
    sections = [
        (title, [(flag.spellings.replace("*", ""), flag.help) for flag in flags if flag.help])
        for title, flags in SECTIONS.items()
        if title not in (REFUSED, IGNORED)
    ]
    if is_terminal(sys.stdout):
        from ftn.driver.terminal.drawing import show_help

        show_help(_OPENING, sections, _CLOSING)
        return
    lines = list(_OPENING)
    for title, flags in sections:
        lines += ["", f"{title}:"]
        for spellings, meaning in flags:
            gap = " " * (26 - len(spellings)) if len(spellings) < 25 else "\n" + " " * 28
            lines.append(f"  {spellings}{gap}{meaning}")
    print(*lines, "", _CLOSING, sep="\n")


def _spellings(*flags: Flag) -> str:
    words = [word for flag in flags for word in flag.spellings.split(", ")]
    return ", ".join(f"`{word[:-1].replace('*', '')}{word[-1]}`" for word in words)


def _paragraph(text: str) -> list[str]:
    return ["", *textwrap.wrap(text, 100, break_on_hyphens=False)]


def reference() -> str:
    lines = _INTRODUCTION.splitlines()
    for title, flags in SECTIONS.items():
        lines += ["", f"## {title}"]
        if title == IGNORED:
            for flag in flags:
                lines += _paragraph(f"{flag.help}: {_spellings(flag)}.")
            continue
        lines += ["", f"| Flag | {'Why' if title == REFUSED else 'Meaning'} |", "|---|---|"]
        lines += [f"| {_spellings(flag)} | {flag.help} |" for flag in flags if flag.help]
        if others := [flag for flag in flags if not flag.help]:
            lines += _paragraph(f"Also, as in gfortran: {_spellings(*others)}.")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference())
