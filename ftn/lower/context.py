"""The state of lowering, through which its layers also reach the dispatcher."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import field
from typing import Any, Protocol

from ftn.ir.builder import Builder
from ftn.ir.core import Label, Region, Value
from ftn.ir.dialects import fir, func, hlfir
from ftn.ir.types import I64, PTR
from ftn.lower import coverage
from ftn.lower.entities import Entity, Lowered, Mutable, Storage, load
from ftn.lower.static_data import Static
from ftn.semantics import tree
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.records import record, value_record


class Dispatcher(Protocol):
    """The calls that go up the layers: an operand may be any expression, and destroying an object
    may call a final subroutine. `ftn.lower.dispatch` describes each."""

    def expression(self, node: tree.Expr, ctx: Context) -> Lowered: ...
    def statement(self, node: tree.Stmt, ctx: Context) -> None: ...
    def in_memory(self, ctx: Context, value: Lowered, type: tree.Type) -> Entity: ...
    def nonlocal_storage(self, ctx: Context, variable: tree.Variable) -> Storage: ...
    def masked_assignment(
        self, node: tree.Stmt, ctx: Context, space: Any, assign: Callable[[], None]
    ) -> None: ...
    def pointer_result(self, ctx: Context, call: tree.Call) -> Mutable: ...
    def call(
        self,
        ctx: Context,
        procedure: tree.Procedure,
        objects: Sequence[Entity],
        address: Value | None = None,
    ) -> None: ...
    def allocated_on_host(self, ctx: Context, mutable: Mutable) -> None: ...
    def deallocating_on_host(self, ctx: Context, mutable: Mutable) -> None: ...
    def describe_rebound(
        self, ctx: Context, former: Mapping[tree.Variable, Storage | None]
    ) -> None: ...


class ModuleContext:
    """What the functions of one file share."""

    def __init__(
        self,
        op: func.Module,
        unit: tree.Unit,
        options: Options,
        diagnostics: Diagnostics,
        dispatch: Dispatcher,
    ) -> None:
        self.dispatch = dispatch
        self.b = Builder(op)
        self.unit = unit
        self.options = options
        self.diagnostics = diagnostics
        self.statics: dict[object, Static] = {}
        self.coarray_pointers: dict[str, fir.Global] = {}
        self.static_variables: list[tree.Variable] = []  # those that this file declares
        self.coverage = coverage.Coverage(self.b) if options.coverage else None
        self.saved_blocks: dict[tree.CommonBlock, bool] = {}
        self.constants: dict[object, Entity] = {}
        self.constant_data: dict[tuple[int, int], tuple[tree.Constant, Value]] = {}
        self.symbols: set[str] = set()  # of what is generated on demand: helpers, recipes
        # The key of a binding or a pointer, and a procedure that a call through it may reach.
        self.indirect_targets: dict[tuple[str, str], None] = {}

    def first_use(self, symbol: str) -> bool:
        """Whether the caller is the first to need a generated symbol, and so should define it."""
        is_new = symbol not in self.symbols
        self.symbols.add(symbol)
        return is_new


@record
class Cleanups:
    """What to emit on every way out of a stretch of code, last first."""

    body: Sequence[tree.Stmt] = ()  # the statements it covers, to tell whether a GOTO leaves it
    actions: list[Callable[[], object]] = field(default_factory=list)
    labels: set[int] | None = None
    vectors: dict[tree.Expr, Entity] | None = None  # evaluated for `tree.ElementOf`

    def covers(self, label: int) -> bool:
        if self.labels is None:
            self.labels = {n.number for n in tree.walk(self.body) if isinstance(n, tree.Label)}
        return label in self.labels


@record
class Target:
    """A label, and how many `Cleanups` are open there."""

    label: Label
    depth: int


@value_record
class Around:
    """What the directives around a statement have left for it."""

    in_construct: bool = False
    in_gpu_kernel: bool = False  # a compute construct that is compiled for a GPU
    workshare_forks: bool = False  # the `workshare` stands for its `parallel` too
    needs_no_barrier: tree.Stmt | None = None  # the barrier that ends the region stands in
    # Where each kind of cancellation goes.
    cancel_parallel: Target | None = None
    cancel_do: Target | None = None
    cancel_sections: Target | None = None
    cancel_taskgroup: Target | None = None
    # Of `ordered(n)`: the iterations' flags, the loops, and their bounds.
    doacross: tuple[Value, list[tree.LoopRange], list[Value]] | None = None
    # Where the variables of a scan have their values from before its loop.
    scan_originals: dict[tree.Variable, Value] | None = None


# The offset in a host's frame of each thing that its internal procedures use.
Places = dict[tree.Variable | tree.Procedure, int]


@record
class Frame:
    """The host's frame, as one function sees it."""

    places: Places
    address: Value
    entry: Region = field(default_factory=Region)  # what is read from it, before all else
    # In a kernel, which cannot reach the frame itself: what its callees need of it.
    rebuilt_with: Sequence[tree.Variable | tree.Procedure] | None = None


class Context:
    """The lowering of one function."""

    def __init__(self, module: ModuleContext, procedure: tree.Procedure | None = None) -> None:
        self.module = module
        self.dispatch = module.dispatch
        self.b = module.b
        self.options = module.options
        self.procedure = procedure  # None in a generated helper
        self.frame: Frame | None = None  # of a host, or of the host of an internal procedure
        self.bindings: dict[tree.Variable, Storage] = {}
        self.cleanups: list[Cleanups] = []
        self.labels: dict[int | tree.Procedure, Label] = {}
        self.exits: dict[tree.Construct, Target] = {}
        self.cycles: dict[tree.Construct, Target] = {}
        self.return_target = Target(Label(), 1)
        self.alternate_return: Value | None = None  # a slot for the number of the one taken
        self.common_views: dict[str, tree.CommonBlock] = {}
        self.around = Around()
        # A kernel's own descriptors of mapped data. The host would not see one change.
        self.fixed_descriptors: set[Value] = set()
        self._evaluated: Mapping[tree.Expr, Lowered] = {}

    def lower(self, expr: tree.Expr) -> Lowered:
        """A variable gives the `Entity` itself, which may be stored to."""
        if expr in self._evaluated:
            return self._evaluated[expr]
        return self.dispatch.expression(expr, self)

    def is_evaluated(self, expr: tree.Expr) -> bool:
        return expr in self._evaluated

    def scalar(self, expr: tree.Expr) -> Value:
        """The value of a scalar number or logical."""
        return load(self.b, self.lower(expr))

    def index(self, expr: tree.Expr) -> Value:
        """A scalar integer as an i64."""
        return self.b.convert(self.scalar(expr), I64)

    def entity(self, expr: tree.Expr) -> Entity:
        """Any expression in memory: a variable where it is, anything else in a temporary."""
        return self.dispatch.in_memory(self, self.lower(expr), expr.type)

    def evaluate(self, expr: tree.Expr) -> Value:
        """Like `scalar`, with the temporaries already freed, so that a branch may follow."""
        with self.temporaries():
            return self.scalar(expr)

    def lower_block(self, statements: Sequence[tree.Stmt]) -> None:
        for statement in statements:
            if self.module.coverage and not isinstance(statement, tree.Label | tree.Entry):
                self.module.coverage.count(self.procedure, statement)
            with self.temporaries((statement,)):
                self.lower_statement(statement)

    def lower_statement(self, statement: tree.Stmt) -> None:
        """What it defers lasts until the caller's temporaries end."""
        self.b.loc = statement.loc
        self.dispatch.statement(statement, self)

    def storage(self, variable: tree.Variable) -> Storage:
        bound = self.bindings.get(variable)
        if bound is not None:
            return bound
        return self.dispatch.nonlocal_storage(self, variable)

    @contextmanager
    def binding(self, storages: Mapping[tree.Variable, Storage]) -> Iterator[None]:
        """Let variables stand for other storage: private copies, device copies, associate names."""
        saved = {variable: self.bindings.get(variable) for variable in storages}
        self.bindings.update(storages)
        if self.options.debug_info:
            self.dispatch.describe_rebound(self, saved)
        yield
        for variable, storage in saved.items():
            if storage is None:
                del self.bindings[variable]
            else:
                self.bindings[variable] = storage

    @contextmanager
    def evaluated(self, values: Mapping[tree.Expr, Lowered]) -> Iterator[None]:
        """Let subexpressions stand for values that the caller has already computed."""
        saved, self._evaluated = self._evaluated, {**self._evaluated, **values}
        yield
        self._evaluated = saved

    def defer(self, action: Callable[[], object]) -> None:
        """Emit `action` wherever control leaves the innermost `temporaries`."""
        self.cleanups[-1].actions.append(action)

    @contextmanager
    def temporaries(self, body: Sequence[tree.Stmt] = ()) -> Iterator[None]:
        """Every statement has one. So must every conditional or loop that evaluates expressions."""
        self.cleanups.append(Cleanups(body))
        yield
        for action in reversed(self.cleanups.pop().actions):
            action()

    @contextmanager
    def inside(self, region: Region) -> Iterator[list[Value]]:
        with self.b.inside(region) as args, self.temporaries():
            yield args

    @contextmanager
    def if_(self, condition: Value) -> Iterator[None]:
        with self.inside(self.b.if_else(condition)[0]):
            yield

    @contextmanager
    def for_each(self, extents: Sequence[Value], ordered: bool = False) -> Iterator[list[Value]]:
        """The body of a loop over a shape, given indices from zero. No extents make no loop.

        Unless `ordered`, which goes in array element order, iterations must be independent.
        """
        saved = self.b.ops
        indices: list[Value] = []
        if ordered:
            for extent in reversed(extents):
                body = Region([I64])
                bounds = [self.b.convert(n, I64) for n in (0, self.b.sub(extent, 1), 1)]
                self.b.op(fir.DoLoop, bounds, (), [body])
                self.b.ops, indices = body.ops, body.args + indices
        elif extents:
            body = Region([I64] * len(extents))
            self.b.op(hlfir.Elemental, extents, (), [body])
            self.b.ops, indices = body.ops, body.args
        with self.temporaries():
            yield indices
        self.b.ops = saved

    @contextmanager
    def new_function(
        self, name: str, pointers: int, **attrs: Any
    ) -> Iterator[tuple[Context, list[Value]]]:
        """The body of a helper that takes some addresses, with a context of its own."""
        body, inner = Region([PTR] * pointers), Context(self.module)
        self.b.symbol(func.Function, name, body, **attrs)
        with self.b.inside(body):
            with inner.temporaries():
                yield inner, body.args
            self.b.op(func.Return)

    def label(self, key: int | tree.Procedure) -> Label:
        """Of a statement label or an ENTRY statement."""
        return self.labels.setdefault(key, Label())

    def jump(self, target: Target) -> None:
        for cleanups in reversed(self.cleanups[target.depth :]):
            for action in reversed(cleanups.actions):
                action()
        self.b.branch(target.label)

    def goto(self, number: int) -> None:
        """Branch to a statement label, cleaning up after the constructs that this leaves."""
        depth = len(self.cleanups)
        while depth > 1:
            cleanups = self.cleanups[depth - 1]
            if cleanups.actions and cleanups.covers(number):
                break
            depth -= 1
        self.jump(Target(self.label(number), depth))
