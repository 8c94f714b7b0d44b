"""Image selectors, and the statements that control images."""

from ftn.parser.tree.base import Expr, Stmt
from ftn.parser.tree.declarations import Entity
from ftn.parser.tree.statements import Construct, Specifier
from ftn.support.records import record


@record
class Coindex(Expr):
    """`base[args]`. Besides expressions, `args` may hold Keyword and, in ALLOCATE, cobounds."""

    base: Expr
    args: list[Expr]


@record
class ImageControl(Stmt):
    """`keyword (specifiers)`, where the keyword is `sync all`, `event post`, `lock` or the like."""

    keyword: str
    specifiers: list[Specifier]


@record
class Critical(Construct):
    """`critical (specifiers)`."""

    specifiers: list[Specifier]
    body: list[Stmt]


@record
class ChangeTeam(Construct):
    """`change team (team, name[cobounds] => selector, specifiers)`."""

    specifiers: list[Specifier]
    associations: list[tuple[Entity, Expr]]
    body: list[Stmt]
    end: ImageControl | None = None
