"""Small pieces of typed tree, for the rows that spell themselves in terms of others."""

from collections.abc import Iterable

from ftn.semantics import tree
from ftn.semantics.compatibility import conform
from ftn.semantics.context import Context
from ftn.semantics.fold.operations import fold_operation
from ftn.semantics.names import declared_in
from ftn.semantics.tree import Category
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

_MODULES_OF_TYPES = {"c": "iso_c_binding", "ieee": "ieee_arithmetic"}
_MODULES_OF_TYPES |= dict.fromkeys(("c_devptr", "dim3"), "pyf_cuda_types")
_MODULES_OF_TYPES |= dict.fromkeys(("thread", "grid", "coalesced"), "cooperative_groups")
_MODULES_OF_TYPES |= dict.fromkeys(("team", "lock"), "iso_fortran_env")


def named_type(name: str, ctx: Context, loc: Location) -> tree.Type:
    """`real` and its like, `double`, `doublecomplex`, `integer8`, or an intrinsic module's type."""
    if "_" in name or name == "dim3":
        home = _MODULES_OF_TYPES.get(name) or _MODULES_OF_TYPES[name.split("_")[0]]
        module = ctx.library.find(home, loc, True)
        derived = declared_in(module.scope, name)
        assert isinstance(derived, tree.DerivedType)
        return tree.Type(Category.DERIVED, derived=derived)
    if name == "doublecomplex":
        return tree.Type(Category.COMPLEX, ctx.default_double.kind)
    if name == "string":
        return tree.with_length(ctx.default_character, None)
    if name[-1].isdigit():
        return tree.Type(Category[name[:-1].upper()], int(name[-1]))
    type: tree.Type = getattr(ctx, f"default_{name}")
    return type


def converted(expr: tree.Expr, type: tree.Type) -> tree.Expr:
    if (expr.type.category, expr.type.kind) == (type.category, type.kind):
        return expr
    return fold_operation(tree.Unary(expr.loc, type, expr.shape, "convert", expr))


def binary(operator: str, left: tree.Expr, right: tree.Expr, type: tree.Type) -> tree.Expr:
    return fold_operation(
        tree.Binary(left.loc, type, left.shape or right.shape, operator, left, right)
    )


def intrinsic(name: str, ctx: Context, *arguments: tree.Expr) -> tree.Expr:
    return ctx.dispatch.intrinsic(name, arguments, arguments[0].loc, ctx)


def only_component(structure: tree.Expr) -> tree.Expr:
    """The number that a value of an intrinsic module's type consists of."""
    assert structure.type.derived is not None
    component = structure.type.derived.components[0]
    part = fold_operation(
        tree.ComponentRef(structure.loc, component.type, structure.shape, structure, component)
    )
    return only_component(part) if component.type.derived else part


def common_shape(name: str, operands: Iterable[tree.Expr]) -> tree.Shape:
    """All that is known of the shape that the arrays among the operands must share."""
    shape: tree.Shape = ()
    for operand in operands:
        try:
            shape = conform(shape, operand.shape, operand.loc)
        except CompileError:
            message = f"the arguments of '{name}' have different shapes"
            raise CompileError(operand.loc, message) from None
    return shape


def as_enumeration(type: tree.Type, number: tree.Expr) -> tree.Expr:
    """The opposite of `only_component`."""
    if not number.shape:
        return tree.StructureConstructor(number.loc, type, (), [number])
    if isinstance(number, tree.Constant):
        each = (tree.integer_constant(n, number.loc, number.type) for n in number.value)
        return tree.Constant(
            number.loc, type, number.shape, [as_enumeration(type, n) for n in each]
        )
    return tree.Unary(number.loc, type, number.shape, "convert", number)
