"""What the first reading of a specification part has gathered."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import field

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.context import Context
from ftn.semantics.generic_checks import Specifics
from ftn.support.diagnostics import AlreadyReportedError, CompileError
from ftn.support.records import record
from ftn.support.source import Location


@record
class Declared:
    """All that statements say about one variable, constant, component or declared procedure."""

    name: str
    loc: Location
    type: syntax.TypeSpec | None = None
    length: syntax.Expr | None = None
    shape: syntax.ArraySpec | None = None
    coshape: syntax.ArraySpec | None = None
    init: syntax.Expr | None = None
    points: bool = False
    # Those written, and common, pointee and cray_pointer; a PROCEDURE statement gives external.
    attributes: dict[str, syntax.Attribute] = field(default_factory=dict)
    interface: syntax.Name | tree.Procedure | None = None
    variable: tree.Variable | None = None  # of a dummy or result, made with its procedure


@record
class Definition:
    """A subprogram whose body is still to be analyzed."""

    procedure: tree.Procedure
    node: syntax.Unit
    part: Part
    abandoned: bool = False  # for want of a module that it uses


@record
class Part:
    ctx: Context
    scope: tree.Scope
    unit: syntax.Unit | None = None  # None for a BLOCK
    declared: dict[str, Declared] = field(default_factory=dict)
    # Interface bodies and contained procedures, whose names a generic may hide.
    procedures: dict[str, tree.Procedure] = field(default_factory=dict)
    specifics: dict[tree.Generic, Specifics] = field(default_factory=dict)  # those checked so far
    definitions: list[Definition] = field(default_factory=list)  # those after CONTAINS
    types: list[tree.DerivedType] = field(default_factory=list)
    commons: list[tuple[syntax.Name, list[syntax.Entity]]] = field(default_factory=list)
    common_bindings: list[tuple[syntax.Entity, syntax.Attribute]] = field(default_factory=list)
    equivalences: list[list[syntax.Expr]] = field(default_factory=list)
    data: list[tuple[list[syntax.Expr], list[syntax.DataValue]]] = field(default_factory=list)
    has_separate_procedures: bool = False
    referenced_as_procedures: set[str] | None = None  # by the body; found only if needed
    # Steps that wait: until names can be looked up, until every name and implicit type is known,
    # until every symbol is built, and until every procedure's interface is.
    when_named: list[Callable[[], None]] = field(default_factory=list)
    when_gathered: list[Callable[[], None]] = field(default_factory=list)
    when_built: list[Callable[[], None]] = field(default_factory=list)
    when_complete: list[Callable[[], None]] = field(default_factory=list)

    def entity(self, name: str, loc: Location) -> Declared:
        if name not in self.declared:
            self.declared[name] = Declared(name, loc)
        return self.declared[name]

    def add(self, symbol: tree.Symbol) -> None:
        """Name a type, procedure, enumerator or namelist group."""
        self.check_is_new(symbol.name, symbol.loc)
        symbol.scope = self.scope
        self.scope.names[symbol.name] = symbol

    def check_is_new(self, name: str, loc: Location) -> None:
        if earlier := self.scope.names.get(name):
            raise redeclared(name, loc, earlier.loc)
        used = self.ctx.use_resolver.used(self.scope, name) if self.scope.uses else None
        is_structure = isinstance(used, tree.DerivedType) and used.is_structure
        may_hide = isinstance(used, tree.Generic) or is_structure
        if used is not None and not (may_hide or names.gives_way(used)):
            origin = f"module '{used.scope.name}'" if used.scope else "a module"
            raise CompileError(loc, f"'{name}' comes from {origin} and cannot be declared again")

    def run(self, steps: list[Callable[[], None]]) -> None:
        for step in steps:
            self.attempt(step)
        steps.clear()

    def attempt_all(self, steps: Iterable[Callable[[], None]]) -> None:
        """Report the failure of each, and go no further after any."""
        outcomes = [self.attempt(step) for step in steps]
        if not all(outcomes):
            raise AlreadyReportedError

    def attempt(self, step: Callable[[], None]) -> bool:
        """Take a step in this scope, from wherever it was asked for; report its failure."""
        ctx = self.ctx
        outer, ctx.scope = ctx.scope, self.scope
        try:
            step()
        except CompileError as error:
            ctx.diagnostics.add(error.diagnostic)
            return False
        except AlreadyReportedError:
            return False
        finally:
            ctx.scope = outer
        return True


def redeclared(name: str, loc: Location, earlier: Location) -> CompileError:
    if earlier.file is loc.file and earlier[1:] > loc[1:]:
        loc, earlier = earlier, loc
    return CompileError(loc, f"'{name}' is already declared", [(earlier, "it is declared here")])
