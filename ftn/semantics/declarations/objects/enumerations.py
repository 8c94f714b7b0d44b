"""ENUM: named constants that count on from one another."""

from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.declarations.part import Part
from ftn.semantics.expressions.operands import constant_integer
from ftn.semantics.tree import Variable
from ftn.support.diagnostics import CompileError


def gather_enum(stmt: syntax.Enum, part: Part) -> None:
    def build_all() -> None:
        for entity in stmt.enumerators:
            part.scope.pending.pop(entity.name, None)
        value = -1
        for entity in stmt.enumerators:
            value += 1
            with part.ctx.inside(part.scope), part.ctx.diagnostics.recovering():
                if entity.init is not None:
                    value = constant_integer(entity.init, part.ctx, "an enumerator")
                if not -(2**31) <= value < 2**31:
                    raise CompileError(entity.loc, f"{value} does not fit an enumerator")
            init = tree.integer_constant(value, entity.loc, tree.INTEGER4)
            constant = Variable(entity.name, entity.loc, init.type, parameter=True, init=init)
            part.attempt(partial(part.add, constant))

    for entity in stmt.enumerators:
        part.scope.pending[entity.name] = build_all
