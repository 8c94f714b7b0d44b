"""Signatures, and matching actual arguments to them.

    array: integer real array, dim?: dim, mask?: logical conforming -> like array

Forms are separated by `;`. A name that ends in `?` is optional, and one that ends in `*` repeats.
The words after it are types: a category, `numeric`, `any`, `like NAME` for another argument's type
and kind, `text` for default characters, `kind`, `dim`, `enumeration`, or a derived type of an
intrinsic module. The rest are these qualifiers:

    scalar array vector matrix   the rank; without one, any but in a subroutine, where scalar
    shaped                       scalar or array, in a subroutine
    anyrank                      may be assumed-rank, and `unsized` may be assumed-size
    conforming                   scalar, or of the first argument's shape
    out inout                    must be definable; `result` receives the function form's value
    assigned                     a string of deferred length is allocated to fit
    mold                         only its type is looked at
"""

from functools import cache
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.tree import Category
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location

Actual = tuple[str | None, tree.Expr]

_CATEGORIES = {category.name.lower(): (category,) for category in Category} | {
    "numeric": (Category.INTEGER, Category.REAL, Category.COMPLEX),
    "any": tuple(category for category in Category if category <= Category.ANY),
    "text": (Category.CHARACTER,),
    "kind": (Category.INTEGER,),
    "dim": (Category.INTEGER,),
}
_RANKS = {
    "scalar": (range(1), "a scalar"),
    "vector": (range(1, 2), "an array of rank one"),
    "matrix": (range(2, 3), "an array of rank two"),
    "array": (range(1, tree.MAX_RANK + 1), "an array"),
}


class Parameter(NamedTuple):
    name: str
    optional: bool
    repeats: bool
    categories: frozenset[Category]
    like: str | None
    derived: str | None
    words: frozenset[str]

    @property
    def is_written(self) -> bool:
        return not self.words.isdisjoint(("out", "inout", "result"))


class Form(NamedTuple):
    parameters: list[Parameter]
    result: str


class Match(NamedTuple):
    form: Form
    pairs: list[tuple[Parameter, tree.Expr]]  # those present, in the form's order


@cache
def parse(signature: str, is_subroutine: bool = False) -> list[Form]:
    forms = []
    for text in signature.split(";"):
        parameters, _, result = text.partition("->")
        items = [item for item in parameters.split(",") if item.strip()]
        parsed: dict[str, Parameter] = {}
        for item in items:
            parameter = _parameter(item, is_subroutine)
            if parameter.like:
                parameter = parameter._replace(categories=parsed[parameter.like].categories)
            parsed[parameter.name] = parameter
        forms.append(Form(list(parsed.values()), result.strip()))
    return forms


def _parameter(text: str, is_subroutine: bool) -> Parameter:
    name, description = map(str.strip, text.split(":"))
    words = description.split()
    like = None
    if "like" in words:
        like = words.pop(words.index("like") + 1)
    is_shaped = "shaped" in words or any(word in _RANKS for word in words)
    if "kind" in words or "dim" in words or (is_subroutine and not is_shaped):
        words.append("scalar")
    categories = frozenset(c for word in words for c in _CATEGORIES.get(word, ()))
    derived = next((word for word in words if "_" in word), None)
    optional, repeats = name[-1] in "?*", name[-1] == "*"
    return Parameter(
        name.rstrip("?*"), optional, repeats, categories, like, derived, frozenset(words)
    )


def match(name: str, forms: list[Form], actuals: list[Actual], loc: Location) -> Match:
    """The first form that fits, or the error from the one that came nearest."""
    nearest: tuple[int, CompileError] | None = None
    for form in forms:
        progress = 0
        try:
            pairs = _associate(name, form, actuals, loc)
            present = {parameter.name: actual for parameter, actual in pairs}
            for parameter, actual in pairs:
                progress += 1
                _check(name, parameter, actual, present)
            return Match(form, pairs)
        except CompileError as error:
            if nearest is None or progress > nearest[0]:
                nearest = progress, error
    assert nearest is not None
    raise nearest[1]


def _associate(
    name: str, form: Form, actuals: list[Actual], loc: Location
) -> list[tuple[Parameter, tree.Expr]]:
    parameters = form.parameters
    if parameters and parameters[-1].repeats:
        *parameters, more = parameters
        keywords = [keyword[1:] for keyword, _ in actuals if keyword and keyword[1:].isdigit()]
        numbers = {*range(len(parameters) + 1, len(actuals) + 1), *map(int, keywords)}
        first = len(parameters) + 1
        parameters += [more._replace(name=f"a{n}") for n in sorted(numbers) if n >= first]
    names = [parameter.name for parameter in parameters]
    present: dict[str, tree.Expr] = {}
    for position, (keyword, actual) in enumerate(actuals):
        if keyword is None and position >= len(names):
            raise CompileError(actual.loc, f"too many arguments to '{name}'")
        keyword = keyword or names[position]
        if keyword not in names:
            message = f"'{name}' has no argument '{keyword}'{did_you_mean(keyword, names)}"
            raise CompileError(actual.loc, message)
        if keyword in present:
            raise CompileError(actual.loc, f"argument '{keyword}' of '{name}' is given twice")
        present[keyword] = actual
    pairs = []
    for parameter in parameters:
        given = present.get(parameter.name)
        if given is None and not parameter.optional:
            raise CompileError(loc, f"argument '{parameter.name}' of '{name}' is missing")
        if given is not None and not (parameter.optional and isinstance(given, tree.Null)):
            pairs.append((parameter, given))
    return pairs


def argument_error(name: str, keyword: str, actual: tree.Expr, complaint: str) -> CompileError:
    return CompileError(actual.loc, f"argument '{keyword}' of '{name}' {complaint}")


def _check(
    name: str, parameter: Parameter, actual: tree.Expr, present: dict[str, tree.Expr]
) -> None:
    complaint = _type_complaint(parameter, actual.type, present)
    complaint = complaint or _rank_complaint(parameter, actual)
    if not complaint and parameter.is_written:
        base = tree.base_variable(actual)
        is_target = any(tree.named_by(part).pointer for part in tree.parts(actual))
        if not tree.is_variable(actual) or (base and base.intent == "in" and not is_target):
            complaint = "must be a variable that may be changed"
    if complaint:
        raise argument_error(name, parameter.name, actual, complaint)


def _type_complaint(
    parameter: Parameter, type: tree.Type, present: dict[str, tree.Expr]
) -> str | None:
    category = type.category
    if parameter.like:
        model = present[parameter.like].type
        if Category.BOZ in (category, model.category):
            allowed = {Category.UNSIGNED, Category.INTEGER, Category.REAL} & parameter.categories
            fits = {category, model.category} <= {Category.BOZ, *allowed}
        elif category is Category.CHARACTER:
            fits = model.category is category and model.kind == type.kind
        else:
            derived = [each.derived and each.derived.identity for each in (model, type)]
            fits = model.category is category and derived[0] is derived[1]
        return None if fits else f"must be {model}, as '{parameter.like}' is, not {type}"
    if parameter.derived:
        name = type.derived.name if type.derived else None
        fits = name == parameter.derived or (name, parameter.derived) == ("c_devptr", "c_ptr")
        return None if fits else f"must be type({parameter.derived}), not {type}"
    if "text" in parameter.words and category is Category.CHARACTER and type.kind != 1:
        return "must have the default character kind"
    if category in parameter.categories:
        return None
    if category is Category.BOZ and Category.INTEGER in parameter.categories:
        return None
    if "enumeration" in parameter.words and tree.is_enumeration(type):
        return None
    if "any" in parameter.words:
        return "must be a data object"
    names = [category.name.lower() for category in sorted(parameter.categories) if category]
    names = names or ["of an enumeration type"]
    wanted = " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return f"must be {wanted}, not {type}"


def _rank_complaint(parameter: Parameter, actual: tree.Expr) -> str | None:
    words = parameter.words
    whole = tree.whole_object(actual)
    if whole is not None and whole.array is not None:
        if whole.array.form is tree.ArrayForm.ASSUMED_RANK:
            return None if "anyrank" in words or "mold" in words else "cannot be assumed-rank"
        if whole.array.form is tree.ArrayForm.ASSUMED_SIZE and words.isdisjoint(
            ("unsized", "mold")
        ):
            return "cannot be a whole assumed-size array"
    for word in words:
        if word in _RANKS and actual.rank not in _RANKS[word][0]:
            return f"must be {_RANKS[word][1]}"
    return None
