"""ALLOCATE and DEALLOCATE."""

from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.analysis import affine
from ftn.semantics.compatibility import (
    conform,
    describe,
    is_type_compatible,
    length_mismatch,
    name_of,
)
from ftn.semantics.context import Context
from ftn.semantics.declarations.type_specs import analyze_type_spec
from ftn.semantics.expressions import vectors
from ftn.semantics.expressions.conversion import cast, convert
from ftn.semantics.expressions.definability import require_definable
from ftn.semantics.expressions.operands import analyze_designator, analyze_scalar, analyze_value
from ftn.semantics.statements import images
from ftn.semantics.statements.assignment import analyze_bounded_value, is_padding, note_sized
from ftn.semantics.tree import Category, Expr
from ftn.support.diagnostics import CompileError, did_you_mean

_STATUS = {"stat": Category.INTEGER, "errmsg": Category.CHARACTER}


def _options(nodes: list[syntax.Specifier], known: list[str], ctx: Context) -> dict[str, Expr]:
    options: dict[str, Expr] = {}
    for node in nodes:
        name = node.name or ""
        if name not in known:
            raise CompileError(node.loc, f"there is no option '{name}'{did_you_mean(name, known)}")
        if name in options:
            raise CompileError(node.loc, f"{name.upper()} is given twice")
        if name in _STATUS:
            options[name] = analyze_scalar(node.value, ctx, _STATUS[name], name.upper())
            require_definable(options[name], ctx)
            if name == "errmsg" and options[name].type.kind != 1:
                raise CompileError(node.value.loc, "ERRMSG must have the default character kind")
        else:
            options[name] = analyze_bounded_value(node.value, ctx)
    return options


def _object(node: syntax.Expr, ctx: Context) -> Expr:
    expr = analyze_designator(node, ctx)
    whole = tree.whole_object(expr)
    if tree.coindexing(expr):
        raise CompileError(expr.loc, "only its own image can allocate or deallocate this")
    if whole is not None and whole.coshape:
        images.check_place("allocating or deallocating a coarray", expr.loc, ctx)
    if whole is None and any(tree.named_by(part).allocatable for part in tree.parts(expr)[-1:]):
        raise CompileError(expr.loc, f"only the whole of {name_of(expr)} can be deallocated")
    if whole is None or not (whole.allocatable or whole.pointer) or whole.type.interface:
        raise CompileError(expr.loc, f"{name_of(expr)} is neither allocatable nor a data pointer")
    require_definable(expr, ctx, association=whole.pointer)
    return expr


def analyze_allocate(node: syntax.Allocate, ctx: Context) -> list[tree.Stmt]:
    known = [*_STATUS, "source", "mold", *["pinned"] * ctx.options.cuda]
    options = _options(node.options, known, ctx)
    flag = options.pop("pinned", None)
    type = analyze_type_spec(node.type, ctx) if node.type else None
    if ("source" in options) + ("mold" in options) + (type is not None) > 1:
        raise CompileError(node.loc, "ALLOCATE takes only one of a type, SOURCE and MOLD")
    model = options.get("source") or options.get("mold")
    allocations = [_with_cobounds(each, model, ctx) for each in node.objects]
    _check_distinct([allocation.object for allocation in allocations], options)
    for allocation in allocations:
        _check_type(allocation.object, model.type if model else type, model is None)
        _check_sizes(allocation, options.get("source"), type, ctx)
        if type is not None or is_padding(model):
            note_sized(allocation.object)
    if "source" in options and tree.has_coarray_component(options["source"].type.derived):
        raise CompileError(options["source"].loc, "SOURCE cannot have a coarray component")
    allocate = tree.Allocate(node.loc, allocations, type, **options)
    return [allocate, _set_pinned(flag, allocations[-1].object, ctx)] if flag else [allocate]


def _set_pinned(flag: Expr, object: Expr, ctx: Context) -> tree.Stmt:
    """CUDA Fortran's PINNED=. An allocation that cannot be pinned fails."""
    require_definable(flag, ctx)
    if flag.shape or flag.type.category is not Category.LOGICAL:
        raise CompileError(flag.loc, "PINNED must be a logical scalar")
    value: Expr = tree.Constant(flag.loc, flag.type, (), False)
    if tree.residence_of(object) == "pinned":
        inquiry = "allocated" if tree.is_allocatable(object) else "associated"
        value = convert(ctx.dispatch.intrinsic(inquiry, [object], flag.loc, ctx), flag.type, ctx)
    return tree.Assign(flag.loc, flag, value)


def _check_sizes(
    allocation: tree.Allocation, source: Expr | None, spec: tree.Type | None, ctx: Context
) -> None:
    object, bounds = allocation.object, allocation.bounds or []
    name, length = name_of(object), tree.constant_length(object.type)
    if spec and length is not None and tree.constant_length(spec) not in (None, length):
        raise CompileError(
            object.loc, f"{name} is declared with length {length}, which cannot change"
        )
    if source and length is not None and tree.constant_length(source.type) not in (None, length):
        ctx.diagnostics.extension(source.loc, f"SOURCE should have the length of {name}, {length}")
    if (
        spec
        and object.type.length is tree.Length.ASSUMED
        and spec.length is not tree.Length.ASSUMED
    ):
        raise CompileError(object.loc, f"{name} has an assumed length, so needs character(*)")
    if source is not None and bounds:
        one = tree.integer_constant(1)
        shape = tuple(tree.trip_count(lower or one, upper, None) for lower, upper in bounds)
        conform(shape, source.shape, source.loc)
    if (
        isinstance(object, tree.VariableRef)
        and object.variable.allocatable
        and not object.type.length
    ):
        for node in tree.walk([source, *(bound for pair in bounds for bound in pair)]):
            if isinstance(node, tree.VariableRef) and node.variable is object.variable:
                raise CompileError(node.loc, f"{name} is not allocated yet, so cannot be used here")


def _check_distinct(objects: list[Expr], options: dict[str, Expr]) -> None:
    seen = set()
    for object in objects:
        if (key := affine.structure(object)) in seen:
            raise CompileError(object.loc, f"{name_of(object)} is named twice")
        seen.add(key)
    for name in _STATUS.keys() & options.keys():
        for part in tree.parts(options[name]):
            if affine.structure(replace(part, subscripts=None)) in seen:
                message = f"{name.upper()} cannot be part of an object of the same statement"
                raise CompileError(options[name].loc, message)


def _with_cobounds(node: syntax.Expr, model: Expr | None, ctx: Context) -> tree.Allocation:
    given = node.args if isinstance(node, syntax.Coindex) else []
    result = _allocation(node.base if isinstance(node, syntax.Coindex) else node, model, ctx)
    name, corank = name_of(result.object), tree.corank(result.object)
    if len(given) != corank:
        message = f"{name} has corank {corank}, but is given cobounds for corank {len(given)}"
        raise CompileError(node.loc, message)
    if given:
        last = given[-1]
        lower, star = (last.lower, last.upper) if isinstance(last, syntax.Triplet) else (None, last)
        if not isinstance(star, syntax.Star):
            raise CompileError(last.loc, "the last upper cobound must be '*'")
        result.cobounds = [pair for each in given[:-1] for pair in _dimensions(each, False, ctx)]
        result.cobounds.append((_bound(analyze_value(lower, ctx), ctx) if lower else None, None))
    return result


def _allocation(node: syntax.Expr, model: Expr | None, ctx: Context) -> tree.Allocation:
    args = node.args if isinstance(node, syntax.Apply) else None
    object = _object(node.base if isinstance(node, syntax.Apply) else node, ctx)
    name, rank = name_of(object), object.rank
    if model is not None and model.shape and model.rank != rank:
        raise CompileError(model.loc, f"{name} has rank {rank}, but this is {describe(model)}")
    if args is None:
        if tree.is_assumed_rank(object) or (rank and not (model and model.shape)):
            raise CompileError(node.loc, f"{name} is an array, so needs bounds")
        return tree.Allocation(node.loc, object, None)
    bounds = [each for argument in args for each in _dimensions(argument, len(args) == 1, ctx)]
    if len(bounds) != rank:
        message = f"{name} has rank {rank}, but is given bounds for rank {len(bounds)}"
        if not rank and object.type.category is Category.CHARACTER:
            message += "; a length is given as in allocate(character(10) :: name)"
        raise CompileError(node.loc, message)
    return tree.Allocation(node.loc, object, bounds or None)


def _dimensions(node: syntax.Expr, is_alone: bool, ctx: Context) -> list[tuple[Expr | None, Expr]]:
    if not isinstance(node, syntax.Triplet):
        lower, upper = None, analyze_value(node, ctx)
    elif node.lower is None or node.upper is None or node.stride is not None:
        raise CompileError(node.loc, "bounds are written 'upper' or 'lower:upper'")
    else:
        lower, upper = analyze_value(node.lower, ctx), analyze_value(node.upper, ctx)
    if is_alone and (upper.shape or (lower and lower.shape)):
        return [(low, high) for low, high in vectors.spread([lower, upper], ctx) if high]
    return [(lower and _bound(lower, ctx), _bound(upper, ctx))]


def _bound(bound: Expr, ctx: Context) -> Expr:
    if bound.shape or bound.type.category not in (Category.INTEGER, Category.REAL):
        raise CompileError(bound.loc, f"a bound must be a scalar integer, not {describe(bound)}")
    if bound.type.category is Category.REAL:
        ctx.diagnostics.extension(bound.loc, "a real bound is an extension")
        return cast(bound, tree.INTEGER8)
    return bound


def _check_type(object: Expr, given: tree.Type | None, is_spec: bool) -> None:
    declared, name = object.type, name_of(object)
    if given is not None:
        if not is_type_compatible(declared, given):
            raise CompileError(object.loc, f"{name} is {declared}, so cannot be made {given}")
        if (
            given.length is tree.Length.ASSUMED
            and declared.length is tree.Length.DEFERRED
            and is_spec
        ):
            raise CompileError(object.loc, f"{name} has no length for character(*) to assume")
        if mismatch := length_mismatch(declared, given):
            raise CompileError(object.loc, f"{name} cannot be made that type: {mismatch}")
        for position, length in enumerate(given.lengths if is_spec else ()):
            is_assumed = declared.lengths[position : position + 1] == (tree.Length.ASSUMED,)
            if length is tree.Length.DEFERRED or (length is tree.Length.ASSUMED) != is_assumed:
                message = f"each length parameter needs a value, or '*' where {name} has that"
                raise CompileError(object.loc, message)
        return
    if tree.Length.DEFERRED in declared.lengths:
        message = f"{name} needs its length parameters from a type, SOURCE or MOLD"
        raise CompileError(object.loc, message)
    is_abstract = declared.derived is not None and declared.derived.abstract
    if declared.length is tree.Length.DEFERRED or declared.category is Category.ANY or is_abstract:
        what = "length" if declared.length else "type"
        raise CompileError(object.loc, f"{name} needs its {what} from a type, SOURCE or MOLD")


def analyze_deallocate(node: syntax.Deallocate, ctx: Context) -> tree.Stmt:
    options = _options(node.options, list(_STATUS), ctx)
    objects = [_object(each, ctx) for each in node.objects]
    _check_distinct(objects, options)
    gone = set()
    for object in objects:
        for owner in tree.parts(object)[:-1]:
            if affine.structure(replace(owner, subscripts=None)) in gone:
                message = (
                    f"{name_of(object)} is part of {name_of(owner)}, which is deallocated first"
                )
                raise CompileError(object.loc, message)
        gone.add(affine.structure(object))
    return tree.Deallocate(node.loc, objects, **options)
