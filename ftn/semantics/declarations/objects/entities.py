"""Building the symbol for a variable, constant, component or declared procedure."""

from dataclasses import replace
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.declarations import cuda, link_names
from ftn.semantics.declarations.objects import attributes, checks, coarrays, initializers
from ftn.semantics.declarations.part import Declared, Part
from ftn.semantics.declarations.procedures.finding import find_procedure
from ftn.semantics.declarations.type_specs import (
    analyze_array_spec,
    analyze_type_spec,
    with_stated_length,
)
from ftn.semantics.declarations.usage import procedure_references
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.intrinsics import catalog
from ftn.semantics.tree import Category, Type, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def build(declared: Declared, part: Part) -> None:
    if not part.attempt(partial(_build, declared, part)):
        names.mark_erroneous(part.scope, declared.name, declared.loc)
        if declared.variable is not None:
            declared.variable.erroneous = True


def _build(declared: Declared, part: Part) -> None:
    ctx, scope, name = part.ctx, part.scope, declared.name
    attributes.check_conflicts(declared)
    if "intrinsic" in declared.attributes:
        _build_intrinsic(declared, part)
        return
    part.check_is_new(name, declared.loc)
    _recognize_dummy_procedure(declared, part)
    is_procedure = "external" in declared.attributes
    is_indirect = declared.variable or declared.attributes.keys() & {"pointer", "pointee"}
    if is_procedure and not is_indirect:
        part.add(_external_procedure(declared, ctx))
        return

    variable = declared.variable or Variable(name, declared.loc, tree.VOID)
    variable.loc, variable.scope = declared.loc, scope
    fill(variable, declared, ctx)
    if variable.type.interface is not None:
        ctx.complete(variable.type.interface)
    if pointee := declared.attributes.get("pointee"):
        _set_cray_pointer(variable, pointee, ctx)
    checks.check_variable(variable, declared, part)
    if not variable.parameter:
        _give_storage(variable, declared, part)
    if variable.coshape:
        coarrays.finish_variable(variable, part)
    elif variable.type.derived:
        coarrays.check_holder(variable)


def fill(variable: Variable, declared: Declared, ctx: Context, component: bool = False) -> None:
    """Give a variable or component its attributes, type, dimensions and initial value."""
    for name, attribute in declared.attributes.items():
        if name in attributes.FLAGS:
            setattr(variable, name, True)
        elif name in syntax.RESIDENCES:
            cuda.set_residence(variable, attribute, ctx)
        elif name == "intent":
            variable.intent = attribute.word  # type: ignore[assignment]
        elif name in ("kind", "len"):
            raise CompileError(attribute.loc, f"only a type's parameter can have {name.upper()}")
    indirect = variable.pointer or variable.allocatable
    if "external" in declared.attributes:
        variable.type = Type(Category.PROCEDURE, interface=_interface(declared, ctx))
    else:
        variable.type = _type(declared, ctx, component and indirect, indirect)
    if not component:
        # From here on its own declaration may ask about it, as in `eps = epsilon(eps)`.
        ctx.scope.names[variable.name] = variable
    if declared.shape is not None:
        variable.array = analyze_array_spec(declared.shape, ctx, deferred=indirect)
        if declared.shape.rank and variable.array and variable.parameter:
            variable.array.form = tree.ArrayForm.ASSUMED_SIZE  # its value gives its shape
        if isinstance(variable.type.length, tree.Expr):
            _spell_out_own_length(variable, variable.type.length, ctx)
    if declared.coshape is not None:
        coarrays.give_coshape(variable, declared.coshape, ctx)
    if declared.init is not None:
        initializers.initialize(variable, declared.init, declared.points, ctx)


def _spell_out_own_length(variable: Variable, length: tree.Expr, ctx: Context) -> None:
    """A bound may ask for the array's own length, before there is an array to ask."""
    for node in tree.walk(tree.specification_expressions(variable)):
        if not isinstance(node, tree.IntrinsicCall) or node.name != "len":
            continue
        if tree.whole_object(node.arguments["string"]) is variable:
            values = (
                convert(length, node.type, ctx),
                tree.integer_constant(0, type=node.type),
            )
            clamped = ctx.dispatch.intrinsic("max", values, node.loc, ctx)
            assert isinstance(clamped, tree.IntrinsicCall)
            node.name, node.arguments, node.elemental = clamped.name, clamped.arguments, True


def _type(declared: Declared, ctx: Context, forward: bool = False, indirect: bool = False) -> Type:
    if declared.type is None:
        if "cray_pointer" in declared.attributes:
            return tree.INTEGER8
        type = ctx.implicit_type(declared.name, declared.loc)
        return tree.opened(type) if indirect else type
    type = analyze_type_spec(declared.type, ctx, forward, indirect)
    return type if declared.length is None else with_stated_length(type, declared.length, ctx)


def _give_storage(variable: Variable, declared: Declared, part: Part) -> None:
    scope = part.scope
    scope.variables.append(variable)
    if declared.variable or variable.cray_pointer or "common" in declared.attributes:
        return
    if "automatic" in declared.attributes:
        if variable.init is not None or link_names.is_module(scope):
            message = f"'{variable.name}' is initialized or in a module, so cannot be AUTOMATIC"
            raise CompileError(variable.loc, message)
        variable.marks["automatic"] = True
    elif variable.init is not None or (
        scope.save_all and not tree.specification_expressions(variable)
    ):
        variable.save = True
    if link_names.is_module(scope):
        bind = declared.attributes.get("bind")
        label = link_names.binding_label(bind, variable.name, part.ctx)
        variable.link_name = label or link_names.contained(scope, variable.name)
        link_names.claim(variable.link_name, label or variable.name, variable.loc, part.ctx)


def _set_cray_pointer(variable: Variable, pointee: syntax.Attribute, ctx: Context) -> None:
    pointer = ctx.lookup(pointee.word or "", pointee.loc)
    if not isinstance(pointer, Variable) or pointer.type != tree.INTEGER8 or pointer.array:
        raise CompileError(pointee.loc, "a Cray pointer must be a scalar integer(8) variable")
    variable.cray_pointer = pointer


def _build_intrinsic(declared: Declared, part: Part) -> None:
    name = declared.name
    if not catalog.is_intrinsic(name):
        raise CompileError(declared.loc, f"there is no intrinsic procedure '{name}'")
    if not isinstance(part.ctx.use_resolver.in_scope(part.scope, name), tree.Generic):
        part.scope.names[name] = tree.IntrinsicName(name, declared.loc, scope=part.scope)


def _recognize_dummy_procedure(declared: Declared, part: Part) -> None:
    """Only a reference shows that some dummies are procedures. The body's analysis would find
    that out, but too late for IMPLICIT NONE and for callers that see the interface."""
    variable, unit = declared.variable, part.unit
    if variable is None or not variable.dummy or declared.shape or unit is None or not unit.body:
        return
    if declared.attributes.keys() - {"optional"}:
        return
    untyped = declared.type is None and part.ctx.implicit_rule(declared.name) is None
    if untyped or part.scope.parent is not None:
        if part.referenced_as_procedures is None:
            part.referenced_as_procedures = procedure_references(unit)
        if declared.name in part.referenced_as_procedures:
            declared.attributes["external"] = syntax.Attribute(declared.loc, "external")


def _interface(declared: Declared, ctx: Context) -> tree.Procedure:
    if declared.interface is None:
        result = _type(declared, ctx) if declared.type else None
        return ctx.implicit_interface(declared.name, declared.loc, result)
    if declared.type is not None:
        raise CompileError(declared.loc, f"'{declared.name}' has its type from its interface")
    if isinstance(declared.interface, tree.Procedure):
        return declared.interface
    return tree.interface_of(find_procedure(declared.interface, ctx))


def _external_procedure(declared: Declared, ctx: Context) -> tree.Procedure:
    name, bind = declared.name, declared.attributes.get("bind")
    for attribute in sorted(declared.attributes.keys() - {"external", "bind"}):
        message = f"the procedure '{name}' is no dummy or pointer, so cannot be {attribute.upper()}"
        raise CompileError(declared.loc, message)
    if declared.init is not None:
        raise CompileError(declared.loc, f"'{name}' must be a pointer to be initialized")
    interface = _interface(declared, ctx)
    ctx.complete(interface)
    if not isinstance(declared.interface, syntax.Name):
        return interface
    label = link_names.binding_label(bind, name, ctx) if bind or not interface.bind_c else name
    procedure = declaration_like(interface, name, declared.loc)
    procedure.link_name = label or ctx.external_name(name)
    procedure.bind_c |= bind is not None
    return procedure


def declaration_like(interface: tree.Procedure, name: str, loc: Location) -> tree.Procedure:
    """Another procedure with the same characteristics."""
    return replace(
        interface,
        name=name,
        loc=loc,
        marks=dict(interface.marks),
        pending=None,
        abstract=False,
        generated=False,
        host=None,
        body=None,
        internals=[],
        entries=[],
    )
