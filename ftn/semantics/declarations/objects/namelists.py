"""Namelist groups."""

from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.part import Part
from ftn.semantics.tree import Variable
from ftn.support.diagnostics import CompileError


def gather_namelist(stmt: syntax.Namelist, part: Part) -> None:
    for name, members in stmt.groups:
        group = part.scope.names.get(name.name)
        if not isinstance(group, tree.Namelist):
            group = tree.Namelist(name.name, name.loc)
            used = part.ctx.use_resolver.used(part.scope, name.name)
            if isinstance(used, tree.Namelist):  # an extension: this scope's has more members
                group.members += used.members
                part.ctx.declare(group)
            else:
                part.add(group)
        part.when_built += [partial(_add_to_namelist, group, m, part.ctx) for m in members]


def _add_to_namelist(group: tree.Namelist, name: syntax.Name, ctx: Context) -> None:
    member = ctx.resolve(name.name, name.loc)
    if not isinstance(member, Variable) or member.parameter or member.type.interface:
        raise CompileError(name.loc, f"'{name.name}' must be a variable to be in a namelist")
    if tree.has_form(member, tree.ArrayForm.ASSUMED_SIZE):
        raise CompileError(
            name.loc, f"the assumed-size array '{name.name}' cannot be in a namelist"
        )
    is_own = member.scope is ctx.scope and ctx.scope.kind is tree.ScopeKind.MODULE
    if (
        is_own
        and names.is_public(ctx.scope, group.name)
        and not names.is_public(ctx.scope, name.name)
    ):
        ctx.diagnostics.nonstandard(name.loc, "a private member of a public group", since=2023)
    group.members.append((name.name, member))
