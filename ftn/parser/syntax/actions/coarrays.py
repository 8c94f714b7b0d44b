"""Builds codimensions, image selectors and image control statements."""

from ftn.parser import tree
from ftn.parser.syntax import markers
from ftn.parser.syntax.actions.declarations import array_spec, entity, one_of
from ftn.parser.tree import Entity, Expr, Name, Specifier, Stmt
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location


def coindex(loc: Location, base: Expr, args: list[Expr]) -> Expr:
    return tree.Coindex(base.loc, base, args)


def codimension(loc: Location, word: Name, cobounds: list[Expr]) -> tree.Attribute:
    return tree.Attribute(word.loc, one_of(word, ["codimension"]), shape=array_spec(cobounds))


def coarray_entity(
    loc: Location,
    name: Name,
    bounds: list[Expr] | None,
    cobounds: list[Expr],
    length: Expr | None = None,
    initialized: Entity | None = None,
) -> Entity:
    result = entity(loc, name, bounds, length, initialized)
    result.coshape = array_spec(cobounds)
    return result


def image_control(loc: Location, word: Name, specifiers: list[Specifier] | None) -> Stmt:
    return tree.ImageControl(loc, word.name, specifiers or [])


def critical(loc: Location, specifiers: list[Specifier] | None) -> Stmt:
    return markers.Opening(loc, "critical", tree.Critical(loc, specifiers or [], []))


def change_team(loc: Location, items: list[Specifier | tuple[Expr, Expr]]) -> Stmt:
    construct = tree.ChangeTeam(loc, [], [], [])
    for item in items:
        match item:
            case Specifier():
                construct.specifiers.append(item)
            case tree.Coindex(base=Name() as name, args=cobounds), selector:
                declared = coarray_entity(name.loc, name, None, cobounds)
                construct.associations.append((declared, selector))
            case other, _:
                raise CompileError(other.loc, "expected 'name[cobounds] => coarray'")
    return markers.Opening(loc, "team", construct)


def end_team(loc: Location, specifiers: list[Specifier] | None, name: Name | None) -> Stmt:
    return markers.End(loc, "team", name, specifiers)
