"""Builds types and the statements of a specification part."""

from collections.abc import Sequence
from typing import TypeVar

from ftn.parser import tree
from ftn.parser.syntax import markers
from ftn.parser.tree import Attribute, Entity, Expr, Name, Stmt, TypeSpec
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location

_Member = TypeVar("_Member")
_Groups = list[tuple[Name, list[_Member]]]

_ACCESS = ("public", "private")
_VENDOR_SPELLINGS = {"static": "save", "virtual": "dimension"}
_ATTRIBUTES = {
    "a declaration": (
        *_ACCESS,
        *("allocatable", "asynchronous", "bind", "contiguous", "dimension", "external", "intent"),
        *("intrinsic", "optional", "parameter", "pointer", "protected", "save", "target", "value"),
        *("kind", "len", "volatile", "automatic", "codimension"),
        *tree.RESIDENCES,
    ),
    "a procedure": (
        *_ACCESS,
        *("bind", "intent", "optional", "pointer", "protected", "save", "volatile", "pass"),
        *("nopass", "deferred", "non_overridable"),
    ),
    "a generic": _ACCESS,
    "a type": (*_ACCESS, "abstract", "bind", "extends"),
    "a module": ("intrinsic", "non_intrinsic"),
    "an enumeration": ("bind",),
    "an enumeration type": _ACCESS,
    "a subprogram": ("bind", "result"),
}

data_value = tree.DataValue
data = tree.Data
common = tree.Common
namelist = tree.Namelist
equivalence_statement = tree.Equivalence
cray_pointer = tree.CrayPointer
implicit = tree.Implicit
final = tree.Final


def check_attributes(attributes: list[Attribute] | None, owner: str) -> list[Attribute]:
    allowed = _ATTRIBUTES[owner]
    for given in attributes or ():
        if given.name not in allowed:
            hint = did_you_mean(given.name, allowed)
            raise CompileError(given.loc, f"'{given.name}' is not an attribute of {owner}{hint}")
    return attributes or []


def one_of(word: Name, choices: Sequence[str]) -> str:
    if word.name not in choices:
        listed = " or ".join(f"'{choice}'" for choice in choices)
        raise CompileError(word.loc, f"expected {listed}, not '{word.name}'")
    return word.name


# Types.


def intrinsic_type(loc: Location, word: Name, parameters: list[Expr] | None) -> TypeSpec:
    if parameters and word.name.startswith(("double", "byte")):
        raise CompileError(parameters[0].loc, "this type takes no kind")
    if word.name == "byte":
        return TypeSpec(loc, "integer", tree.IntegerLiteral(loc, 1))
    names = ("len", "kind") if word.name == "character" else ("kind",)
    values: dict[str, Expr] = {}
    for index, parameter in enumerate(parameters or ()):
        name = names[min(index, len(names) - 1)]
        if isinstance(parameter, tree.Keyword):
            name, parameter = one_of(Name(parameter.loc, parameter.name), names), parameter.value
        if name in values:
            raise CompileError(parameter.loc, f"'{name}' is given twice")
        values[name] = _length(parameter) if name == "len" else _value(parameter)
    return TypeSpec(loc, word.name, values.get("kind"), values.get("len"))


def sized_type(loc: Location, word: Name, size: Expr) -> TypeSpec:
    if word.name == "character":
        return TypeSpec(loc, word.name, length=_length(size))
    if not isinstance(size, tree.IntegerLiteral):
        raise CompileError(size.loc, "expected a size in bytes")
    if word.name == "complex":
        if size.value % 2:
            raise CompileError(size.loc, f"there is no type complex*{size.value}")
        size.value //= 2
    return intrinsic_type(loc, word, [size])


def named_type(loc: Location, name: Name, parameters: list[Expr] | None = None) -> TypeSpec:
    for parameter in parameters or ():
        _length(parameter.value if isinstance(parameter, tree.Keyword) else parameter)
    return TypeSpec(name.loc, "type", derived=name.name, parameters=parameters)


def type_of(loc: Location, name: Name | tree.Star | TypeSpec, word: str = "type") -> TypeSpec:
    if isinstance(name, TypeSpec):
        name.name = word
        return name
    return TypeSpec(name.loc, word, derived=name.name if isinstance(name, Name) else None)


def class_of(loc: Location, name: Name | tree.Star | TypeSpec) -> TypeSpec:
    return type_of(loc, name, "class")


def inquired_type(loc: Location, word: Name, like: Expr) -> TypeSpec:
    return TypeSpec(loc, word.name.removesuffix("of"), like=like)


def _value(bound: Expr) -> Expr:
    if isinstance(bound, (tree.Triplet, tree.Star, tree.Keyword, tree.ArraySpec)):
        raise CompileError(bound.loc, "expected an expression")
    return bound


def _length(bound: Expr) -> Expr:
    deferred = isinstance(bound, tree.Triplet) and not bound.lower and not bound.upper
    return bound if deferred or isinstance(bound, tree.Star) else _value(bound)


# Attributes and entities.


def assumed_rank(loc: Location) -> tree.ArraySpec:
    return tree.ArraySpec(loc, [])


def array_spec(bounds: Sequence[Expr | tree.ArraySpec]) -> tree.ArraySpec:
    if len(bounds) == 1 and isinstance(bounds[0], tree.ArraySpec):
        return bounds[0]
    dimensions: list[tuple[Expr | None, Expr | None]] = []
    for bound in bounds:
        if isinstance(bound, tree.Triplet) and (bound.lower or not bound.upper):
            dimensions.append((bound.lower, bound.upper))
        elif isinstance(bound, (tree.Triplet, tree.Keyword, tree.ArraySpec)):
            raise CompileError(bound.loc, "expected array bounds")
        else:
            dimensions.append((None, bound))
    return tree.ArraySpec(bounds[0].loc, dimensions)


def two_words(loc: Location, one: Name, other: Name) -> list[Expr]:
    return [Name(one.loc, one_of(one, ["in"]) + one_of(other, ["out"]))]


def _standard(word: Name) -> Name:
    return Name(word.loc, _VENDOR_SPELLINGS.get(word.name, word.name))


def attribute(loc: Location, word: Name, arguments: list[Expr] | None) -> Attribute:
    word = _standard(word)
    result = Attribute(word.loc, word.name)
    match word.name, arguments:
        case "dimension", [_, *_] as bounds:
            result.shape = array_spec(bounds)
        case "rank", [rank]:
            result.name, result.shape = "dimension", tree.ArraySpec(loc, [], _value(rank))
        case "intent", [Name() as intent]:
            result.word = one_of(intent, ("in", "out", "inout"))
        case "pass" | "extends" | "result", [Name(name=name)]:
            result.word = name
        case "bind", [Name(name="c")]:
            pass
        case "bind", [Name(name="c"), tree.Keyword(name="name", value=value)]:
            result.value = _value(value)
        case "codimension", _:
            raise CompileError(word.loc, "expected cobounds in brackets after 'codimension'")
        case "bind", _:
            raise CompileError(word.loc, "expected 'bind(c)' or 'bind(c, name=...)'")
        case "dimension" | "intent" | "extends" | "result", _:
            wanted = {"dimension": "bounds", "intent": "in, out or inout"}.get(word.name, "a name")
            raise CompileError(word.loc, f"expected {wanted} in parentheses after '{word.name}'")
        case name, [_, *_] if any(name in names for names in _ATTRIBUTES.values()):
            raise CompileError(word.loc, f"unexpected parentheses after '{name}'")
    return result


def initial_value(loc: Location, value: Expr) -> Entity:
    return Entity(loc, "", init=value)


def initial_target(loc: Location, target: Expr) -> Entity:
    return Entity(loc, "", init=target, points=True)


def initial_data(loc: Location, values: list[tree.DataValue]) -> Entity:
    return Entity(loc, "", data=values)


def entity(
    loc: Location,
    name: Name,
    bounds: list[Expr] | None,
    length: Expr | None = None,
    initialized: Entity | None = None,
) -> Entity:
    result = initialized or Entity(loc, "")
    result.loc, result.name = loc, name.name
    result.shape = array_spec(bounds) if bounds else None
    result.length = length and _length(length)
    return result


def fill(loc: Location, word: Name) -> Name:
    return Name(loc, "%" + one_of(word, ["fill"]))


def record_statement(loc: Location, groups: _Groups[Entity]) -> Stmt:
    declarations = [tree.Declaration(loc, named_type(loc, name), [], each) for name, each in groups]
    return markers.Records(loc, declarations)


def block_entity(loc: Location, name: Name) -> Entity:
    return Entity(name.loc, f"/{name.name}/")


# Statements.


def type_declaration(
    loc: Location, type: TypeSpec, attributes: list[Attribute] | None, entities: list[Entity]
) -> Stmt:
    if attributes is None and any(declared.init for declared in entities):
        raise CompileError(entities[0].loc, "a declaration with an initial value needs '::'")
    return tree.Declaration(loc, type, check_attributes(attributes, "a declaration"), entities)


def attribute_statement(loc: Location, word: Name, entities: Sequence[Entity] = ()) -> Stmt:
    if not entities and word.name not in ("save", "sequence", *_ACCESS):
        raise CompileError(loc, f"expected a list of names after '{word.name}'")
    word = _standard(word)
    for listed in entities:
        if word.name == "dimension" and not listed.shape:
            raise CompileError(listed.loc, f"expected the bounds of '{listed.name}'")
        if word.name == "codimension" and not listed.coshape:
            raise CompileError(listed.loc, f"expected the cobounds of '{listed.name}'")
        takes_shape = word.name in ("dimension", "allocatable", "pointer", "target", "codimension")
        _check_listed(listed, word, takes_shape)
    attributes = [] if word.name.endswith("dimension") else [Attribute(loc, word.name)]
    return tree.Declaration(loc, None, attributes, list(entities))


def qualified_statement(
    loc: Location, word: Name, arguments: list[Expr], entities: list[Entity]
) -> Stmt:
    for listed in entities:
        _check_listed(listed, word, takes_shape=False)
    return tree.Declaration(loc, None, [attribute(loc, word, arguments)], entities)


def _check_listed(listed: Entity, word: Name, takes_shape: bool) -> None:
    is_shaped = listed.shape or listed.coshape
    misplaced_block = listed.name.startswith("/") and word.name not in ("save", "bind")
    if misplaced_block or (is_shaped and not takes_shape) or word.name == "sequence":
        raise CompileError(listed.loc, f"this cannot be listed after '{word.name}'")


def _check_plain(entities: list[Entity], initializer: str, required: bool = False) -> list[Entity]:
    """Each must be a name, with at most that initializer."""
    for given in entities:
        wrong = given.points != (initializer == "=>") if given.init else required
        if wrong or given.shape or given.coshape or given.length or given.data:
            raise CompileError(given.loc, f"expected a name, or 'name {initializer} ...'")
    return entities


def parameter_statement(loc: Location, entities: list[Entity]) -> Stmt:
    _check_plain(entities, "=", required=True)
    return tree.Declaration(loc, None, [Attribute(loc, "parameter")], entities)


def enumerator(loc: Location, entities: list[Entity]) -> Stmt:
    return tree.Enum(loc, _check_plain(entities, "="))


def procedure_declaration(
    loc: Location,
    interface: Name | TypeSpec | None,
    attributes: list[Attribute] | None,
    entities: list[Entity],
) -> Stmt:
    attributes = check_attributes(attributes, "a procedure")
    return tree.ProcedureDeclaration(loc, interface, attributes, _check_plain(entities, "=>"))


def generic(loc: Location, attributes: list[Attribute], name: Name, specifics: list[Name]) -> Stmt:
    return tree.Generic(loc, check_attributes(attributes, "a generic"), name, specifics)


def use_item(loc: Location, local: Name, remote: Name | None) -> tree.UseItem:
    return tree.UseItem((remote or local).loc, local.name, (remote or local).name)


def use(
    loc: Location,
    attributes: list[Attribute] | None,
    module: Name,
    items: list[tree.UseItem] | None,
    only: bool = False,
) -> Stmt:
    natures = check_attributes(attributes, "a module")
    if items and not only and items[0].local == items[0].remote == "only":
        raise CompileError(items[0].loc, "expected ':' after 'only'")
    return tree.Use(loc, module, natures[0].name if natures else None, only, items or [])


def use_only(
    loc: Location,
    attributes: list[Attribute] | None,
    module: Name,
    only: Name,
    items: list[tree.UseItem] | None,
) -> Stmt:
    one_of(only, ["only"])
    return use(loc, attributes, module, items, only=True)


def import_names(loc: Location, names: list[Name] | None) -> Stmt:
    return tree.Import(loc, None, names or [])


def import_mode(loc: Location, mode: Name, names: list[Name] | None) -> Stmt:
    return tree.Import(loc, one_of(mode, ["only"] if names else ["none", "all"]), names or [])


def implicit_none(loc: Location, words: list[Name] | None) -> Stmt:
    chosen = [one_of(word, ("type", "external")) for word in words or ()] or ["type"]
    return tree.ImplicitNone(loc, "type" in chosen, "external" in chosen)


def letters(loc: Location, first: Name, dash: Name | None, last: Name | None) -> str:
    low, high = first.name, (last or first).name
    if len(low) != 1 or len(high) != 1 or low > high or (dash and dash.name != "-"):
        raise CompileError(loc, "expected a letter, or a range such as a-h")
    return "".join(map(chr, range(ord(low), ord(high) + 1)))


def implicit_rule(loc: Location, type: TypeSpec, ranges: list[str]) -> tuple[TypeSpec, str]:
    return type, "".join(ranges)


def blank_name(loc: Location) -> Name:
    return Name(loc, "")


def first_group(loc: Location, name: Name | None, member: _Member) -> _Groups[_Member]:
    return [(name or blank_name(loc), [member])]


def next_member(loc: Location, groups: _Groups[_Member], member: _Member) -> _Groups[_Member]:
    groups[-1][1].append(member)
    return groups


def next_group(
    loc: Location, groups: _Groups[_Member], name: Name, member: _Member
) -> _Groups[_Member]:
    groups.append((name, [member]))
    return groups


def compiler_attributes(loc: Location, attributes: list[Name], names: list[Name]) -> Stmt:
    return tree.CompilerAttributes(loc, [word.name for word in attributes], names)


def residence_statement(loc: Location, words: list[Name], entities: list[Entity]) -> Stmt:
    attributes = [Attribute(word.loc, one_of(word, (*tree.RESIDENCES, "value"))) for word in words]
    return tree.Declaration(loc, None, attributes, entities)
