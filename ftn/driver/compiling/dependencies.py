"""Rules for make, as -MD and -M write them."""

import os
import re

from ftn.driver.invocation import Goal, Input, Invocation


def _escaped(path: str) -> str:
    return re.sub(r"([ #])", r"\\\1", path).replace("$", "$$")


def _object_name(source: Input, invocation: Invocation) -> str:
    named = invocation.output if invocation.goal is Goal.OBJECT else None
    return named or f"{source.stem}.o"


def rule_file(source: Input, invocation: Invocation) -> str:
    if invocation.dependency_file:
        return invocation.dependency_file
    if invocation.only_dependencies:
        return invocation.output or "-"
    return os.path.splitext(_object_name(source, invocation))[0] + ".d"


def rule(source: Input, invocation: Invocation, written: list[str], read: list[str]) -> bytes:
    """`written` has the module files that the source defines, `read` the files that it uses."""
    targets = invocation.dependency_targets or [
        _escaped(path) for path in (*written, _object_name(source, invocation))
    ]
    used = [_escaped(path) for path in dict.fromkeys(map(os.path.normpath, read))]
    lines = [" ".join(targets) + ": " + " \\\n  ".join([_escaped(source.path), *used])]
    if invocation.phony_dependencies:
        lines += [f"{path}:" for path in used]
    return os.fsencode("\n".join(lines) + "\n")
