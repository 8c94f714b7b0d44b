"""The memory that statements touch through the designators that they name.

A designator may stand for more memory than it names, or for other memory:

    call advance(a(i))           ! a(i:i+1), if the dummy is x(2)
    associate (col => a(:, j))
      col(k) = 0                 ! a(:, j)
    end associate
    block
      type(node) :: own
      own%count = 0              ! nothing outside the block
      own%next%count = 0         ! any target
    end block
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from ftn.semantics import tree
from ftn.semantics.analysis import accesses, callees, nesting, overlap, sequences
from ftn.semantics.directives.nodes import Attribute, Directive, LoopNest, Sharing
from ftn.semantics.offload.nodes import Loop
from ftn.semantics.tree import Expr, Variable

_JUMPS = tree.Goto | tree.Exit | tree.Cycle | tree.Return


class Condition(NamedTuple):
    test: Expr
    holds: bool
    depth: int  # how many loops are around it


class Place(NamedTuple):
    """Where a statement stands among those being analyzed."""

    statement: tree.Stmt
    number: int = 0  # in the order of the text
    loops: tuple[tree.LoopRange, ...] = ()  # those around it, outermost first
    conditions: tuple[Condition, ...] = ()  # from the IF constructs around it
    is_conditional: bool = False  # by those or by any other means
    is_repeated: bool = False  # it is in a loop of any kind, or after a label


class Effect(NamedTuple):
    """One that neither reads nor writes asks for the bounds or the status of an allocation."""

    memory: Expr  # a designator
    reads: bool
    writes: bool
    source: tree.Node  # the designator as written, or what makes the call
    place: Place
    callee: tree.Procedure | None = None  # if it is a procedure's doing

    @property
    def variable(self) -> Variable:
        variable = tree.base_variable(self.memory)
        assert variable is not None
        return variable


class DirectEffects:
    """`sharing` has the variables of which the statements see a copy, among others."""

    def __init__(self, body: Sequence[tree.Stmt], sharing: Iterable[Sharing] = ()) -> None:
        self.effects: list[Effect] = []  # in the order of the text
        self.calls: list[tuple[callees.Callee, Place]] = []
        self._own: set[Variable] = set()
        self._selectors: dict[Variable, list[Expr]] = {}
        self._targets = _pointer_targets(body)
        self._open_jumps: set[tree.Construct | int | None] = set()
        self._is_after_label = False
        self._numbers = count()
        self._add_copies(sharing)
        self._block(body, None)

    def _add_copies(self, sharing: Iterable[Sharing]) -> None:
        for entry in sharing:
            if entry.has_copy:
                self._declare([entry.variable], entry.attribute is Attribute.PRIVATE)

    def _declare(self, variables: Collection[Variable], are_undefined: bool = True) -> None:
        """A pointer that starts undefined is one more name for each target that it is given."""
        self._own.update(variables)
        for variable in variables:
            if variable.selector is not None:
                self._selectors[variable] = [variable.selector]
            elif are_undefined and (targets := self._targets.get(variable)) is not None:
                self._selectors[variable] = targets

    def _block(self, body: Sequence[tree.Stmt], inside: Place | None) -> None:
        for statement in body:
            place = (inside or Place(statement))._replace(
                statement=statement, number=next(self._numbers)
            )
            self._is_after_label |= isinstance(statement, tree.Label)
            if self._open_jumps:
                place = place._replace(is_conditional=True)
            if self._is_after_label:
                place = place._replace(is_repeated=True)
            if nesting.blocks(statement):
                self._construct(statement, place)
            else:
                self._evaluate([statement], place)

    def _construct(self, statement: tree.Stmt, place: Place) -> None:
        header = nesting.header(statement)
        is_repeated = place.is_repeated or isinstance(statement, tree.DoWhile)
        self._evaluate(header, place._replace(is_repeated=is_repeated))
        outer = set(self._own), dict(self._selectors)
        self._declare(nesting.declared(statement))
        if isinstance(statement, Directive):
            self._add_copies(statement.sharing.values())
        elif isinstance(statement, tree.DoConcurrent):
            self._declare(statement.local)
            self._declare(statement.local_init, are_undefined=False)
        elif isinstance(statement, tree.Block):
            self.calls += [(each, place) for each in callees.at_end_of(statement.scope)]
        loops = (*place.loops, *(each for each in header if isinstance(each, tree.LoopRange)))
        is_conditional = place.is_conditional or not _always_runs_its_body(statement)
        inside = Place(statement, 0, loops, (), is_conditional, is_repeated or bool(loops))
        for number, block in enumerate(nesting.blocks(statement)):
            conditions = place.conditions + _conditions(statement, number, len(loops))
            self._block(block, inside._replace(conditions=conditions))
        self._open_jumps.discard(getattr(statement, "construct", 0))
        self._own, self._selectors = outer

    def _evaluate(self, roots: Sequence[tree.Node | None], place: Place) -> None:
        passed: dict[tree.Node, Expr] = {}
        inquired: list[Expr] = []
        for node in tree.walk(roots):
            if isinstance(node, tree.VariableRef | tree.Constant | tree.Binary):
                continue
            self.calls += [(each, place) for each in callees.of(node)]
            if isinstance(node, tree.Call):
                passed |= sequences.associated(node)
            elif isinstance(node, tree.IntrinsicCall):
                inquired += accesses.inquired(node)
            elif isinstance(node, tree.Let):
                self._own.update(node.variables)
            elif isinstance(node, tree.LoopRange) and tree.is_construct_entity(node.variable):
                self._own.add(node.variable)
            elif isinstance(node, tree.Exit | tree.Cycle):
                self._open_jumps.add(node.construct)
            elif isinstance(node, _JUMPS):
                self._open_jumps.add(None)
        named, association = _only_named(place.statement), None
        if isinstance(place.statement, tree.PointerAssign):
            association = tree.whole_object(place.statement.target)
        for designator, variable, reads, writes in accesses.accesses(roots, exposing=False):
            if designator in named:
                inquired.append(designator)
            elif not (writes and variable is association and variable in self._own):
                memory = passed.get(designator, designator)
                self._add(Effect(memory, reads, writes, designator, place))
        for designator in inquired:
            if holders := [p for p in tree.parts(designator) if _is_holder(tree.named_by(p))]:
                self._add(Effect(tree.unsubscripted(holders[-1]), False, False, designator, place))

    def _add(self, effect: Effect, seen: tuple[Variable, ...] = ()) -> None:
        root, *components = tree.path_of(effect.memory)
        if root not in self._own or root.cray_pointer is not None:
            self.effects.append(effect)
            return
        selectors = self._selectors.get(root)
        if root.selector is not None and tree.whole_object(root.selector) is not None:
            self._add(effect._replace(memory=_rebased(effect.memory, root.selector)), seen)
            return
        is_lost = root.pointer and selectors is None
        for selector in selectors if selectors and root not in seen else ():
            if tree.base_variable(selector) is None:
                is_lost |= tree.is_pointer(selector)
            elif tree.is_variable(selector) and (effect.reads or effect.writes):
                # Its subscripts were evaluated elsewhere, perhaps outside the loops around this.
                place = effect.place._replace(loops=(), conditions=(), is_conditional=True)
                self._add(effect._replace(memory=selector, place=place), (*seen, root))
        if is_lost or any(component.pointer for component in components):
            targets = tree.reference(overlap.TARGETS, effect.source.loc)
            self.effects.append(effect._replace(memory=targets))


def _always_runs_its_body(statement: tree.Stmt) -> bool:
    """A loop does, for each value of its indices."""
    if isinstance(statement, tree.DoConcurrent):
        return statement.mask is None
    return isinstance(statement, tree.Do | tree.Block | tree.Associate | Loop | LoopNest)


def _conditions(statement: tree.Stmt, number: int, depth: int) -> tuple[Condition, ...]:
    """What is known in one block of a construct. A branch to a label may pass over the tests."""
    if not isinstance(statement, tree.If):
        return ()
    branch = statement.branches[number]
    if any(isinstance(each, tree.Label) for each in nesting.statements(branch.body)):
        return ()
    tested = statement.branches[max(number - 1, 0) : number + 1]
    return tuple(Condition(b.condition, b is branch, depth) for b in tested if b.condition)


def _only_named(statement: tree.Stmt) -> Collection[tree.Node | None]:
    """The designators that a statement gives another name to, without touching their data."""
    if isinstance(statement, tree.PointerAssign):
        return [statement.value]
    if isinstance(statement, tree.Associate | tree.SelectType | tree.SelectRank):
        return nesting.header(statement)
    return ()


def _pointer_targets(body: Sequence[tree.Stmt]) -> dict[Variable | None, list[Expr]]:
    """Of the pointers that nothing but pointer assignment and ALLOCATE associates."""
    targets: dict[Variable | None, list[Expr]] = {}
    lost: set[Variable | None] = set()
    for node in tree.walk(body):
        if isinstance(node, tree.PointerAssign):
            targets.setdefault(tree.whole_object(node.target), []).append(node.value)
        elif isinstance(node, tree.Allocation) and tree.is_pointer(node.object):
            targets.setdefault(tree.whole_object(node.object), [])
        elif isinstance(node, tree.Call):
            pairs = tree.associations(node)
            lost.update(tree.whole_object(a) for d, a in pairs if d and _may_reassociate(d))
        elif isinstance(node, tree.IntrinsicCall) and "fptr" in node.arguments:
            lost.add(tree.whole_object(node.arguments["fptr"]))
        elif isinstance(node, tree.IntrinsicCall) and "fstrptr" in node.arguments:
            lost.add(tree.whole_object(node.arguments["fstrptr"]))
    return {pointer: values for pointer, values in targets.items() if pointer not in lost}


def _may_reassociate(dummy: Variable) -> bool:
    return dummy.pointer and dummy.intent != "in"


def _is_holder(variable: Variable) -> bool:
    return variable.allocatable or variable.pointer


def _rebased(designator: Expr, selector: Expr) -> Expr:
    """`u(i)%x` as `s%u(i)%x`, given the selector `s%u` of `u`."""
    if isinstance(designator, tree.VariableRef):
        assert isinstance(selector, tree.VariableRef | tree.ComponentRef)
        return replace(selector, subscripts=designator.subscripts, shape=designator.shape)
    assert isinstance(designator, tree.Subobject)
    base: Any = _rebased(designator.base, selector)
    return replace(designator, base=base)
