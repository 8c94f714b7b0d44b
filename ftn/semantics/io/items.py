"""The items of a list or a namelist group, and how their derived types are transferred."""

from collections.abc import Sequence
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import is_type_compatible
from ftn.semantics.context import Context
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.designators import is_inside_module_of
from ftn.semantics.expressions.loop_control import analyze_implied_do
from ftn.semantics.expressions.operands import analyze_value
from ftn.semantics.io import formats
from ftn.semantics.io.nodes import DefinedIO, InputOutput, Style
from ftn.semantics.tree import Category
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def analyze_items(statement: InputOutput, nodes: Sequence[syntax.Expr], ctx: Context) -> None:
    analyze = partial(_item, statement)
    statement.items = [
        analyze_implied_do(node, ctx, analyze)
        if isinstance(node, syntax.ImpliedDo)
        else analyze(node, ctx)
        for node in nodes
    ]


def analyze_group(
    statement: InputOutput, group: tree.Namelist, loc: Location, ctx: Context
) -> None:
    for name, variable in group.members:
        statement.member_names.append(name)
        statement.items.append(_checked(statement, tree.reference(variable, loc), ctx))


def _item(statement: InputOutput, node: syntax.Expr, ctx: Context) -> tree.Expr:
    return _checked(statement, analyze_value(node, ctx), ctx)


def _checked(statement: InputOutput, item: tree.Expr, ctx: Context) -> tree.Expr:
    if statement.action == "read":
        require_definable(item, ctx)
    if not item.type.is_intrinsic:
        _check_structure(statement, item.type, item.loc, ctx)
    return item


def _check_structure(statement: InputOutput, type: tree.Type, loc: Location, ctx: Context) -> None:
    derived = type.derived
    defined = _find_defined(statement, type, loc, ctx) if derived else None
    if derived is not None and defined is not None:
        statement.defined[derived] = defined
        return
    if derived and derived.enumeration == "ordinal" and statement.style > Style.FORMATTED:
        raise CompileError(loc, f"an item of enumeration type '{derived.name}' needs a format")
    if derived is None or type.polymorphic:
        raise CompileError(loc, f"an item of {type} needs a defined input/output procedure")
    for component in tree.data_components(derived):
        what = f"component '{component.name}' of type '{derived.name}'"
        if component.allocatable or component.pointer:
            attribute = "allocatable" if component.allocatable else "a pointer"
            message = f"{what} is {attribute}, so list the components or define its input/output"
            raise CompileError(loc, message)
        is_address = derived.name in ("c_ptr", "c_funptr")  # often printed when debugging
        if component.private and not is_address and not is_inside_module_of(derived, ctx):
            raise CompileError(loc, f"{what} is private, so it cannot be transferred here")
        if component.type.derived is not None:
            _check_structure(statement, component.type, loc, ctx)


def _find_defined(
    statement: InputOutput, type: tree.Type, loc: Location, ctx: Context
) -> DefinedIO | None:
    assert type.derived is not None
    form = "unformatted" if statement.style is Style.UNFORMATTED else "formatted"
    name = f"{statement.action}({form})"
    for binding in type.derived.generics.get(name, ()):
        return DefinedIO(loc, type.derived.bindings[binding].slot, takes_class=True)
    generic = ctx.lookup(name, loc)
    for specific in generic.specifics if isinstance(generic, tree.Generic) else ():
        reference: tree.Expr
        if isinstance(specific, tree.Procedure):
            interface = tree.Type(Category.PROCEDURE, interface=specific)
            reference = tree.ProcedureRef(loc, interface, (), specific)
        else:
            reference = tree.reference(specific, loc)
        procedure = reference.type.interface
        if procedure and procedure.dummies and is_type_compatible(procedure.dummies[0].type, type):
            return DefinedIO(loc, reference, procedure.dummies[0].type.polymorphic)
    return None


def warn_of_mismatch(statement: InputOutput, descriptors: Sequence[str], ctx: Context) -> None:
    """Pair items with descriptors for as long as both are known."""
    position = 0
    for item in statement.items:
        if not isinstance(item, tree.Expr) or item.type.derived is not None:
            return
        count = tree.element_count(item.shape)
        if count is None:
            return
        count *= 2 if item.type.category is Category.COMPLEX else 1
        if count and not descriptors:
            ctx.diagnostics.warning(
                "format", item.loc, "the format has no edit descriptor for this item"
            )
            return
        for name in descriptors[position : position + count]:
            if not formats.suits(name, item.type.category):
                message = (
                    f"the format gives this item {name} editing, which {item.type} cannot take"
                )
                ctx.diagnostics.warning("format", item.loc, message)
                return
        position += count
