"""Questions about the typed tree that need no context."""

from collections.abc import Iterable, Iterator
from dataclasses import fields

from ftn.semantics.tree.expressions import (
    Call,
    ComplexPart,
    ComponentRef,
    Constant,
    Expr,
    Node,
    Shape,
    Subscript,
    Substring,
    Triplet,
    VariableRef,
)
from ftn.semantics.tree.statements import Label, Stmt
from ftn.semantics.tree.symbols import DerivedType, Generic, Procedure, ScopeKind, Symbol, Variable
from ftn.semantics.tree.types import INTEGER8, ArrayForm, Category, Type
from ftn.support.source import NOWHERE, Location

Designator = VariableRef | ComponentRef | Substring | ComplexPart


_CHILD_FIELDS: dict[type[Node], list[str]] = {Constant: []}


def _child_fields(node: Node) -> list[str]:
    """Last first."""
    names = _CHILD_FIELDS.get(node.__class__)
    if names is None:
        names = [f.name for f in reversed(fields(node)) if f.name not in ("loc", "type", "shape")]
        _CHILD_FIELDS[node.__class__] = names
    return names


def walk(roots: Node | Iterable[Node | None]) -> Iterator[Node]:
    """Every node under `roots`, parents first, in source order. It does not enter symbols."""
    pending: list[object] = [roots if isinstance(roots, Node) else list(roots)]
    while pending:
        item = pending.pop()
        if isinstance(item, Node):
            yield item
            for name in _child_fields(item):
                child = getattr(item, name)
                if name == "variables":
                    child = [variable.selector for variable in child]
                pending.append(child)
        elif isinstance(item, list | tuple):
            pending.extend(reversed(item))
        elif isinstance(item, dict):
            pending.extend(reversed(item.values()))


def variables_in(roots: Node | Iterable[Node | None]) -> list[Variable]:
    """One for each reference, in source order."""
    return [node.variable for node in walk(roots) if isinstance(node, VariableRef)]


def calls_in(roots: Node | Iterable[Node | None]) -> list[Call]:
    return [node for node in walk(roots) if isinstance(node, Call)]


def has_impure_call(roots: Node | Iterable[Node | None]) -> bool:
    return not all(call.procedure.pure for call in calls_in(roots))


def without_labels(body: Iterable[Stmt]) -> list[Stmt]:
    return [statement for statement in body if not isinstance(statement, Label)]


def integer_constant(value: int, loc: Location = NOWHERE, type: Type = INTEGER8) -> Constant:
    return Constant(loc, type, (), value)


def constant_int(expr: object) -> int | None:
    """The value of a scalar integer constant; None for anything else."""
    if isinstance(expr, Constant) and isinstance(expr.value, int):
        return expr.value
    return None


def constant_length(type: Type) -> int | None:
    length = constant_int(type.length)
    return None if length is None else max(length, 0)


def with_length(type: Type, length: int | None) -> Type:
    return Type(type.category, type.kind, None if length is None else integer_constant(length))


def has_run_time_length(type: Type) -> bool:
    return type.category is Category.CHARACTER and constant_length(type) is None


def trip_count(first: Expr | None, last: Expr | None, step: Expr | None) -> int | None:
    """Of a loop or a triplet, if that is constant. No step is a step of 1."""
    start, stop = constant_int(first), constant_int(last)
    stride = 1 if step is None else constant_int(step)
    if start is None or stop is None or not stride:
        return None
    return max((stop - start + stride) // stride, 0)


def declared_shape(variable: Variable) -> Shape:
    if variable.array is None:
        return ()
    bounds = zip(
        map(constant_int, variable.array.lower),
        map(constant_int, variable.array.upper),
        strict=True,
    )
    return tuple(None if lo is None or hi is None else max(hi - lo + 1, 0) for lo, hi in bounds)


def element_count(shape: Shape) -> int | None:
    count = 1
    for extent in shape:
        if extent is None:
            return None
        count *= extent
    return count


def reference(variable: Variable, loc: Location) -> VariableRef:
    """The whole of a variable, as an expression."""
    return VariableRef(loc, variable.type, declared_shape(variable), variable)


def parts(expr: Expr) -> list[VariableRef | ComponentRef]:
    """The names of a designator from left to right; empty for any other expression."""
    found: list[VariableRef | ComponentRef] = []
    while isinstance(expr, Designator):
        if isinstance(expr, VariableRef | ComponentRef):
            found.append(expr)
        if isinstance(expr, VariableRef):
            break
        expr = expr.base
    return found[::-1]


def named_by(part: VariableRef | ComponentRef) -> Variable:
    return part.variable if isinstance(part, VariableRef) else part.component


def path_of(expr: Expr) -> tuple[Variable, ...]:
    """The `a` and `b` of `a(i)%b(1:2)`."""
    return tuple(map(named_by, parts(expr)))


def spelling(expr: Expr) -> str:
    """How messages name a designator: `a%b`."""
    return "%".join(variable.name for variable in path_of(expr))


def base_variable(expr: Expr) -> Variable | None:
    """The `a` of `a(i)%b(1:2)`."""
    while isinstance(expr, ComponentRef | Substring | ComplexPart):
        expr = expr.base
    return expr.variable if isinstance(expr, VariableRef) else None


def whole_object(expr: Expr) -> Variable | None:
    """The variable or component that `expr` names whole: the `b` of `a(i)%b`, not of `a(:)%b`."""
    if isinstance(expr, VariableRef) and expr.subscripts is None:
        return expr.variable
    if isinstance(expr, ComponentRef) and expr.subscripts is None and not expr.base.shape:
        return expr.component
    return None


def is_allocatable(expr: Expr) -> bool:
    whole = whole_object(expr)
    return whole is not None and whole.allocatable


def is_pointer(expr: Expr) -> bool:
    whole = expr.procedure.result if isinstance(expr, Call) else whole_object(expr)
    return whole is not None and whole.pointer


def is_mutable(expr: Expr) -> bool:
    """A pointer or an allocatable: what its data is can change."""
    return is_pointer(expr) or is_allocatable(expr)


def is_variable(expr: Expr) -> bool:
    base = base_variable(expr)
    return is_pointer(expr) if base is None else not base.parameter


def is_trivial_scalar(variable: Variable) -> bool:
    return variable.array is None and variable.type.is_trivial


def is_plain_scalar(variable: Variable) -> bool:
    """A number or a logical that is neither allocatable nor a pointer."""
    return is_trivial_scalar(variable) and not (variable.allocatable or variable.pointer)


def is_dummy_procedure(variable: Variable) -> bool:
    """One that is no pointer, and so has no storage."""
    return variable.type.category is Category.PROCEDURE and not variable.pointer


def has_form(variable: Variable | None, form: ArrayForm) -> bool:
    return variable is not None and variable.array is not None and variable.array.form is form


def is_described(dummy: Variable) -> bool:
    """Whether its shape comes with the argument."""
    return has_form(dummy, ArrayForm.ASSUMED_SHAPE) or has_form(dummy, ArrayForm.ASSUMED_RANK)


def is_assumed_rank(expr: Expr) -> bool:
    return has_form(whole_object(expr), ArrayForm.ASSUMED_RANK)


def has_vector_subscript(expr: Expr) -> bool:
    return any(
        isinstance(subscript, Expr) and subscript.shape
        for part in parts(expr)
        for subscript in part.subscripts or ()
    )


def is_contiguous_variable(variable: Variable) -> bool:
    if variable.array is None or variable.allocatable or variable.contiguous:
        return True
    if variable.selector is not None:
        return not is_variable(variable.selector) or is_simply_contiguous(variable.selector)
    return variable.array.form in (ArrayForm.EXPLICIT, ArrayForm.ASSUMED_SIZE)


def is_simply_contiguous(expr: Expr) -> bool:
    """Whether a variable is sure to be contiguous, by the standard's rules."""
    if isinstance(expr, Call):
        return expr.procedure.result is not None and is_contiguous_variable(expr.procedure.result)
    if not expr.shape and not is_assumed_rank(expr):
        return True
    if not isinstance(expr, VariableRef | ComponentRef):
        return False
    if isinstance(expr, ComponentRef) and expr.base.shape:
        return False
    return is_contiguous_variable(named_by(expr)) and is_contiguous_section(expr.subscripts or [])


def is_contiguous_section(subscripts: list[Subscript]) -> bool:
    all_whole_so_far = True
    for subscript in subscripts:
        if isinstance(subscript, Triplet):
            if not all_whole_so_far or (subscript.stride and constant_int(subscript.stride) != 1):
                return False
            all_whole_so_far = subscript.lower is None and subscript.upper is None
        elif subscript.shape:
            return False
        else:
            all_whole_so_far = False
    return True


def is_global(variable: Variable) -> bool:
    """Whether it belongs to a module or a common block, where any procedure may reach it."""
    if variable.storage is not None and variable.storage.is_common:
        return True
    scope = variable.scope
    return scope is not None and scope.kind in (ScopeKind.MODULE, ScopeKind.SUBMODULE)


def is_static(variable: Variable) -> bool:
    """Whether it lasts for the whole run, by the standard's rules."""
    in_main = variable.scope is not None and variable.scope.kind is ScopeKind.PROGRAM
    return variable.save or in_main or is_global(variable)


def is_local_to(variable: Variable, procedure: Procedure) -> bool:
    """Whether the procedure declares it, or one of its BLOCKs does."""
    scope = variable.scope
    while scope is not None and scope.kind is ScopeKind.BLOCK:
        scope = scope.parent
    return scope is procedure.inner


def ancestry(derived: DerivedType | None) -> Iterator[DerivedType]:
    """The type, its parent, and so on."""
    while derived is not None:
        yield derived
        derived = derived.parent


def own_components(derived: DerivedType) -> list[Variable]:
    """All but the parent component."""
    return derived.components[1:] if derived.parent else derived.components


def extends(derived: DerivedType | None, ancestor: DerivedType) -> bool:
    """Whether `derived` is `ancestor` or an extension of it."""
    return ancestor in ancestry(derived)


def interface_of(procedure: Procedure | Variable) -> Procedure:
    interface = procedure if isinstance(procedure, Procedure) else procedure.type.interface
    assert interface is not None
    return interface


def namesake(symbol: Symbol | None, *names: str) -> Symbol | None:
    """Of a generic, the specific that has one of these names, if any; otherwise the symbol."""
    if isinstance(symbol, Generic):
        return next((each for each in symbol.specifics if each.name in names), symbol)
    return symbol
