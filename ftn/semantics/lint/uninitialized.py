"""Variables that are read before anything has set them.

One forward sweep keeps two sets of variables: those that some path has set, and those that some
path has not. Setting any part of an array or a structure sets it. A warning is a claim about a
path, so the sweep leaves out the paths that programmers know cannot happen:

    do i = 1, n; last = a(i); end do    ! a loop is taken to run
    if (debug) start = now()
    if (debug) print *, start           ! the test names what the earlier one did
    if (x > 0) then; found = .true.; at = i; end if
    if (found) print *, at              ! it names what was set along with `at`
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, nesting
from ftn.semantics.context import Context
from ftn.semantics.directives.nodes import Directive, LoopNest
from ftn.semantics.lint import allocation, events
from ftn.semantics.lint.events import Event
from ftn.semantics.offload.nodes import Data
from ftn.semantics.tree import Variable
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options

WARNINGS = ("uninitialized", "maybe-uninitialized", "unused-dummy-argument")


class _State(NamedTuple):
    """Each set has a bit for each variable."""

    set: int
    unset: int
    is_reachable: bool = True

    def join(self, other: "_State") -> "_State":
        is_reachable = self.is_reachable or other.is_reachable
        return _State(self.set | other.set, self.unset | other.unset, is_reachable)

    def setting(self, bits: int) -> "_State":
        return _State(self.set | bits, self.unset & ~bits) if self.is_reachable else self


_UNREACHABLE = _State(0, 0, False)
_LOOPS = tree.Do | tree.DoWhile | tree.DoConcurrent | LoopNest


def check(procedure: tree.Procedure, ctx: Context) -> None:
    assert procedure.inner is not None
    body, diagnostics = procedure.body or [], ctx.diagnostics
    inner = [statement for each in procedure.internals for statement in each.body or ()]
    hosted = accesses.written(inner)
    passed_over = hosted | allocation.check(procedure, diagnostics)
    scopes = [
        procedure.inner,
        *(s.scope for s in nesting.statements(body) if isinstance(s, tree.Block)),
    ]
    followed = [
        variable
        for scope in scopes
        for variable in scope.variables
        if variable not in passed_over and _starts_undefined(variable, ctx.options)
    ]
    sweep = _Sweep(procedure, followed, diagnostics)
    at_end = sweep.run(body)
    written = accesses.written(body) | hosted
    for dummy in procedure.dummies if at_end.is_reachable else ():
        if sweep.bit(dummy) and dummy not in written and not dummy.allocatable:
            message = f"'{dummy.name}' has INTENT(OUT), but is never set"
            is_guess = not dummy.type.is_intrinsic or dummy.optional
            diagnostics.warning("unused-dummy-argument", dummy.loc, message, is_guess=is_guess)
    result = procedure.result
    if result is not None and at_end.unset & sweep.bit(result):
        if result not in written:
            message = f"the result of '{procedure.name}' is never set"
            diagnostics.warning("return-type", procedure.loc, message, is_guess=True)
        elif not _has_own_guard(result):
            message = f"'{procedure.name}' may return without setting its result"
            diagnostics.warning("maybe-uninitialized", procedure.loc, message)


def _has_own_guard(variable: Variable) -> bool:
    """A count or ALLOCATED usually tells the program whether it was set."""
    return variable.allocatable or variable.array is not None


def _starts_undefined(variable: Variable, options: Options) -> bool:
    """And whether only its own name can set it, or one that a statement gives it."""
    if variable.dummy and variable.intent != "out":
        return False
    if variable.save or variable.storage or variable.data or variable.cray_pointer:
        return False
    if variable.volatile or variable.asynchronous or variable.residence or variable.marks:
        return False
    filled = (options.init_real, options.init_integer, options.init_logical, options.init_character)
    if not variable.dummy and (options.save_locals or any(each is not None for each in filled)):
        return False
    if variable.pointer:
        return True
    size = tree.element_count(tree.declared_shape(variable))
    if size == 0 or tree.constant_length(variable.type) == 0:
        return False
    derived = variable.type.derived
    if derived is None or variable.type.polymorphic:
        return variable.type.is_intrinsic
    parts = list(tree.owned_components(derived))
    has_start = any(p.allocatable or p.type_parameter for p in parts) or not derived.size
    return not (has_start or tree.has_default_initialization(derived))


class _Sweep:
    def __init__(
        self, procedure: tree.Procedure, followed: list[Variable], diagnostics: Diagnostics
    ) -> None:
        self._diagnostics = diagnostics
        self._bits = {variable: 1 << number for number, variable in enumerate(followed)}
        self._events: dict[tree.Stmt, list[Event]] = {}
        self._written: dict[tree.Stmt, set[Variable]] = {}
        # For each variable, those that are set or not according to its value.
        self._decided_by: dict[Variable, int] = {}
        self._jumps: dict[tuple[type, object] | int, _State] = {}  # by where they lead
        self._returned = _UNREACHABLE
        self._reported = 0
        # What an earlier iteration may have set, where the first iteration need not come.
        self._carried = 0
        self._in_loops = 0  # what the loops around the statement set
        self._looped = 0  # after a label that a later statement branches to, all that is set
        body = procedure.body or []
        self._repeated = nesting.backward_labels(body)
        self._all_written = self._started = 0
        self._on_entry = _State(0, (1 << len(followed)) - 1)

    def bit(self, variable: Variable) -> int:
        return self._bits.get(variable, 0)

    def run(self, body: Sequence[tree.Stmt]) -> _State:
        self._all_written = self._mask(v for each in body for v in self._writes(each))
        self._started = self._mask(v for s in nesting.statements(body) for v in self._starts(s))
        return self._block(body, self._on_entry).join(self._returned)

    def _mask(self, variables: Iterable[Variable]) -> int:
        return reduce(or_, map(self.bit, variables), 0)

    def _own_events(self, statement: tree.Stmt) -> list[Event]:
        if statement not in self._events:
            self._events[statement] = list(_events_of(statement))
        return self._events[statement]

    def _starts(self, statement: tree.Stmt) -> set[Variable]:
        """What it can give a first value, as `n = n + 1` cannot."""
        found = self._own_events(statement)
        updated = {e.variable for e in found if not e.sets and isinstance(statement, tree.Assign)}
        return {event.variable for event in found if event.sets} - updated

    def _writes(self, statement: tree.Stmt) -> set[Variable]:
        """With those of the statements inside it."""
        if statement not in self._written:
            own = {event.variable for event in self._own_events(statement) if event.sets}
            inner = (self._writes(each) for block in nesting.blocks(statement) for each in block)
            self._written[statement] = own.union(*inner)
        return self._written[statement]

    def _block(self, body: Sequence[tree.Stmt], state: _State) -> _State:
        for statement in body:
            state = self._statement(statement, state)
        return state

    def _statement(self, statement: tree.Stmt, state: _State) -> _State:
        state = self._evaluate(statement, state)
        match statement:
            case tree.Label():
                state = state.join(self._jumps.pop(statement.number, _UNREACHABLE))
                if statement.number in self._repeated:
                    self._looped = self._all_written
                    if not state.is_reachable:
                        state = _State(self._all_written, 0)
            case tree.Entry():
                # Old codes count on what the call of another entry has left.
                state = _State(self._all_written, 0).join(state._replace(unset=0))
            case tree.Goto():
                return self._jump(statement.number, state)
            case tree.Exit() | tree.Cycle():
                return self._jump((statement.__class__, statement.construct), state)
            case tree.Return():
                self._returned = self._returned.join(state)
                return _UNREACHABLE
            case tree.Stop() | tree.CallStmt(call=tree.IntrinsicCall(name="abort" | "exit")):
                return _UNREACHABLE
            case _ if nesting.blocks(statement):
                state = self._construct(statement, state)
            case _:
                for goto in getattr(statement, "branches", {}).values():
                    self._jump(goto.number, state)
        return state

    def _jump(self, target: tuple[type, object] | int, state: _State) -> _State:
        self._jumps[target] = state.join(self._jumps.get(target, _UNREACHABLE))
        return _UNREACHABLE

    def _evaluate(self, statement: tree.Stmt, state: _State) -> _State:
        excused = (self._carried | self._looped) & self._started
        for variable, sets, loc in self._own_events(statement):
            bit = self.bit(variable)
            if sets:
                state = state.setting(bit)
            elif bit & state.unset and not bit & (self._reported | excused):
                if bit & state.set and _has_own_guard(variable):
                    continue
                self._reported |= bit
                notes = [(variable.loc, "it is declared here")] * (variable.loc[:2] != loc[:2])
                name, verb = ("maybe-uninitialized", "may be") if bit & state.set else _SURE
                message = f"'{variable.name}' {verb} used before it is set"
                self._diagnostics.warning(name, loc, message, notes)
        return state

    def _construct(self, statement: tree.Stmt, state: _State) -> _State:
        construct, written = getattr(statement, "construct", None), self._writes(statement)
        outer = self._carried, self._in_loops
        if isinstance(statement, _LOOPS):
            self._in_loops |= self._mask(written)
            last = self._block(statement.body, state)
            last = last.join(self._jumps.pop((tree.Cycle, construct), _UNREACHABLE))
            is_endless = isinstance(statement, tree.DoWhile) and _always_holds(statement.condition)
            after = _UNREACHABLE if is_endless else last if last.is_reachable else state
            # A search is taken to find, and a later iteration to set what the first one does not.
            left = self._jumps.pop((tree.Exit, construct), _UNREACHABLE)
            state = after.join(left).setting(self._mask(written))
        elif isinstance(statement, tree.If | tree.SelectCase | tree.SelectType | tree.SelectRank):
            self._carried |= self._in_loops
            state = self._choice(statement, state)
        else:
            if isinstance(statement, Directive):
                # Threads and tasks keep no order, and races have warnings of their own.
                state = state.setting(self._mask(written))
            for block in nesting.blocks(statement):
                state = self._block(block, state)
        self._carried, self._in_loops = outer
        return state.join(self._jumps.pop((tree.Exit, construct), _UNREACHABLE))

    def _choice(self, statement: tree.Stmt, state: _State) -> _State:
        tested = {event.variable for event in self._own_events(statement)}
        decided = reduce(or_, (self._decided_by.get(each, 0) for each in tested), 0) & state.set
        inside = state.setting(decided)
        blocks = nesting.blocks(statement)
        ends = [self._block(block, inside) for block in blocks]
        may_leave = not all(end.is_reachable for end in ends)
        if len(blocks) > 1:
            pairs = zip(blocks, ends, strict=True)
            ends = [end._replace(unset=0) if _may_stop(block) else end for block, end in pairs]
        if not nesting.always_runs_a_block(statement):
            ends.append(inside if may_leave else state)
        written = self._writes(statement)
        mask = self._mask(written)
        for variable in tested | written if mask else ():
            self._decided_by[variable] = self._decided_by.get(variable, 0) | mask
        return reduce(_State.join, ends)


_SURE = "uninitialized", "is"


def _events_of(statement: tree.Stmt) -> Iterable[Event]:
    """Not those of the statements inside it."""
    if isinstance(statement, Directive):
        found = [
            Event(entry.variable, False, entry.loc)
            for entry in statement.sharing.values()
            if entry.operator is not None
        ]
        moved = statement.maps if isinstance(statement, Data) else []
        others = tree.variables_in([*statement.clauses, *moved])
        return found + [Event(variable, True, statement.loc) for variable in others]
    if not nesting.blocks(statement):
        return events.of([statement])
    header = nesting.header(statement)
    if isinstance(statement, tree.Associate | tree.SelectType | tree.SelectRank):
        named = [each for each in header if isinstance(each, tree.Expr) and tree.is_variable(each)]
        aliased = filter(None, map(tree.base_variable, named))
        return [*(Event(each, True, statement.loc) for each in aliased), *events.of(header)]
    return events.of(header)


def _always_holds(condition: tree.Expr | None) -> bool:
    return condition is None or bool(tree.constant_int(condition))


def _may_stop(block: list[tree.Stmt]) -> bool:
    """Whether it may well be the branch that reports an error, by a call that never returns."""
    return bool(block) and isinstance(block[-1], tree.CallStmt)
