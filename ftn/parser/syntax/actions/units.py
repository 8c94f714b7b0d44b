"""Builds the statements that open and close scopes and definitions."""

from ftn.parser import tree
from ftn.parser.syntax import markers
from ftn.parser.syntax.actions.declarations import check_attributes
from ftn.parser.syntax.markers import Opening
from ftn.parser.tree import Attribute, Name, Stmt, TypeSpec
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

contains = markers.Contains
module_procedure = markers.ModuleProcedure

_OPPOSITES = {"pure": "impure", "simple": "impure", "recursive": "non_recursive"}


def end(loc: Location, words: Name, name: Name | None) -> Stmt:
    return markers.End(loc, words.name[len("end ") :], name)


def program(loc: Location, name: Name) -> Stmt:
    return Opening(loc, "program", tree.MainProgram(name.loc, name.name))


def module(loc: Location, name: Name) -> Stmt:
    return Opening(loc, "module", tree.Module(name.loc, name.name))


def submodule(loc: Location, ancestor: Name, parent: Name | None, name: Name) -> Stmt:
    return Opening(loc, "submodule", tree.Submodule(name.loc, name.name, ancestor, parent))


def block_data(loc: Location, name: Name | None) -> Stmt:
    name = name or Name(loc, "")
    return Opening(loc, "block data", tree.BlockData(name.loc, name.name))


def star_dummy(loc: Location) -> Name:
    return Name(loc, "*")


def cuda_prefix(loc: Location, word: Name, args: list[tree.Expr]) -> tree.CudaPrefix:
    return tree.CudaPrefix(loc, word.name, args)


def _suffixes(suffixes: list[Attribute] | None) -> tuple[Name | None, Attribute | None]:
    """The result's name and the binding."""
    found: dict[str, Attribute] = {}
    for suffix in check_attributes(suffixes, "a subprogram"):
        if found.setdefault(suffix.name, suffix) is not suffix:
            raise CompileError(suffix.loc, f"'{suffix.name}' is given twice")
    result = found.get("result")
    return Name(result.loc, result.word or "") if result else None, found.get("bind")


def function(
    loc: Location,
    prefixes: list[Name | TypeSpec | tree.CudaPrefix] | None,
    name: Name,
    dummies: list[Name] | None,
    suffixes: list[Attribute] | None,
    kind: str = "function",
) -> Stmt:
    words = [prefix.name for prefix in prefixes or () if isinstance(prefix, Name)]
    type = next((prefix for prefix in prefixes or () if isinstance(prefix, TypeSpec)), None)
    for position, word in enumerate(words):
        for other in {word, _OPPOSITES.get(word)}.intersection(
            words[position + 1 :] + words[:position]
        ):
            clash = "twice" if other == word else f"with {str(other).upper()}"
            raise CompileError(name.loc, f"{word.upper()} cannot be given {clash}")
    result, bind = _suffixes(suffixes)
    if kind == "subroutine" and (misplaced := type or result):
        raise CompileError(misplaced.loc, "a subroutine has no type and no result")
    unit = tree.Subprogram(name.loc, name.name, kind, dummies or [], words, type, result, bind)
    unit.cuda = [prefix for prefix in prefixes or () if isinstance(prefix, tree.CudaPrefix)]
    return Opening(loc, kind, unit)


def subroutine(
    loc: Location,
    prefixes: list[Name | TypeSpec | tree.CudaPrefix] | None,
    name: Name,
    dummies: list[Name] | None,
    suffixes: list[Attribute] | None,
) -> Stmt:
    return function(loc, prefixes, name, dummies, suffixes, "subroutine")


def entry(
    loc: Location, name: Name, dummies: list[Name] | None, suffixes: list[Attribute] | None
) -> Stmt:
    return tree.Entry(loc, name, dummies or [], *_suffixes(suffixes))


def interface(loc: Location, name: Name | None) -> Stmt:
    return Opening(loc, "interface", tree.Interface(loc, name, False, [], []))


def abstract_interface(loc: Location) -> Stmt:
    return Opening(loc, "interface", tree.Interface(loc, None, True, [], []))


def derived_type(
    loc: Location, attributes: list[Attribute] | None, name: Name, parameters: list[Name] | None
) -> Stmt:
    for parameter in parameters or ():
        if not isinstance(parameter, Name):
            raise CompileError(parameter.loc, "expected the name of a type parameter")
    attributes = check_attributes(attributes, "a type")
    return Opening(loc, "type", tree.DerivedType(loc, name, attributes, [], [], parameters))


def enum(loc: Location, binding: Attribute, name: Name | None) -> Stmt:
    check_attributes([binding], "an enumeration")
    return Opening(loc, "enum", tree.Enum(loc, [], name))


def enumeration_type(loc: Location, attributes: list[Attribute] | None, name: Name) -> Stmt:
    attributes = check_attributes(attributes, "an enumeration type")
    return Opening(loc, "enumeration type", tree.Enum(loc, [], name, attributes))


def structure(loc: Location, name: Name | None, fields: list[tree.Entity] | None) -> Stmt:
    return Opening(loc, "structure", markers.Structure(loc, name, fields or []))


def union(loc: Location) -> Stmt:
    return Opening(loc, "union", tree.Union(loc, []))


def union_map(loc: Location) -> Stmt:
    return Opening(loc, "map", markers.Structure(loc, None, []))
