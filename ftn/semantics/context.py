"""Where analysis stands: the scope at hand, and what its names and labels mean."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ftn.parser import tree as syntax
from ftn.semantics import names, tree
from ftn.semantics.tree import Category, Scope, ScopeKind, Type
from ftn.support.diagnostics import (
    AlreadyReportedError,
    CompileError,
    Diagnostics,
    did_you_mean,
)
from ftn.support.options import Options
from ftn.support.records import record
from ftn.support.source import Location

if TYPE_CHECKING:
    from ftn.parser.directives.splitting import Leaf


_State = TypeVar("_State")


@record
class Labels:
    """The statement labels of one subprogram. Analysis of its body fills this in."""

    defined: dict[int, Location] = field(default_factory=dict)
    targets: dict[int, Location] = field(default_factory=dict)  # with the first branch to each
    formats: dict[int, str] = field(default_factory=dict)  # the text, parentheses included
    assigned: set[int] = field(default_factory=set)  # those that ASSIGN statements name


class Dispatcher(Protocol):
    """The calls that go up the layers, as Fortran's grammar is recursive: a declaration holds
    expressions, and an expression may hold a type. `ftn.semantics.dispatch` describes each."""

    def expression(self, node: syntax.Expr, ctx: Context) -> tree.Expr: ...
    def statement(self, node: syntax.Stmt, ctx: Context) -> tree.Stmt | list[tree.Stmt]: ...
    def declarative(self, node: syntax.Directive, ctx: Context) -> None: ...
    def leaf(self, leaf: Leaf, ctx: Context) -> list[tree.Stmt]: ...
    def type_spec(self, node: syntax.TypeSpec, ctx: Context) -> Type: ...
    def instance(
        self, origin: tree.DerivedType, node: syntax.TypeSpec, indirect: bool, ctx: Context
    ) -> Type: ...

    def fold(self, expr: tree.Expr) -> tree.Expr: ...
    def intrinsic(
        self, name: str, arguments: Sequence[tree.Expr], loc: Location, ctx: Context
    ) -> tree.Expr: ...
    def intrinsic_functions(self) -> list[str]: ...
    def variant(
        self, base: tree.Procedure, loc: Location, ctx: Context
    ) -> tuple[tree.Procedure, tree.Expr | None]: ...
    def check_atomic_order(self, loc: Location, ctx: Context) -> None: ...


class FoundModule(Protocol):
    scope: Scope
    requires: int


class Modules(Protocol):
    """What analysis asks of `ftn.semantics.modules.library`, which itself analyzes source."""

    failed: set[str]

    def find(self, key: str, loc: Location, is_intrinsic: bool | None = None) -> FoundModule: ...
    def define(self, key: str, scope: Scope, loc: Location, has_submodules: bool) -> None: ...


class Context:
    def __init__(
        self,
        options: Options,
        diagnostics: Diagnostics,
        unit: tree.Unit,
        dispatch: Dispatcher,
        open_library: Callable[[Context], Modules],
    ) -> None:
        self.dispatch = dispatch
        self._open_library = open_library
        self.options = options
        self.diagnostics = diagnostics
        self.unit = unit
        self.scope = Scope(ScopeKind.BLOCK_DATA, "")
        # These three start afresh in each subprogram.
        self.procedure: tree.Procedure | None = None
        self.labels = Labels()
        self.constructs: list[Any] = []  # those around the statement at hand, innermost last
        # An internal procedure's bounds may name variables that the host's body has yet to imply.
        self.implicit_owner: Scope | None = None
        self.states: dict[type, Any] = {}
        self.uses_devices = False
        self.has_coindexing = False
        self.wants_constant = False  # the expression at hand must be one
        self.referenced: set[tree.Variable] = set()  # scalars that have been used as variables
        self.implicit_calls: list[tree.Call] = []
        self.calls_in_loops: list[tuple[tree.Call, tree.Variable]] = []  # that can see its variable
        self.interface_bodies: list[tree.Procedure] = []  # of external procedures
        self.unfinished_types: set[tree.DerivedType] = set()  # whose components are being added
        self.waiting_types: list[tree.DerivedType] = []  # instances to define once there are none
        self.use_resolver = names.UseResolver()
        self.link_names: dict[str, Location] = {}  # of what this file defines
        self.commons: dict[str, tree.CommonBlock] = {}  # the first of each link name

        self.default_integer = Type(Category.INTEGER, options.default_integer_kind)
        self.default_logical = Type(Category.LOGICAL, options.default_integer_kind)
        self.default_unsigned = Type(Category.UNSIGNED, options.default_integer_kind)
        real, double = options.default_real_kind, options.default_double_kind
        self.default_real = Type(Category.REAL, options.real_kinds.get(4, 4) if real == 4 else real)
        self.default_complex = Type(Category.COMPLEX, self.default_real.kind)
        self.default_double = Type(Category.REAL, self.promoted(Category.REAL, double))
        self.default_character = Type(Category.CHARACTER, 1, tree.integer_constant(1))

    def promoted(self, category: Category, kind: int) -> int:
        """What a kind in the source means under -freal-4-real-8 and its like."""
        is_real = category in (Category.REAL, Category.COMPLEX)
        return self.options.real_kinds.get(kind, kind) if is_real else kind

    def state(self, kind: type[_State]) -> _State:
        """What some directives keep for the whole file, made when it is first asked for."""
        if kind not in self.states:
            self.states[kind] = kind()
        state: _State = self.states[kind]
        return state

    @cached_property
    def library(self) -> Modules:
        return self._open_library(self)

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[Scope]:
        outer, self.scope = self.scope, scope
        try:
            yield scope
        finally:
            self.scope = outer

    @contextmanager
    def nested_scope(self, kind: ScopeKind = ScopeKind.CONSTRUCT) -> Iterator[Scope]:
        with self.inside(Scope(kind, "", self.scope)) as scope:
            yield scope

    @contextmanager
    def subprogram(self, scope: Scope) -> Iterator[None]:
        """Analyze in the scope of a program unit or subprogram, whatever was under way."""
        outer = (
            self.scope,
            self.procedure,
            self.labels,
            self.constructs,
            self.implicit_owner,
        )
        self.scope, self.procedure = scope, scope.procedure
        self.labels, self.constructs, self.implicit_owner = Labels(), [], None
        try:
            yield
        finally:
            (
                self.scope,
                self.procedure,
                self.labels,
                self.constructs,
                self.implicit_owner,
            ) = outer

    @property
    def unit_scope(self) -> Scope:
        """The innermost scope that is not a construct's: where implicit declarations go."""
        scope = self.scope
        while scope.parent and scope.kind in tree.INNER_SCOPES:
            scope = scope.parent
        return scope

    def lookup(self, name: str, loc: Location | None = None) -> tree.Symbol | None:
        """What a name means here. `loc` is for the error about an ambiguous one.

        A Generic comes with every accessible specific, the innermost scope's first. A key that
        does not start with a letter passes through USE whatever ONLY and PRIVATE say.
        """
        symbol = self.scope.names.get(name)
        if symbol.__class__ is tree.Variable:
            return symbol
        symbol = self.peek(name, loc)
        if symbol is not None:
            names.complete(symbol, loc)
        return symbol

    def peek(self, name: str, loc: Location | None = None) -> tree.Symbol | None:
        """Like `lookup`, but a type or procedure may be incomplete."""
        return self.use_resolver.lookup(self.scope, name, loc)

    def complete(self, symbol: tree.Symbol, loc: Location | None = None) -> None:
        """Analyze a procedure's declarations now, if that is still to do, and refuse one that
        cannot be used. `lookup` sees to this, but not for bindings and procedure components."""
        names.complete(symbol, loc)

    def resolve(self, name: str, loc: Location) -> tree.Symbol:
        """What a name means here; an unknown one becomes an implicitly typed variable."""
        return self.lookup(name, loc) or self.declare_implicitly(name, loc)

    def declare(self, symbol: tree.Symbol) -> None:
        """Name a symbol in the scope at hand, without making that scope own its storage."""
        symbol.scope = self.scope
        self.scope.names[symbol.name] = symbol

    def declare_implicitly(self, name: str, loc: Location) -> tree.Variable:
        scope = self.implicit_owner or self.unit_scope
        with self.inside(scope):
            variable = tree.Variable(name, loc, self.implicit_type(name, loc), scope=scope)
        variable.save = scope.save_all
        scope.names[name] = variable
        scope.variables.append(variable)
        return variable

    def implicit_rule(self, name: str) -> Type | None:
        letter = name[0]
        scope: Scope | None = self.scope
        while scope is not None:
            if letter in scope.implicit:
                return scope.implicit[letter]
            inherits = scope.kind not in (ScopeKind.INTERFACE, ScopeKind.SUBMODULE)
            scope = scope.parent if inherits else None
        if self.options.implicit_none:
            return None
        return self.default_integer if "i" <= letter <= "n" else self.default_real

    def implicit_type(self, name: str, loc: Location, is_function: bool = False) -> Type:
        """The type that the first letter gives; an error, once, under IMPLICIT NONE."""
        type = self.implicit_rule(name)
        if type is not None:
            if type.derived is not None and type.derived.origin is not None:
                self.complete(type.derived)
            return type
        symbol = self.unit_scope.names.get(name)
        if symbol is not None and symbol.erroneous:
            raise AlreadyReportedError
        known = names.visible_names(self.scope)
        if is_function:
            known.update(self.dispatch.intrinsic_functions())
        hint = did_you_mean(name, known - {name})
        names.mark_erroneous(self.unit_scope, name, loc)
        raise CompileError(loc, f"'{name}' has no type, and IMPLICIT NONE is in effect{hint}")

    def may_be_procedure(self, variable: tree.Variable) -> bool:
        """Whether only a type was declared, so that `name(...)` may yet make it a function."""
        return (
            variable.array is None
            and variable.coshape is None
            and variable.init is None
            and variable.intent is None
            and variable.type.category is not Category.PROCEDURE
            and not (variable.result or variable.allocatable or variable.pointer or variable.value)
            and not (variable.target or variable.data or variable.storage or variable.selector)
        )

    def retract(self, variable: tree.Variable, symbol: tree.Symbol) -> None:
        """What was declared with only a type has turned out to be `symbol`, not a variable."""
        scope = variable.scope or self.unit_scope
        if variable in scope.variables:
            scope.variables.remove(variable)
        symbol.scope = scope
        scope.names[variable.name] = symbol

    def external(self, name: str, loc: Location, function: bool) -> tree.Procedure | tree.Variable:
        """The procedure that a function reference or a CALL names, declared now if need be.

        The name must be unknown, a variable that `may_be_procedure`, or a procedure. The answer
        is a Variable of procedure type for a dummy or a pointer. An implicit interface that had
        no result gains one when it is referenced as a function.
        """
        symbol = self.lookup(name, loc)
        if symbol is None:
            self._check_implicit_external(name, loc)
            result = self.implicit_type(name, loc, is_function=True) if function else None
            symbol = self.implicit_interface(name, loc, result)
            symbol.scope = self.unit_scope
            self.unit_scope.names[name] = symbol
        elif isinstance(symbol, tree.Variable) and self.may_be_procedure(symbol):
            self._check_implicit_external(name, loc)
            interface = self.implicit_interface(name, loc, symbol.type if function else None)
            if symbol.dummy:
                symbol.type = Type(Category.PROCEDURE, interface=interface)
            elif not function:
                raise CompileError(loc, f"'{name}' has a type, so it is not a subroutine")
            else:
                self.retract(symbol, interface)
                symbol = interface
        if isinstance(symbol, tree.Procedure):
            procedure = symbol
        elif isinstance(symbol, tree.Variable) and symbol.type.interface is not None:
            procedure = symbol.type.interface
        else:
            raise CompileError(loc, f"'{name}' is not a {'function' if function else 'subroutine'}")
        if function and not procedure.explicit and procedure.result is None:
            procedure.result = tree.Variable(name, loc, self.implicit_type(name, loc), result=True)
        return symbol

    def implicit_interface(self, name: str, loc: Location, result: Type | None) -> tree.Procedure:
        variable = tree.Variable(name, loc, result, result=True) if result else None
        return tree.Procedure(name, loc, self.external_name(name), result=variable, explicit=False)

    def external_name(self, name: str) -> str:
        """What the linker calls an external procedure or a common block."""
        return name + "_" if self.options.underscoring else name

    def _check_implicit_external(self, name: str, loc: Location) -> None:
        if not all(scope.implicit_externals for scope in names.hosts(self.scope)):
            message = f"'{name}' is not declared EXTERNAL, as IMPLICIT NONE (EXTERNAL) requires"
            raise CompileError(loc, message)
