"""Type specifications and array specifications."""

from dataclasses import replace
from itertools import zip_longest

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.expressions import vectors
from ftn.semantics.expressions.operands import (
    analyze_designator,
    analyze_scalar,
    analyze_value,
    constant_integer,
    require_scalar,
)
from ftn.semantics.tree import ArrayForm, Category, Type
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location
from ftn.targets import architecture


def analyze_type_spec(
    spec: syntax.TypeSpec, ctx: Context, forward: bool = False, indirect: bool = False
) -> Type:
    """With `forward`, a derived type may be one whose definition has not been analyzed.

    `indirect` says that it is a pointer's or an allocatable's.
    """
    if spec.like is not None:
        return _inquired_type(spec, spec.like, indirect, ctx)
    if spec.name in ("type", "class"):
        return _derived_type_spec(spec, ctx, forward, indirect)
    type = _default_type(spec.name, ctx)
    if type.category is Category.UNSIGNED:
        ctx.diagnostics.nonstandard(spec.loc, "UNSIGNED")
        ctx.options.unsigned = True
    if spec.kind is not None:
        kind = constant_integer(spec.kind, ctx, "a kind")
        kinds = tree.kinds_of(type.category)
        if kind not in kinds and (hidden := _hidden_kind(type, kind, ctx)):
            kind = hidden
        elif kind not in kinds:
            message = f"{spec.name} has no kind {kind}; its kinds are {', '.join(map(str, kinds))}"
            raise CompileError(spec.kind.loc, message)
        type = Type(type.category, ctx.promoted(type.category, kind), type.length)
    return type if spec.length is None else with_stated_length(type, spec.length, ctx)


def _inquired_type(spec: syntax.TypeSpec, like: syntax.Expr, indirect: bool, ctx: Context) -> Type:
    """TYPEOF or CLASSOF: the type and its parameters, of which deferred ones stay deferred."""
    word, polymorphic = f"{spec.name.upper()}OF", spec.name == "class"
    ctx.diagnostics.nonstandard(spec.loc, word, since=2023)
    model = analyze_designator(like, ctx)
    type = model.type
    if not isinstance(model, tree.Designator) or type.category > Category.ANY:
        raise CompileError(like.loc, f"{word} needs a data object")
    derived = type.derived
    if polymorphic and not (type.polymorphic or (derived and tree.is_extensible(derived))):
        raise CompileError(like.loc, f"CLASSOF needs an extensible type, not {type}")
    if not polymorphic and type.polymorphic and (derived is None or derived.abstract):
        raise CompileError(like.loc, f"TYPEOF needs a type that an object can have, not {type}")

    def inquired(length: object, name: str) -> tree.Expr | tree.Length:
        if isinstance(length, tree.Constant) or length is tree.Length.DEFERRED:
            return length
        return analyze_value(syntax.Component(like.loc, like, name), ctx)

    if type.category is Category.CHARACTER:
        return replace(type, length=inquired(type.length, "len"))
    if derived is not None and derived.is_open:
        pairs = zip_longest(type.lengths, (each.name for each in derived.length_parameters))
        type = replace(type, lengths=tuple(inquired(*pair) for pair in pairs))
    return replace(tree.opened(type) if indirect or polymorphic else type, polymorphic=polymorphic)


def _hidden_kind(type: Type, kind: int, ctx: Context) -> int | None:
    """An interface may name a wide real that the options hide, as those of a distribution's
    `mpif.h` do. `real128` and `c_long_double` are then negative."""
    is_real = type.category in (Category.REAL, Category.COMPLEX)
    if ctx.options.wide_reals or not is_real or ctx.scope.kind is not tree.ScopeKind.INTERFACE:
        return None
    wide = architecture().real_kinds[2:]
    return kind if kind in wide else {-1: wide[-1], -3: wide[0]}.get(kind)


def _default_type(name: str, ctx: Context) -> Type:
    if name == "doublecomplex":
        return Type(Category.COMPLEX, ctx.default_double.kind)
    type: Type = getattr(ctx, "default_double" if name == "doubleprecision" else f"default_{name}")
    return type


def _derived_type_spec(spec: syntax.TypeSpec, ctx: Context, forward: bool, indirect: bool) -> Type:
    polymorphic = spec.name == "class"
    if spec.derived is None:
        return Type(Category.ANY, polymorphic=polymorphic)
    derived = find_derived_type(spec.derived, spec.loc, ctx)
    if not forward:
        ctx.complete(derived)
    if polymorphic and not tree.is_extensible(derived):
        what = "an enumeration" if derived.enumeration else "SEQUENCE or BIND(C)"
        message = f"CLASS needs an extensible type, but '{derived.name}' is {what}"
        raise CompileError(spec.loc, message)
    if derived.template is not None:
        type = ctx.dispatch.instance(derived, spec, indirect or polymorphic, ctx)
        assert type.derived is not None
        if not forward:
            ctx.complete(type.derived)
        return type
    if spec.parameters:
        raise CompileError(spec.parameters[0].loc, f"the type '{derived.name}' has no parameters")
    return Type(Category.DERIVED, derived=derived, polymorphic=polymorphic)


def find_derived_type(name: str, loc: Location, ctx: Context) -> tree.DerivedType:
    symbol = ctx.peek(name, loc)
    derived = symbol.derived if isinstance(symbol, tree.Generic) else symbol
    if not isinstance(derived, tree.DerivedType) or derived.is_structure:
        structure = ctx.peek(f"/{name}/", loc)
        is_local = any(structure and structure.scope is host for host in names.hosts(ctx.scope))
        derived = derived if isinstance(derived, tree.DerivedType) and not is_local else structure
    if isinstance(derived, tree.DerivedType):
        return derived
    if symbol is not None:
        if symbol.erroneous:
            ctx.complete(symbol)
        raise CompileError(loc, f"'{name}' is not a derived type")
    message = f"there is no derived type '{name}'{advice_for_unknown(name, ctx)}"
    names.mark_erroneous(ctx.unit_scope, name, loc)
    raise CompileError(loc, message)


def advice_for_unknown(name: str, ctx: Context) -> str:
    host = ctx.scope.parent
    if host is not None and ctx.use_resolver.lookup(host, name, None):
        return f" here; add 'import :: {name}'"
    return did_you_mean(name, names.visible_names(ctx.scope))


def with_stated_length(type: Type, node: syntax.Expr, ctx: Context) -> Type:
    if type.category is not Category.CHARACTER:
        # The old `real x*8`.
        size = constant_integer(node, ctx, "a size")
        kind = size // 2 if type.category is Category.COMPLEX else size
        if kind not in tree.kinds_of(type.category):
            raise CompileError(node.loc, f"{type} cannot have the length {size}")
        return replace(type, kind=ctx.promoted(type.category, kind))
    length: tree.Expr | tree.Length
    if isinstance(node, syntax.Star):
        length = tree.Length.ASSUMED
    elif isinstance(node, syntax.Triplet):
        length = tree.Length.DEFERRED
    else:
        length = _specification_expression(node, ctx, "a character length")
        if (value := tree.constant_int(length)) is not None:
            length = tree.integer_constant(max(value, 0), node.loc)
    return Type(Category.CHARACTER, type.kind, length)


def _specification_expression(node: syntax.Expr, ctx: Context, what: str) -> tree.Expr:
    return analyze_scalar(node, ctx, Category.INTEGER, what)


def analyze_array_spec(
    spec: syntax.ArraySpec, ctx: Context, deferred: bool
) -> tree.ArraySpec | None:
    """`deferred` says that it is a pointer's or an allocatable's. An implied shape comes back as
    an assumed size, with no upper bounds. None is a rank of zero."""
    dimensions = spec.dimensions
    if spec.rank is not None:
        ctx.diagnostics.nonstandard(spec.loc, "the RANK clause", since=2023)
        rank = constant_integer(spec.rank, ctx, "a rank")
        if not 0 <= rank <= tree.MAX_RANK:
            raise CompileError(spec.rank.loc, f"a rank must be between 0 and {tree.MAX_RANK}")
        if rank == 0:
            return None
        dimensions = [(None, None)] * rank
    if not dimensions:
        return tree.ArraySpec(ArrayForm.ASSUMED_RANK, [], [])
    if len(dimensions) > tree.MAX_RANK:
        raise CompileError(spec.loc, f"an array has at most {tree.MAX_RANK} dimensions")
    if deferred:
        if any(low or high for low, high in dimensions):
            message = "a pointer or allocatable array has ':' for each dimension"
            raise CompileError(spec.loc, message)
        return tree.ArraySpec(
            ArrayForm.DEFERRED, [None] * len(dimensions), [None] * len(dimensions)
        )

    def bound(node: syntax.Expr | None) -> tree.Expr | None:
        if node is None or isinstance(node, syntax.Star):
            return None
        return analyze_value(node, ctx)

    rows = [[bound(low), bound(high)] for low, high in dimensions]
    form = ArrayForm.ASSUMED_SHAPE if spec.rank else _form(spec)
    has_vector = any(each and each.shape for each in rows[0])
    if has_vector and len(rows) == 1 and form is not ArrayForm.ASSUMED_SIZE:
        rows = vectors.spread(rows[0], ctx)
    for each in filter(None, (each for row in rows for each in row)):
        require_scalar(each, Category.INTEGER, "an array bound")
    one = tree.integer_constant(1, spec.loc, ctx.default_integer)
    lower: list[tree.Expr | None] = [low or one for low, _ in rows]
    return tree.ArraySpec(form, lower, [high for _, high in rows]) if rows else None


def _form(spec: syntax.ArraySpec) -> ArrayForm:
    uppers = [high for _, high in spec.dimensions]
    if None in uppers:
        if any(uppers):
            raise CompileError(spec.loc, "either every dimension has an upper bound or none does")
        return ArrayForm.ASSUMED_SHAPE
    stars = [isinstance(upper, syntax.Star) for upper in uppers]
    if any(stars[:-1]) and not all(stars):
        raise CompileError(spec.loc, "only the last upper bound may be '*'")
    return ArrayForm.ASSUMED_SIZE if stars[-1] else ArrayForm.EXPLICIT
