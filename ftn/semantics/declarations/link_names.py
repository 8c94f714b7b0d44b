"""What the linker calls things: gfortran's names, wherever its objects may meet ours.

Fortran names are in lower case, so the upper-case joints cannot clash with them.
"""

import re

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.expressions.operands import constant_expression
from ftn.semantics.tree import Scope, ScopeKind
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

MAIN = "MAIN__"
BLANK_COMMON = "__BLNK__"


def is_module(scope: Scope | None) -> bool:
    return scope is not None and scope.kind in (ScopeKind.MODULE, ScopeKind.SUBMODULE)


def _prefix(scope: Scope) -> str:
    name = scope.name or ("MAIN" if scope.kind is ScopeKind.PROGRAM else "BLOCK")
    return f"__{name}" if scope.parent is None else f"{_prefix(scope.parent)}_IN_{name}"


def contained(scope: Scope, name: str) -> str:
    """The name of a module's variable or procedure, or of an internal procedure."""
    return f"{_prefix(scope)}_{'MOD' if is_module(scope) else 'IN'}_{name}"


def of_type(scope: Scope, name: str, loc: Location, ctx: Context) -> str:
    base = link_name = f"{_prefix(scope)}_TYPE_{name}"
    if link_name in ctx.link_names:  # BLOCK constructs have no names to tell them apart
        link_name = f"{base}_N{len(ctx.link_names)}"
    ctx.link_names[link_name] = loc
    return link_name


def binding_label(bind: syntax.Attribute | None, name: str, ctx: Context) -> str | None:
    if bind is None:
        return None
    if bind.value is None:
        return name
    label = constant_expression(bind.value, ctx)
    if not isinstance(label, tree.Constant) or not isinstance(label.value, str):
        raise CompileError(bind.value.loc, "NAME= needs a scalar character constant")
    text = label.value.strip(" ")
    if text and not re.fullmatch(r"[A-Za-z_$][A-Za-z0-9_$]*", text):
        raise CompileError(bind.value.loc, f"'{text}' is not a C identifier")
    return text or None


def claim_common(block: tree.CommonBlock, ctx: Context) -> None:
    """Any number of scopes may declare a common block, but nothing else may have its name."""
    assert block.link_name is not None
    first = ctx.commons.setdefault(block.link_name, block)
    if first is block:
        claim(block.link_name, block.name, block.loc, ctx)
    elif block.name and block.size != first.size:
        message = f"common block /{block.name}/ has {block.size} bytes here"
        ctx.diagnostics.warning(
            "common-size", block.loc, message, [(first.loc, f"it has {first.size} here")]
        )


def claim(link_name: str, name: str, loc: Location, ctx: Context) -> None:
    """Note that this file defines a name, which it may do once."""
    earlier = ctx.link_names.setdefault(link_name, loc)
    if earlier is not loc:
        what = "a main program" if link_name == MAIN else f"'{name}'"
        ctx.diagnostics.error(loc, f"{what} is already defined", [(earlier, "it is defined here")])
