"""Associating actual arguments with the dummies of an explicit interface."""

from ftn.semantics import tree
from ftn.semantics.compatibility import (
    describe,
    describe_type,
    interface_mismatch,
    is_same_type,
    is_type_compatible,
    length_mismatch,
)
from ftn.semantics.context import Context
from ftn.semantics.expressions import coindexing
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.definability import why_not_definable
from ftn.semantics.expressions.pointers import has_gaps, is_target, null_like
from ftn.semantics.expressions.procedures import prototypes, residence
from ftn.semantics.tree import ArrayForm, Category, Expr, Procedure, Variable
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location

Actual = tuple[str | None, Expr]  # with its keyword

_SEQUENCE_FORMS = (ArrayForm.EXPLICIT, ArrayForm.ASSUMED_SIZE)


def arrange(procedure: Procedure, actuals: list[Actual]) -> list[Expr | None] | str:
    """The actual argument of each dummy; or why they cannot be paired off."""
    dummies = procedure.dummies
    if len(actuals) > len(dummies):
        count = f"{len(dummies)} argument{'' if len(dummies) == 1 else 's'}"
        return f"takes {count}, but is given {len(actuals)}"
    ordered: list[Expr | None] = [None] * len(dummies)
    has_keywords = any(keyword for keyword, _ in actuals)
    positions = {dummy.name: index for index, dummy in enumerate(dummies)} if has_keywords else {}
    for position, (keyword, value) in enumerate(actuals):
        index = position
        if keyword is not None:
            index = positions.get(keyword, -1)
            if index < 0:
                return f"has no argument '{keyword}'"
            if ordered[index] is not None:
                return f"is given its argument '{keyword}' twice"
        ordered[index] = value
    for dummy, given in zip(dummies, ordered, strict=True):
        if given is None and not dummy.optional:
            return f"needs its argument '{dummy.name}'"
    return ordered


def associate(
    procedure: Procedure, actuals: list[Actual], name: str, loc: Location, ctx: Context
) -> list[Expr | None]:
    ordered = arrange(procedure, actuals)
    if isinstance(ordered, str):
        known = [dummy.name for dummy in procedure.dummies]
        unknown = [keyword for keyword, _ in actuals if keyword and keyword not in known]
        hint = did_you_mean(unknown[0], known) if unknown else ""
        raise CompileError(loc, f"{name} {ordered}{hint}")
    for index, (dummy, value) in enumerate(zip(procedure.dummies, ordered, strict=True)):
        if value is None:
            continue
        if value.type.category is Category.BOZ:
            ordered[index] = value = convert(value, dummy.type, ctx)
        elif isinstance(value, tree.Null) and (
            dummy.optional or dummy.pointer or dummy.allocatable
        ):
            if not (dummy.pointer or dummy.allocatable):
                ordered[index] = None
                continue
            takes_from_actual = dummy.type.length is tree.Length.ASSUMED or tree.has_form(
                dummy, ArrayForm.ASSUMED_RANK
            )
            if takes_from_actual and value.type.category is Category.VOID:
                message = f"NULL() needs a MOLD, to give '{dummy.name}' its rank or length"
                raise CompileError(value.loc, message)
            ordered[index] = value = null_like(dummy, value)
        elif "v" in dummy.ignored:
            ordered[index] = value = prototypes.converted(dummy, value, ctx)
        problem = _problem(dummy, value, procedure.elemental, ctx)
        if dummy.residence or ctx.options.cuda:
            problem = problem or residence.problem(dummy, value, procedure, ctx)
        if problem:
            raise CompileError(value.loc, f"argument '{dummy.name}' of {name} {problem}")
        if doubt := doubt_about(dummy, value):
            ctx.diagnostics.warning(
                "argument-mismatch", value.loc, f"argument '{dummy.name}' of {name} {doubt}"
            )
    if not procedure.elemental:
        _warn_of_aliases(procedure, ordered, ctx)
    return ordered


def _warn_of_aliases(procedure: Procedure, values: list[Expr | None], ctx: Context) -> None:
    """The callee is optimized on the promise that what it sets has no other name there."""
    first: dict[Variable, Variable] = {}
    for dummy, value in zip(procedure.dummies, values, strict=True):
        if not isinstance(value, tree.VariableRef) or value.subscripts is not None:
            continue
        if dummy.intent is None or dummy.value or dummy.target or dummy.pointer:
            continue
        other = first.setdefault(value.variable, dummy)
        if other is not dummy and "out" in (dummy.intent, other.intent):
            both = f"'{value.variable.name}' is given to both '{other.name}' and '{dummy.name}'"
            ctx.diagnostics.warning(
                "aliasing", value.loc, f"{both}, and one of them has INTENT(OUT)"
            )


def check_elemental_results(
    procedure: Procedure, values: list[Expr | None], shape: tree.Shape
) -> None:
    for dummy, value in zip(procedure.dummies, values, strict=True):
        if shape and value is not None and not value.shape and dummy.intent in ("out", "inout"):
            message = (
                f"argument '{dummy.name}' of '{procedure.name}' must be an array like the rest"
            )
            raise CompileError(value.loc, message)


def _problem(dummy: Variable, value: Expr, elemental: bool, ctx: Context) -> str | None:
    if isinstance(value, tree.Conditional) and value.is_argument:
        if None in value.values and not dummy.optional:
            return "is not OPTIONAL, so cannot be .NIL."
        problems = (_problem(dummy, each, elemental, ctx) for each in tree.alternatives(value))
        return next(filter(None, problems), None)
    if dummy.no_arg_check:
        return None
    if dummy.type.interface is not None or value.type.interface is not None:
        return _procedure_problem(dummy, value)
    is_untyped = isinstance(value, tree.Constant) and value.hollerith
    if isinstance(value, tree.ByValue) or (is_untyped and not dummy.type.polymorphic):
        is_described = dummy.array is not None and dummy.array.form not in _SEQUENCE_FORMS
        if is_described or dummy.allocatable or dummy.pointer:
            return "cannot be %VAL or a Hollerith constant"
        return None
    if not fits_type(dummy, value.type) or not (elemental or _fits_rank(dummy, value)):
        return f"must be {describe_type(dummy.type, dummy.rank)}, not {describe(value)}"
    if mismatch := length_mismatch(dummy.type, value.type):
        return f"does not match: {mismatch}"
    if tree.is_assumed_type(value.type) and not (tree.is_assumed_type(dummy.type) or dummy.ignored):
        return "must be TYPE(*) to take an argument of assumed type"
    if _is_volatile(dummy) and not _can_avoid_copy(dummy, value):
        return "is VOLATILE or ASYNCHRONOUS, so cannot take a copy of a section"
    return (
        _shape_problem(dummy, value, elemental)
        or _coarray_problem(dummy, value)
        or _attribute_problem(dummy, value)
        or _intent_problem(dummy, value, elemental, ctx)
    )


def _is_volatile(variable: Variable | None) -> bool:
    return (
        variable is not None and (variable.volatile or variable.asynchronous) and not variable.value
    )


def _can_avoid_copy(dummy: Variable, value: Expr) -> bool:
    """A strided section is refused only if the actual argument may change unseen too."""
    if tree.has_vector_subscript(value):
        return False
    if not _is_volatile(tree.base_variable(value)) or not value.shape:
        return True
    return not (has_gaps(value) and dummy.array is not None and dummy.array.form in _SEQUENCE_FORMS)


def doubt_about(dummy: Variable, value: Expr) -> str | None:
    """What the standard forbids but working programs get away with."""
    wanted, given = tree.constant_length(dummy.type), tree.constant_length(value.type)
    if (dummy.allocatable or dummy.pointer) and None not in (wanted, given) and wanted != given:
        return f"must have length {wanted}, not {given}"
    if dummy.array is None:
        if wanted is not None and given is not None and given < wanted and not dummy.value:
            return f"has length {wanted}, but is given only {given} characters"
    elif dummy.array.form in _SEQUENCE_FORMS and not (
        value.shape or dummy.no_arg_check or dummy.ignored
    ):
        arrays = [tree.named_by(part) for part in tree.parts(value) if part.subscripts]
        if arrays and not tree.is_contiguous_variable(arrays[-1]) and not dummy.type.length:
            return (
                f"is an array, but is given an element of '{arrays[-1].name}', which may have gaps"
            )
        return shortage(dummy, value)
    return None


def _procedure_problem(dummy: Variable, value: Expr) -> str | None:
    wanted, given = dummy.type.interface, value.type.interface
    if given is None:
        return f"must be a procedure, not {describe(value)}"
    if wanted is None:
        return f"must be {describe_type(dummy.type, dummy.rank)}, not a procedure"
    if (
        dummy.pointer
        and dummy.intent != "in"
        and not (tree.is_pointer(value) or isinstance(value, tree.Null))
    ):
        return "must be a procedure pointer"
    if isinstance(value, tree.ProcedureRef) and given.elemental and not given.generated:
        return "cannot be an elemental procedure"
    mismatch = interface_mismatch(wanted, given)
    return mismatch and f"cannot be '{given.name}': {mismatch}"


def fits_type(dummy: Variable, type: tree.Type) -> bool:
    if not dummy.ignored:
        return is_type_compatible(dummy.type, type)
    if "t" in dummy.ignored:
        return "k" in dummy.ignored or dummy.type.kind == type.kind or not type.is_trivial
    if "k" in dummy.ignored and type.derived is None:
        return dummy.type.category is type.category
    return is_type_compatible(dummy.type, type)


def _fits_rank(dummy: Variable, value: Expr) -> bool:
    if "r" in dummy.ignored:
        return True
    if dummy.array is None:
        return not value.shape and not tree.is_assumed_rank(value)
    if dummy.array.form is ArrayForm.ASSUMED_RANK:
        return True
    if dummy.array.form not in _SEQUENCE_FORMS:
        return value.rank == dummy.rank
    if value.shape or value.type.category is Category.CHARACTER:
        return True
    is_element = any(part.subscripts for part in tree.parts(value))
    # An element of a named constant has been folded; assumed type takes a scalar as it is.
    return is_element or dummy.type.category is Category.ANY or tree.is_assumed_rank(value)


def _shape_problem(dummy: Variable, value: Expr, elemental: bool) -> str | None:
    form = dummy.array.form if dummy.array else None
    if form is ArrayForm.ASSUMED_SHAPE or elemental:
        if tree.is_assumed_rank(value):
            return "needs a rank, which an assumed-rank array does not have"
        if tree.has_form(tree.whole_object(value), ArrayForm.ASSUMED_SIZE):
            return "needs a shape, which an assumed-size array does not have"
        return None
    return shortage(dummy, value) if value.shape else None


def shortage(dummy: Variable, value: Expr) -> str | None:
    """Of an array, or what follows an element of a vector, for a dummy of explicit shape."""
    if not tree.has_form(dummy, ArrayForm.EXPLICIT) or dummy.type.length or dummy.ignored:
        return None
    wanted = tree.element_count(tree.declared_shape(dummy))
    given = tree.element_count(value.shape) if value.shape else _elements_from(value)
    if wanted is not None and given is not None and 0 < given < wanted:
        return f"has {wanted} elements, but is given only {given}"
    return None


def _elements_from(element: Expr) -> int | None:
    """Old codes declare a dummy array, or one that others follow in storage, with any size."""
    if not isinstance(element, tree.VariableRef) or not element.subscripts:
        return None
    vector = element.variable
    if vector.array is None or vector.rank != 1 or vector.dummy or vector.storage:
        return None
    index, last = map(tree.constant_int, (element.subscripts[0], vector.array.upper[0]))
    return None if index is None or last is None else last - index + 1


def _coarray_problem(dummy: Variable, value: Expr) -> str | None:
    if dummy.coshape or tree.coindexing(value) or (dummy.allocatable and tree.corank(value)):
        return coindexing.argument_problem(dummy, value)
    return None


def _attribute_problem(dummy: Variable, value: Expr) -> str | None:
    if not (dummy.allocatable or dummy.pointer) or isinstance(value, tree.Null):
        return None
    whole = tree.whole_on_any_image(value)
    if dummy.allocatable and not (whole and whole.allocatable):
        return "must be allocatable"
    if dummy.contiguous and not tree.is_simply_contiguous(value):
        return "must be CONTIGUOUS"
    if dummy.pointer and dummy.intent == "in":
        return None if is_target(value) else "must be a pointer or a target"
    if dummy.pointer and not tree.is_pointer(value):
        return "must be a pointer"
    if (dummy.type.length is tree.Length.DEFERRED) != (value.type.length is tree.Length.DEFERRED):
        must = "must" if dummy.type.length is tree.Length.DEFERRED else "must not"
        return f"{must} have deferred length, as in character(:)"
    for ours, theirs in zip(dummy.type.lengths, value.type.lengths, strict=False):
        if (ours is tree.Length.DEFERRED) != (theirs is tree.Length.DEFERRED):
            return "must defer the same length parameters, with ':'"
    if dummy.intent == "in" and dummy.type.polymorphic == value.type.polymorphic:
        return None
    if dummy.type.polymorphic != value.type.polymorphic or not is_same_type(dummy.type, value.type):
        return f"must be declared {dummy.type}, not {value.type}"
    return None


def _intent_problem(dummy: Variable, value: Expr, elemental: bool, ctx: Context) -> str | None:
    if dummy.intent is None or dummy.intent == "in":
        return None
    reason = why_not_definable(value, ctx, association=dummy.pointer)
    if reason is None and not elemental and tree.has_vector_subscript(value):
        reason = "a section with a vector subscript is passed as a copy"
    return reason and f"has INTENT({dummy.intent.upper()}), but {reason}"
