"""Trampolines: procedures that describe their arguments as cells, and call a handler with them.

A handler is a record whose first word is a function, which takes the record and the cells.
"""

from dataclasses import replace

from ftn.ir.core import Address, Value
from ftn.ir.dialects import fir
from ftn.ir.types import PTR
from ftn.lower import checks
from ftn.lower.context import Context
from ftn.lower.entities import Mutable
from ftn.lower.objects import descriptors
from ftn.lower.procedures import definitions, hosts
from ftn.semantics import tree
from ftn.semantics.tree import POINTER_SIZE, Procedure, Variable, exports


def define(trampoline: exports.Trampoline, name: str, outer: Context) -> None:
    interface = trampoline.interface
    variables = [*filter(None, [interface.result]), *interface.dummies]
    declared = interface.inner.variables if interface.inner else []
    ordered = [each for each in declared if each in variables]
    ordered += [each for each in variables if each not in ordered]
    scope = tree.Scope(tree.ScopeKind.PROCEDURE, name, variables=ordered)
    procedure = replace(interface, inner=scope, internals=[], entries=[], marks={}, body=None)
    if trampoline.is_external:
        outer.b.symbol(fir.Global, name, size=POINTER_SIZE, linkage="internal")
    else:
        procedure = replace(procedure, link_name=name, host=Procedure(name, interface.loc))

    def body(ctx: Context) -> None:
        b = ctx.b
        if trampoline.is_external:
            handler = b.load(PTR, Address(name))
            message = f"'{interface.name}' is not defined; link it, or assign it a Python function"
            checks.fail_if(ctx, b.is_null(handler), message)
        else:
            handler = hosts.chain(ctx)
        cells = b.alloca(POINTER_SIZE * max(len(variables), 1))
        for position, variable in enumerate(variables):
            b.store(_cell(ctx, variable), b.offset(cells, POINTER_SIZE * position))
        b.call(b.load(PTR, handler), None, handler, cells)

    definitions.define_generated(procedure, outer.module, body)


def _cell(ctx: Context, variable: Variable) -> Value:
    """The cell that passes a variable. If it is absent, that is null or describes a null
    address."""
    storage = ctx.storage(variable)
    if isinstance(storage, Mutable):
        return storage.address
    if tree.is_dummy_procedure(variable):
        return ctx.b.slot(storage.address)
    return descriptors.embox(ctx, storage, polymorphic=True)
