"""Statements that mean something only to the block builder, and never reach the tree."""

from ftn.parser import tree
from ftn.support.records import record


@record
class Opening(tree.Stmt):
    """Opens `construct`, which `end <keyword>` closes, or the statement labelled `terminal`."""

    keyword: str
    construct: tree.Node
    terminal: int | None = None


@record
class Part(tree.Stmt):
    """ELSE, CASE or the like: a new arm of an open construct of the class `owner`."""

    keyword: str
    owner: type[tree.Construct]
    arm: tree.Branch | tree.Case | tree.TypeGuard | tree.RankCase
    name: tree.Name | None


@record
class End(tree.Stmt):
    """`end <keyword> <name>`; the keyword of a bare END is empty."""

    keyword: str
    name: tree.Name | None
    specifiers: list[tree.Specifier] | None = None  # of END TEAM


@record
class Contains(tree.Stmt):
    """`contains`."""


@record
class ModuleProcedure(tree.Stmt):
    """A list in a generic interface, or the start of a separate module procedure."""

    names: list[tree.Name]


@record
class EndDirective(tree.Stmt):
    """`!$omp end ...` or `!$acc end ...`."""

    directive: tree.Directive


@record
class Structure(tree.Stmt):
    """`structure /name/ fields`, or `map`. Only one inside another has fields, of its own type."""

    name: tree.Name | None
    fields: list[tree.Entity]


@record
class Records(tree.Stmt):
    """`record /a/ x, /b/ y`, with a declaration for each structure."""

    declarations: list[tree.Declaration]
