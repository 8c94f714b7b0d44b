"""Parameterized derived types in expressions: `x%n`, and the `t(4, 3)` of a constructor."""

from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.tree import DerivedType, Expr
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def inquiry(base: Expr, node: syntax.Component) -> Expr | None:
    """The value of a type parameter, if that is what is named. It is a scalar, even of an array."""
    derived = base.type.derived
    assert derived is not None
    if node.name in derived.arguments:
        return replace(derived.arguments[node.name], loc=node.loc)
    for position, parameter in enumerate(derived.length_parameters):
        if parameter.name != node.name:
            continue
        if tree.parts(base) and isinstance(known := base.type.lengths[position], tree.Constant):
            return replace(known, loc=node.loc)
        # To all that analyze the tree it is LEN: an inquiry, which reads no value.
        arguments = {"string": base, "parameter": tree.integer_constant(position)}
        return tree.IntrinsicCall(node.loc, parameter.type, (), "len", arguments)
    return None


def constructed_type(
    origin: DerivedType, name: str, parameters: list[syntax.Expr], loc: Location, ctx: Context
) -> tree.Type:
    if origin.template is None:
        raise CompileError(loc, f"the type '{name}' has no parameters")
    spec = syntax.TypeSpec(loc, "type", derived=name, parameters=parameters)
    type = ctx.dispatch.type_spec(spec, ctx)
    if any(isinstance(length, tree.Length) for length in type.lengths):
        raise CompileError(loc, "a constructor needs a value for each length parameter")
    return type
