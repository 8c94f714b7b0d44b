"""The constraints on the declaration of one variable or component."""

from collections.abc import Iterator

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations import cuda, link_names
from ftn.semantics.declarations.part import Declared, Part
from ftn.semantics.tree import ArrayForm, Category, Length, ScopeKind, Variable
from ftn.support.diagnostics import CompileError

_LARGEST_OBJECT = 2**63 - 1
_HAVE_AUTOMATIC_OBJECTS = (ScopeKind.PROCEDURE, ScopeKind.INTERFACE, ScopeKind.BLOCK)


def check_variable(variable: Variable, declared: Declared, part: Part) -> None:
    for fault in (
        *_common_faults(variable),
        *_variable_faults(variable, declared, part.ctx),
    ):
        raise CompileError(variable.loc, f"'{variable.name}' {fault}")
    for expr in tree.specification_expressions(variable):
        _check_specification_expression(expr, variable, part)


def check_component(component: Variable, parameters: list[Variable]) -> None:
    """`parameters` are the lengths of its type, on which its own may depend."""
    for fault in (*_common_faults(component), *_component_faults(component, parameters)):
        raise CompileError(component.loc, f"the component '{component.name}' {fault}")


def _common_faults(variable: Variable) -> Iterator[str]:
    type = variable.type
    indirect = variable.pointer or variable.allocatable
    if Length.DEFERRED in (type.length, *type.lengths) and not indirect:
        yield "has a deferred length, so it must be allocatable or a pointer"
    if type.polymorphic and not (indirect or variable.dummy):
        yield "is polymorphic, so it must be allocatable, a pointer or a dummy argument"
    if type.derived is not None and type.derived.abstract and not type.polymorphic:
        yield f"cannot have the abstract type '{type.derived.name}'; declare it with CLASS"
    if type.category is Category.ANY and not type.polymorphic and (indirect or not variable.dummy):
        yield "is TYPE(*), so it must be a dummy argument, and neither pointer nor allocatable"
    form = variable.array and variable.array.form
    if form is ArrayForm.ASSUMED_SHAPE and not variable.dummy:
        yield "has ':' for bounds, so it must be allocatable, a pointer or a dummy argument"
    is_shared = variable.residence == "shared"
    is_assumed = form in (ArrayForm.ASSUMED_SIZE, ArrayForm.ASSUMED_RANK)
    if form and is_assumed and not (variable.dummy or variable.cray_pointer or is_shared):
        yield f"is {form.value}, so it must be a dummy argument"
    if form is ArrayForm.ASSUMED_SIZE and variable.array and None in variable.array.upper[:-1]:
        yield "may have '*' only as its last upper bound"
    interface = type.interface
    if interface is not None and interface.elemental and variable.dummy:
        yield "is a dummy procedure, so it cannot be elemental"
    if variable.contiguous and form in (
        None,
        ArrayForm.EXPLICIT,
        ArrayForm.ASSUMED_SIZE,
    ):
        yield "is CONTIGUOUS, so it must be an array pointer, assumed-shape or assumed-rank"
    if form is ArrayForm.EXPLICIT and (tree.storage_size(variable) or 0) > _LARGEST_OBJECT:
        yield "is too large"


def _component_faults(component: Variable, parameters: list[Variable]) -> Iterator[str]:
    varying = tree.specification_expressions(component)
    is_free = tree.calls_in(varying) or not all(
        each.type_parameter or each.parameter or each.scope is None
        for each in tree.variables_in(varying)
    )
    is_assumed = Length.ASSUMED in (component.type.length, *component.type.lengths)
    if is_assumed or (varying and (is_free or not parameters)):
        also = ", or ones that its type's parameters give" if parameters else ""
        yield f"must have constant bounds and length{also}"
    if component.type.interface is not None and not component.pointer:
        yield "is a procedure, so it must be a pointer"
    if component.residence and not (component.allocatable or component.pointer):
        attribute = component.residence.upper()
        yield f"is {attribute}, so as a component it must be allocatable or a pointer"


def _variable_faults(variable: Variable, declared: Declared, ctx: Context) -> Iterator[str]:
    if variable.parameter and variable.init is None:
        yield "is a PARAMETER, so it needs a value"
    if variable.residence is not None:
        yield from cuda.residence_faults(variable, declared, ctx)
    if variable.dummy:
        yield from _dummy_faults(variable)
    else:
        for attribute in ("intent", "optional", "value"):
            if attribute in declared.attributes:
                yield f"is not a dummy argument, so it cannot have {attribute.upper()}"
        if Length.ASSUMED in variable.type.lengths:
            yield "has a length parameter of '*', so it must be a dummy argument"
        if variable.type.length is Length.ASSUMED and not (
            variable.result or variable.cray_pointer
        ):
            yield "has the length '*', so it must be a dummy argument or a named constant"
    interface = variable.type.interface
    if interface is not None and interface.elemental and not interface.generated:
        yield "is a procedure pointer, so it cannot be elemental"
    in_module = link_names.is_module(ctx.scope)
    if variable.protected and not in_module:
        yield "can be PROTECTED only in a module"
    if "bind" in declared.attributes and not (in_module or variable.type.interface):
        yield "can be BIND(C) only in a module"
    is_static = variable.save or "common" in declared.attributes
    is_automatic = tree.specification_expressions(variable) and not variable.cray_pointer
    if is_automatic and (is_static or ctx.scope.kind not in _HAVE_AUTOMATIC_OBJECTS):
        yield "must have constant bounds and length here"
    is_saved = variable.save or (variable.init is not None and not variable.parameter)
    if is_saved and ctx.procedure is not None and ctx.procedure.pure:
        yield "cannot be saved or initialized in a pure procedure"


def _dummy_faults(dummy: Variable) -> Iterator[str]:
    if dummy.value and dummy.intent in ("out", "inout"):
        yield f"cannot have both VALUE and INTENT({dummy.intent.upper()})"
    if dummy.value and tree.has_form(dummy, ArrayForm.ASSUMED_SIZE):
        yield "is assumed-size, so it cannot have VALUE"
    if dummy.value and tree.has_form(dummy, ArrayForm.ASSUMED_RANK):
        yield "is assumed-rank, so it cannot have VALUE"
    is_unsized_out = dummy.intent == "out" and tree.has_form(dummy, ArrayForm.ASSUMED_SIZE)
    if is_unsized_out and (
        dummy.type.polymorphic or tree.has_default_initialization(dummy.type.derived)
    ):
        yield "is assumed-size and INTENT(OUT), so its elements cannot be initialized"
    if dummy.volatile and dummy.intent == "in":
        yield "cannot have both VOLATILE and INTENT(IN)"
    if dummy.intent and dummy.type.interface is not None and not dummy.pointer:
        yield "is a procedure but no pointer, so it cannot have INTENT"


def _check_specification_expression(expr: tree.Expr, variable: Variable, part: Part) -> None:
    """What it reads must have a value on entry to the scope."""
    nodes = list(tree.walk(expr))
    # An inquiry may be about a local variable or an INTENT(OUT) dummy.
    exempt = {
        tree.base_variable(argument)
        for node in nodes
        if isinstance(node, tree.IntrinsicCall) and not node.elemental
        for argument in node.arguments.values()
    }
    tested = {
        tree.base_variable(node.arguments["a"])
        for node in nodes
        if isinstance(node, tree.IntrinsicCall) and node.name == "present"
    }
    for node in nodes:
        if isinstance(node, tree.Call) and not (node.procedure.pure or node.procedure.elemental):
            message = f"'{node.procedure.name}' must be pure to give a bound or a length"
            raise CompileError(node.loc, message)
        match node:
            case tree.Binary(operator="/", left=tree.Constant(), right=tree.Constant(value=0)):
                raise CompileError(node.loc, "this bound or length divides by zero")
        if not isinstance(node, tree.VariableRef) or node.variable.scope is not part.scope:
            continue
        used, why = node.variable, None
        if used is variable:
            why = "it is being declared"
        elif used.optional and used in exempt and used not in tested:
            message = f"'{used.name}' is OPTIONAL, but declaring '{variable.name}' needs it"
            part.ctx.diagnostics.extension(node.loc, message)
        elif used.optional and used not in tested:
            why = "it is OPTIONAL"
        elif used in exempt or used.parameter or _is_in_storage(used, part):
            continue
        elif not used.dummy and not used.save:
            why = "it is a local variable, with no value yet"
        elif used.intent == "out":
            why = "it is INTENT(OUT)"
        if why:
            message = f"'{used.name}' cannot give a bound or length of '{variable.name}': {why}"
            # No caller evaluates the bounds of an argument, and nvfortran does not look at them.
            is_idle = part.scope.kind is tree.ScopeKind.INTERFACE and variable.dummy
            if not (is_idle and not variable.value and part.ctx.options.nvfortran_dialect):
                raise CompileError(node.loc, message)
            part.ctx.diagnostics.warning("legacy", node.loc, message)
            return


def _is_in_storage(variable: Variable, part: Part) -> bool:
    """Whether it is in a common block, or may be by way of EQUIVALENCE."""
    declared = part.declared.get(variable.name)
    return bool(part.equivalences) or (declared is not None and "common" in declared.attributes)
