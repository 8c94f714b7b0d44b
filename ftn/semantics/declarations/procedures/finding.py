"""The procedure that a declaration names. Its own declarations may be still to analyze."""

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.type_specs import advice_for_unknown
from ftn.semantics.intrinsics import catalog, wrappers
from ftn.semantics.tree import Procedure, Variable
from ftn.support.diagnostics import CompileError


def find_procedure(name: syntax.Name, ctx: Context) -> Procedure | Variable:
    """A specific procedure, even if a generic has the name too, or a dummy or a pointer."""
    symbol = ctx.peek(name.name, name.loc)
    symbol = symbol and tree.namesake(symbol, name.name, symbol.name)
    if isinstance(symbol, Procedure) or (isinstance(symbol, Variable) and symbol.type.interface):
        return symbol
    if symbol is None or isinstance(symbol, tree.IntrinsicName):
        if symbol is not None or catalog.is_intrinsic(name.name):
            return wrappers.as_procedure(symbol.name if symbol else name.name, name.loc, ctx)
        hint = advice_for_unknown(name.name, ctx)
        raise CompileError(name.loc, f"there is no procedure or interface '{name.name}'{hint}")
    ctx.complete(symbol)
    raise CompileError(name.loc, f"'{name.name}' is not a specific procedure or an interface")
