"""Finding what a name means: local declarations, then USE, then the host.

USE copies nothing. A name is sought in the used modules when it is first asked for, so that the
cost follows the names that a program mentions, not those that it could.
"""

import re
from collections.abc import Iterator
from dataclasses import field

from ftn.semantics import generic_checks, tree
from ftn.semantics.tree import Scope, Symbol
from ftn.support.diagnostics import AlreadyReportedError, CompileError
from ftn.support.records import record
from ftn.support.source import Location

# Which of a scope's USE statements list a name, or lead to all of a module's names.
_Routes = dict[str | Scope, list[int]]
_MANY_USES = 64  # with fewer, trying each is cheaper than finding the routes
# What Fortran 2023 and UNSIGNED add to the intrinsic modules. Programs had defined these names.
_NEWCOMERS = (
    r"c_uint\w+|c_unsigned\w*|uint\d+|logical\d+|real16|notify_type|f_c_string|c_f_strpointer"
    r"|ieee_(max|min)(_mag)?"
)


@record
class Ambiguous(Symbol):
    """Different things that USE gives one name: an error only if the name is referenced."""

    meanings: list[Symbol] = field(default_factory=list)


def hosts(scope: Scope | None) -> Iterator[Scope]:
    """A scope and those around it, innermost first."""
    while scope is not None:
        yield scope
        scope = scope.parent


def declared_in(scope: Scope, name: str) -> Symbol | None:
    """What the scope itself declares under a name, analyzed now if it has not been."""
    if name in scope.pending:
        scope.pending.pop(name)()
    return scope.names.get(name)


def mark_erroneous(scope: Scope, name: str, loc: Location) -> None:
    scope.names[name] = Symbol(name, loc, erroneous=True)


def complete(symbol: Symbol, loc: Location | None = None) -> None:
    if symbol.pending is not None:
        pending, symbol.pending = symbol.pending, None
        pending()
    if symbol.erroneous:
        raise AlreadyReportedError
    if symbol.unusable:
        raise CompileError(loc or symbol.loc, symbol.unusable)
    if isinstance(symbol, tree.Generic):
        for part in [symbol.derived, *symbol.specifics]:
            if part is not None and (part.pending or part.erroneous):
                complete(part)


def is_directive_key(name: str) -> bool:
    return not name[0].isalpha()


def is_public(module: Scope, name: str) -> bool:
    return module.access.get(name, module.public_by_default) or is_directive_key(name)


def visible_names(scope: Scope) -> set[str]:
    """Candidates for a spelling suggestion."""
    found: set[str] = set()
    for host in hosts(scope):
        found.update(host.names, host.pending)
        for use in host.uses:
            found.update(use.listed)
            if use.everything:
                own = [*use.module.names, *use.module.pending]
                found.update(name for name in own if is_public(use.module, name))
    return found


class UseResolver:
    def __init__(self) -> None:
        # The known modules that declare or list each name: other names need no search.
        self._sources: dict[str, list[Scope]] = {}
        self._routes: dict[tuple[Scope, int], _Routes] = {}

    def add_module(self, module: Scope) -> None:
        listed = [name for use in module.uses for name in use.listed]
        for name in {*module.names, *module.pending, *listed}:
            self._sources.setdefault(name, []).append(module)

    def lookup(self, start: Scope, name: str, loc: Location | None) -> Symbol | None:
        scope: Scope | None = start
        while scope is not None:
            symbol = self.in_scope(scope, name)
            sees_host = scope.imports is None or name in scope.imports
            scope = scope.parent if sees_host else None
            if symbol is None:
                continue
            if isinstance(symbol, Ambiguous):
                owners = " and ".join(f"'{s.scope.name}'" for s in symbol.meanings if s.scope)
                message = f"'{name}' is ambiguous: modules {owners} both give it"
                raise CompileError(loc or symbol.loc, message)
            if isinstance(symbol, tree.Generic) and scope is not None:
                return self._with_host_specifics(symbol, scope, name)
            return symbol
        return None

    def _with_host_specifics(self, generic: tree.Generic, host: Scope, name: str) -> Symbol:
        try:
            outer = self.lookup(host, name, None)
        except CompileError:
            return generic
        is_extended = isinstance(outer, tree.Generic | tree.DerivedType)
        return _merge(generic, outer) if outer and is_extended else generic

    def in_scope(self, scope: Scope, name: str) -> Symbol | None:
        """What a name means by declaration or USE, hosts apart."""
        local = declared_in(scope, name)
        if not scope.uses:
            return local
        if local is None:
            return self.used(scope, name)
        if isinstance(local, tree.Generic | tree.DerivedType):
            used = self.used(scope, name)
            if used is not None and isinstance(merged := _merge(local, used), tree.Generic):
                return merged
        return local

    def used(self, scope: Scope, name: str) -> Symbol | None:
        """What the scope's USE statements make of a name."""
        if name in scope.found:
            return scope.found[name]
        uses = self._uses_that_may_give(scope, name)
        if not uses:
            return None
        found: Symbol | None = None
        for use in uses:
            originals = use.listed.get(name, [])
            if is_directive_key(name) or (use.everything and name not in use.renamed):
                originals = [*originals, name]
            for original in originals:
                if symbol := self.exported(use.module, original):
                    found = symbol if found is None else _merge_used(found, symbol)
        scope.found[name] = found
        return found

    def _uses_that_may_give(self, scope: Scope, name: str) -> list[tree.Use]:
        count, sources = len(scope.uses), self._sources.get(name, ())
        if count < _MANY_USES or is_directive_key(name):
            return scope.uses if sources else [use for use in scope.uses if name in use.listed]
        if (scope, count) not in self._routes:
            self._routes[scope, count] = _find_routes(scope.uses)
        routes = self._routes[scope, count]
        positions = {position for key in (name, *sources) for position in routes.get(key, ())}
        return [scope.uses[position] for position in sorted(positions)]

    def exported(self, module: Scope, name: str) -> Symbol | None:
        return self.in_scope(module, name) if is_public(module, name) else None


def _find_routes(uses: list[tree.Use]) -> _Routes:
    routes: _Routes = {}
    for position, use in enumerate(uses):
        reached: set[str | Scope] = set(use.listed)
        pending = [use]
        while pending:
            each = pending.pop()
            if each.everything and each.module not in reached:
                reached.add(each.module)
                pending += each.module.uses
        for key in reached:
            routes.setdefault(key, []).append(position)
    return routes


def gives_way(symbol: Symbol) -> bool:
    """Whether a program's own meaning for the name wins over this one."""
    module = symbol.scope.name if symbol.scope else ""
    is_intrinsic = module in ("iso_c_binding", "iso_fortran_env", "ieee_arithmetic")
    return is_intrinsic and re.fullmatch(_NEWCOMERS, symbol.name) is not None


def _merge_used(first: Symbol, second: Symbol) -> Symbol:
    if first is not second and gives_way(first) != gives_way(second):
        return second if gives_way(first) else first
    merged = _merge(first, second)
    if merged is not first and isinstance(first, tree.Generic) and isinstance(second, tree.Generic):
        _check_when_referenced(merged, first, second)
    return merged


def _check_when_referenced(merged: tree.Symbol, first: tree.Generic, second: tree.Generic) -> None:
    """Two modules' generics of one name may conflict, as long as nothing references it."""

    def check() -> None:
        complete(first)
        added = [
            tree.interface_of(each) for each in second.specifics if each not in first.specifics
        ]
        merged.unusable = merged.unusable or generic_checks.conflict(merged, added, first)

    # Any operation on derived types looks its operator up, so that would not be a reference.
    if "(" in merged.name:
        merged.marks["unchecked"] = True
    else:
        merged.pending = check


def _merge(first: Symbol, second: Symbol) -> Symbol:
    """The meaning of a name that stands for both."""
    if first is second or is_directive_key(first.name) or _are_same_procedure(first, second):
        return first
    pair = (first, second)
    generics = [symbol for symbol in pair if isinstance(symbol, tree.Generic)]
    types = [symbol for symbol in pair if isinstance(symbol, tree.DerivedType)]
    if generics and len(generics) + len(types) == 2:
        specifics = list(dict.fromkeys(s for generic in generics for s in generic.specifics))
        derived = next((g.derived for g in generics if g.derived), types[0] if types else None)
        merged = tree.Generic(first.name, first.loc, specifics, derived, scope=first.scope)
        merged.unusable = next((g.unusable for g in generics if g.unusable), None)
        return merged
    if len(generics) == 1 and any(
        isinstance(symbol, tree.IntrinsicName) or symbol in generics[0].specifics for symbol in pair
    ):
        return generics[0]
    for symbol in pair:
        if symbol.erroneous or isinstance(symbol, Ambiguous):
            return symbol
    return Ambiguous(first.name, first.loc, [first, second])


def _are_same_procedure(first: Symbol, second: Symbol) -> bool:
    if isinstance(first, tree.IntrinsicName) and isinstance(second, tree.IntrinsicName):
        return first.name == second.name
    if isinstance(first, tree.Procedure) and isinstance(second, tree.Procedure):
        return first.link_name == second.link_name and not (first.abstract or second.abstract)
    return False
