"""Turning a reference to an intrinsic procedure into a typed, folded expression."""

from dataclasses import replace
from functools import partial

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.evaluate import fold
from ftn.semantics.intrinsics import unsigned
from ftn.semantics.intrinsics.building import common_shape, converted, named_type
from ftn.semantics.intrinsics.catalog import ROWS, forms_of
from ftn.semantics.intrinsics.rows import Row
from ftn.semantics.intrinsics.signature import Actual, Match, argument_error, match
from ftn.semantics.tree import Category
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# Elsewhere, a character that is `like` another has its length too.
_ANY_LENGTHS = {"max", "min", "index", "scan", "verify", "lge", "lgt", "lle", "llt"}
_ANY_LENGTHS |= {"split", "tokenize"}


def analyze_intrinsic(
    name: str, arguments: list[Actual], loc: Location, ctx: Context, subroutine: bool = False
) -> tree.Expr:
    """Nothing is changed when this raises an error, so the caller may try another meaning."""
    named = ROWS[name]
    row = ROWS[named.generic or name]
    if any(value.type.category is Category.UNSIGNED for _, value in arguments):
        again = partial(analyze_intrinsic, name, loc=loc, ctx=ctx, subroutine=subroutine)
        if rewritten := unsigned.rewrite(row.name, arguments, again, ctx):
            return rewritten
    found = match(name, forms_of(row), arguments, loc)
    _check_use(name, row, found, subroutine, loc)
    call = tree.IntrinsicCall(loc, tree.VOID, (), row.name, _prepare(row, found))
    _check_values(name, call, found)
    if row.name.startswith("ieee_"):
        ctx.options.ieee_names.add(row.name)
    if not subroutine:
        call.type = _result_type(found.form.result, call, ctx)
    if row.category == "elemental":
        call.elemental = True
        call.shape = common_shape(name, [a for p, a in found.pairs if "mold" not in p.words])
    elif subroutine:
        _check_elemental_subroutine(name, found)
    elif row.shape is not None:
        call.shape = row.shape(call)
    if row.check is not None:
        row.check(call)
    result = row.refine(call, ctx) if row.refine else None
    if result is None:
        call.arguments.pop("kind", None)
        result = fold(call, diagnostics=ctx.diagnostics)
    if named.generic and "->" in named.signature:
        return converted(result, named_type(named.signature.split("->")[1].strip(), ctx, loc))
    return result


def _check_use(name: str, row: Row, found: Match, subroutine: bool, loc: Location) -> None:
    if row.category == "subroutine":
        if not subroutine:
            raise CompileError(loc, f"'{name}' is a subroutine, not a function")
    elif subroutine:
        if not any("result" in parameter.words for parameter in found.form.parameters):
            raise CompileError(loc, f"'{name}' is a function, not a subroutine")
    elif any("result" in parameter.words for parameter, _ in found.pairs):
        raise CompileError(loc, f"too many arguments to the function '{name}'")


def _check_elemental_subroutine(name: str, found: Match) -> None:
    """Where several arguments may have any rank, they conform, and what is set has their shape."""
    shaped = [pair for pair in found.pairs if "shaped" in pair[0].words]
    if len(shaped) > 1 and name != "move_alloc" and common_shape(name, [a for _, a in shaped]):
        for parameter, actual in shaped:
            if parameter.is_written and not actual.shape:
                raise argument_error(name, parameter.name, actual, "must be an array like the rest")


def _prepare(row: Row, found: Match) -> dict[str, tree.Expr]:
    """The arguments by keyword, with named constants folded and kinds made to agree."""
    arguments = {}
    for parameter, actual in found.pairs:
        if isinstance(actual, tree.VariableRef) and row.category != "inquiry":
            actual = fold(actual)
        arguments[parameter.name] = actual
    groups: dict[str, list[str]] = {}
    for parameter, _ in found.pairs:
        if parameter.like and not parameter.is_written:
            groups.setdefault(parameter.like, [parameter.like]).append(parameter.name)
    for group in groups.values():
        types = [arguments[keyword].type for keyword in group]
        # Mixed kinds are an extension: the widest wins, unless the first is an array's own.
        common = max(types, key=lambda t: t.kind) if row.category == "elemental" else types[0]
        if common.category is Category.CHARACTER and row.name not in _ANY_LENGTHS:
            _check_lengths(row.name, {keyword: arguments[keyword] for keyword in group})
        elif common.is_trivial:
            arguments.update({keyword: converted(arguments[keyword], common) for keyword in group})
    for parameter, _ in found.pairs:
        actual = arguments[parameter.name]
        if actual.type.category is Category.BOZ and "boz" not in parameter.words:
            bits = (tree.constant_int(actual) or 0).bit_length()
            kind = next((kind for kind in (4, 8) if bits <= 8 * kind), 16)
            arguments[parameter.name] = converted(actual, tree.Type(Category.INTEGER, kind))
    return arguments


def _check_lengths(name: str, strings: dict[str, tree.Expr]) -> None:
    (model, first), *others = strings.items()
    wanted = tree.constant_length(first.type)
    for keyword, other in others:
        length = tree.constant_length(other.type)
        if None not in (wanted, length) and length != wanted:
            complaint = f"must have the length of '{model}', {wanted}, not {length}"
            raise argument_error(name, keyword, other, complaint)


def _check_values(name: str, call: tree.IntrinsicCall, found: Match) -> None:
    for parameter, actual in found.pairs:
        first = found.pairs[0][1]
        if isinstance(actual, tree.Null) and ROWS[call.name].category == "elemental":
            raise argument_error(name, parameter.name, actual, "cannot be NULL()")
        if "conforming" in parameter.words:
            common_shape(name, [first, actual])
        elif "dim" in parameter.words and (dim := tree.constant_int(actual)) is not None:
            rank = tree.MAX_RANK if tree.is_assumed_rank(first) else first.rank
            rank += call.name == "spread"
            if not 1 <= dim <= rank:
                raise argument_error(name, "dim", actual, f"must be between 1 and {rank}")


def _result_type(text: str, call: tree.IntrinsicCall, ctx: Context) -> tree.Type:
    """A named type, `like NAME`, or `part of NAME`; a KIND argument overrides its kind."""
    words = text.split()
    if len(words) == 1:
        type = named_type(text, ctx, call.loc)
    else:
        type = call.arguments[words[-1]].type
        if type.category is Category.CHARACTER:
            type = tree.with_length(type, tree.constant_length(type))
        elif words[0] == "part" and type.category is Category.COMPLEX:
            type = tree.Type(Category.REAL, type.kind)
    if "kind" not in call.arguments:
        return type
    argument = call.arguments["kind"]
    kind = tree.constant_int(fold(argument, required=True))
    if kind is None:
        raise argument_error(call.name, "kind", argument, "must be a constant")
    if kind not in tree.kinds_of(type.category):
        raise CompileError(argument.loc, f"there is no {type.category.name.lower()} kind {kind}")
    return replace(type, kind=ctx.promoted(type.category, kind))
