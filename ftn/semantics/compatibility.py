"""Whether types, shapes and interfaces agree, and how messages describe them."""

from collections.abc import Iterable

from ftn.semantics import tree
from ftn.semantics.tree import Category, Expr, Shape, Type
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

NUMERIC = frozenset({Category.INTEGER, Category.REAL, Category.COMPLEX})


def describe_type(type: Type, rank: int) -> str:
    if type.category is Category.PROCEDURE:
        return "a procedure"
    return f"a rank-{rank} array of {type}" if rank else str(type)


def describe(expr: Expr) -> str:
    if expr.type.category is Category.VOID:
        return "NULL()"
    return describe_type(expr.type, expr.rank)


def name_of(expr: Expr) -> str:
    if isinstance(expr, tree.ProcedureRef | tree.Call):
        return f"'{expr.procedure.name}'"
    return f"'{tree.spelling(expr)}'" if tree.parts(expr) else "this expression"


def is_same_derived(a: tree.DerivedType, b: tree.DerivedType) -> bool:
    """SEQUENCE and BIND(C) types are the same wherever they are declared alike."""
    if a.identity is b.identity:
        return True
    if a.identity.spelling != b.identity.spelling or not (
        (a.sequence and b.sequence) or (a.bind_c and b.bind_c)
    ):
        return False
    if a.link_name != b.link_name and any(c.private for c in (*a.components, *b.components)):
        return False
    left, right = ([(c.name, c.type.category, c.type.kind) for c in t.components] for t in (a, b))
    return left == right


def is_same_type(a: Type, b: Type) -> bool:
    """Whether the declared types and kinds are the same."""
    if a.derived is not None and b.derived is not None:
        return is_same_derived(a.derived, b.derived)
    return a.category is b.category and a.kind == b.kind


def is_type_compatible(declared: Type, actual: Type) -> bool:
    """Whether something declared one way can be associated with a value of the other type."""
    if declared.category is Category.ANY:
        return actual.category <= Category.ANY
    if declared.polymorphic and declared.derived is not None:
        return tree.extends(actual.derived, declared.derived)
    return is_same_type(declared, actual)


def takes_integer(type: Type, other: Type) -> bool:
    """The enumerators of an ENUM are integers, so its type mixes with them."""
    is_enum = type.derived is not None and type.derived.enumeration == "interoperable"
    return is_enum and other.category in (Category.INTEGER, Category.BOZ)


def length_mismatch(wanted: Type, given: Type) -> str | None:
    """Which length parameter of two compatible derived types is sure to differ."""
    if wanted.derived is None or not wanted.derived.length_parameters:
        return None
    values = zip(wanted.derived.length_parameters, _lengths(wanted), _lengths(given), strict=False)
    for parameter, ours, theirs in values:
        if ours != theirs and None not in (ours, theirs):
            return f"the length parameter '{parameter.name}' is {theirs}, not {ours}"
    return None


def _lengths(type: Type) -> list[int | None]:
    parameters = type.derived.length_parameters if type.derived else []
    return list(map(tree.constant_int, type.lengths or (each.init for each in parameters)))


def conform(a: Shape, b: Shape, loc: Location) -> Shape:
    """The shape of an elementwise operation."""
    if not a or not b or a == b:
        return a or b
    if len(a) != len(b):
        raise CompileError(loc, f"arrays of rank {len(a)} and rank {len(b)} do not conform")
    for dimension, (x, y) in enumerate(zip(a, b, strict=True), 1):
        if x is not None and y is not None and x != y:
            message = f"arrays do not conform: dimension {dimension} has extents {x} and {y}"
            raise CompileError(loc, message)
    return tuple(y if x is None else x for x, y in zip(a, b, strict=True))


def common_shape(values: Iterable[Expr | None]) -> Shape:
    shape: Shape = ()
    for value in values:
        if value is not None:
            shape = conform(shape, value.shape, value.loc)
    return shape


def interface_mismatch(
    wanted: tree.Procedure, given: tree.Procedure, skip: int | None = None
) -> str | None:
    """Why `given` cannot stand for `wanted`. The type of the dummy at `skip` may differ."""
    if wanted is given:
        return None
    if wanted.result is not None and given.result is not None:
        results = wanted.result, given.result
        if mismatch := _entity_mismatch(*results) or _size_mismatch(*results):
            return f"its result {mismatch}"
    elif wanted.result is not None and given.explicit:
        return "it is a subroutine, not a function"
    elif given.result is not None and wanted.explicit:
        return "it is a function, not a subroutine"
    if not (wanted.explicit and given.explicit):
        return None
    if wanted.pure and not given.pure:
        return "it is not pure"
    if wanted.simple and not (given.simple or given.generated):
        return "it is not simple"
    if len(wanted.dummies) != len(given.dummies):
        return f"it has {len(given.dummies)} dummy arguments, not {len(wanted.dummies)}"
    for index, (a, b) in enumerate(zip(wanted.dummies, given.dummies, strict=True)):
        if mismatch := _entity_mismatch(a, b, index == skip):
            return f"its argument '{b.name}' {mismatch}"
    return None


def _entity_mismatch(wanted: tree.Variable, given: tree.Variable, any_type: bool = False) -> str:
    a, b = wanted.type, given.type
    if a.interface and b.interface and _are_settled(a.interface, b.interface):
        return "has another interface" if interface_mismatch(a.interface, b.interface) else ""
    if Category.PROCEDURE in (a.category, b.category):
        return ""  # a dummy procedure may not show as one until its subprogram has been analyzed
    same_type = any_type or (is_same_type(a, b) and a.polymorphic == b.polymorphic)
    if not same_type or wanted.rank != given.rank:
        return f"is {describe_type(b, given.rank)}, not {describe_type(a, wanted.rank)}"
    if wanted.intent != given.intent and wanted.intent and given.intent:
        return f"has INTENT({given.intent.upper()}), not INTENT({wanted.intent.upper()})"
    for attribute in ("optional", "allocatable", "pointer", "value", "contiguous"):
        if getattr(wanted, attribute) != getattr(given, attribute):
            return f"{'is' if getattr(given, attribute) else 'is not'} {attribute.upper()}"
    assumed = [tree.has_form(v, tree.ArrayForm.ASSUMED_SHAPE) for v in (wanted, given)]
    if assumed[0] != assumed[1]:
        return f"{'has' if assumed[1] else 'does not have'} assumed shape"
    if len({tree.has_form(v, tree.ArrayForm.ASSUMED_RANK) for v in (wanted, given)}) > 1:
        return "has another rank"
    sizes = [tree.element_count(tree.declared_shape(v)) for v in (wanted, given)]
    if wanted.dummy and min(size or 0 for size in sizes) > 1 and sizes[0] != sizes[1]:
        return f"has {sizes[1]} elements, not {sizes[0]}"
    deferred = [v.type.length is tree.Length.DEFERRED for v in (wanted, given)]
    if deferred[0] != deferred[1]:
        return f"{'has' if deferred[1] else 'does not have'} deferred length"
    return ""


def _are_settled(*interfaces: tree.Procedure) -> bool:
    """Whether they are analyzed, and comparing them leads to no further interfaces."""
    return all(
        each.explicit
        and not (each.pending or each.erroneous)
        and all(dummy.type.category < Category.PROCEDURE for dummy in each.dummies)
        for each in interfaces
    )


def _size_mismatch(wanted: tree.Variable, given: tree.Variable) -> str:
    """Of results, where it decides who supplies the storage, and how much."""
    if tree.Length.ASSUMED in (wanted.type.length, given.type.length):
        return ""
    if tree.constant_length(wanted.type) != tree.constant_length(given.type):
        return "has another length"
    return "has another shape" if tree.declared_shape(wanted) != tree.declared_shape(given) else ""


def why_interface_is_needed(procedure: tree.Procedure) -> str | None:
    """What would make a call through an implicit interface go wrong."""
    result = procedure.result
    if result is not None and (result.array or result.pointer or result.allocatable):
        return "its result is an array, a pointer or allocatable"
    length = result and result.type.length
    if isinstance(length, Expr) and not isinstance(length, tree.Constant):
        return "the length of its result varies"
    if result is not None and result.type.is_open:
        return "the length parameters of its result vary"
    for dummy in procedure.dummies:
        if dummy.array and tree.is_described(dummy):
            return f"'{dummy.name}' is an {dummy.array.form.value} array"
        if dummy.coshape:
            return f"'{dummy.name}' is a coarray"
        if dummy.value:
            return f"'{dummy.name}' has the VALUE attribute"
        if dummy.allocatable or dummy.pointer or dummy.type.polymorphic:
            return f"'{dummy.name}' is allocatable, a pointer or polymorphic"
    return None
