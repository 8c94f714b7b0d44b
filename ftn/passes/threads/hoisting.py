"""`hoist-shared-loads`: what a team only reads travels to it by value.

Shared scalars and the fields of descriptors are loaded once, before the fork. The threads then keep
them in registers, and the variables themselves need not escape.
"""

from collections.abc import Iterator, Sequence
from dataclasses import field

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, Value, constant_of, free_values, substitute, walk
from ftn.ir.dialects.func import functions_of
from ftn.ir.effects import STORES, root_of
from ftn.ir.types import Type
from ftn.passes.threads.calls import callee, is_harmless
from ftn.passes.unused import remove_unused
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.records import record

Root = Value | str

_FORKS = ("par.fork", "omp.spread")
_CONCURRENT = (*_FORKS, "omp.task")
_SYNCHRONIZING = ("fir.fence", "omp.critical", "omp.ordered", "omp.taskwait", "omp.taskyield")
# Calls that forget their arguments' addresses when they return.
_FORGETFUL = ("llvm.", "pyf_", "omp_")


@record
class _Effects:
    """What some operations may change."""

    keys: set[AliasClass] = field(default_factory=set)  # of the stores that have one
    stored: set[Root] = field(default_factory=set)  # the roots of those stores
    exposed: set[Root] = field(default_factory=set)  # used in any other way but a plain load
    is_open: bool = False  # they call unknown code, or may see what other threads do


def _root(address: Value) -> Root:
    root = root_of(address)
    return root.symbol if isinstance(root, Address) else root


def _effects(ops: Sequence[Op]) -> _Effects:
    effects, has_atomics, has_barrier = _Effects(), False, False
    for op in walk(ops):
        operands, is_plain = op.operands, "ordering" not in op.attrs
        has_atomics |= not is_plain
        has_barrier |= op.name == "par.barrier"
        if op.name in ("hlfir.declare", "hlfir.designate", "fir.coordinate_of", "arith.cmpi"):
            continue
        if op.name == "fir.load" and is_plain:
            continue
        if op.name in STORES and is_plain and "alias" in op.attrs:
            effects.keys.add(op.attrs["alias"])
            effects.stored.add(_root(operands[1]))
            operands = operands[:1]
        elif op.name == "fir.copy":
            operands = operands[:1]
        effects.exposed.update(_root(operand) for operand in operands)
        effects.is_open |= (
            op.name in _SYNCHRONIZING
            or op.attrs.get("ordering", "monotonic") != "monotonic"
            or (op.name == "fir.call" and not is_harmless(op))
        )
    effects.is_open |= has_atomics and has_barrier  # which is a flush too
    return effects


def _place(address: Value) -> tuple[Value, int] | None:
    """A root that is sure to be there, and a constant offset from it."""
    offset, is_declared = 0, False
    while (op := address.op) is not None and op.name in ("hlfir.declare", "fir.coordinate_of"):
        if op.name == "hlfir.declare":
            is_declared = not op.attrs.get("optional")
        elif (distance := constant_of(op.operands[1])) is not None:
            offset += distance * op.attrs.get("scale", 1)
        else:
            return None
        address = op.operands[0]
    if isinstance(address, Address) or (address.op is not None and address.op.name == "fir.alloca"):
        return address, offset
    return (address, offset) if is_declared and address.op is None else None


def _given_away(op: Op) -> Sequence[Value]:
    """The addresses that other code may use at any later time: a task, or a library such as MPI."""
    if op.name in STORES or op.name == "fir.convert":
        return op.operands[:1]
    if op.name == "omp.task":
        return free_values(op.body)
    is_kept = op.name == "fir.call" and not callee(op).startswith(_FORGETFUL)
    return op.operands if is_kept or op.name in ("arith.select", "fir.result") else ()


class _Function:
    def __init__(self, op: Op, b: Builder, thread_locals: set[str]) -> None:
        self._b = b
        self._thread_locals = thread_locals
        self._arguments = set(op.body.args)
        self._readable = {
            op.body.args[position]: size
            for position, size in op.attrs.get("dereferenceable", {}).items()
        }
        self._reachable = {
            _root(value) for each in walk(op.body.ops) for value in _given_away(each)
        }

    def visit(self, region: Region, outer: _Effects | None) -> None:
        """`outer` is what the outermost enclosing team does, if there is one."""
        ops, region.ops = region.ops, []
        for op in ops:
            effects = _effects(op.body.ops) if op.name in _CONCURRENT else None
            if effects is not None and op.name in _FORKS:
                with self._b.inside(region):
                    self._b.loc = op.loc
                    self._hoist(op, effects, outer)
            for nested in op.regions:
                self.visit(nested, outer or effects)
            region.ops.append(op)

    def _is_fixed(
        self, root: Root, key: AliasClass, effects: _Effects, outer: _Effects | None
    ) -> bool:
        if key in effects.keys or key.origin is Origin.TARGET or root in effects.exposed:
            return False
        if isinstance(root, str) or root in self._arguments:
            return not effects.is_open and root not in self._thread_locals
        if root.op is None:
            return False
        is_changed_outside = outer is not None and (root in outer.stored or root in outer.exposed)
        return not effects.is_open or not (root in self._reachable or is_changed_outside)

    def _hoist(self, fork: Op, effects: _Effects, outer: _Effects | None) -> None:
        b = self._b
        inside = {op.result for op in walk(fork.body.ops) if op.name == "fir.alloca"}
        loaded: dict[tuple[Root, int, Type], Value] = {}
        replaced: dict[Value, Value] = {}
        for op in _plain_loads(fork):
            place = _place(op.operands[0])
            if place is None or place[0] in inside:
                continue
            base, offset = place
            root, key = _root(base), op.attrs["alias"]
            is_there = offset + op.result.type.size <= self._readable.get(base, 0)
            if base in self._arguments and not is_there:
                continue
            if self._is_fixed(root, key, effects, outer):
                identity = root, offset, op.result.type
                if identity not in loaded:
                    loaded[identity] = b.load(op.result.type, b.offset(base, offset), key)
                replaced[op.result] = loaded[identity]
        if replaced:
            substitute(fork.body.ops, replaced)
            remove_unused(fork.body)


def _plain_loads(fork: Op) -> Iterator[Op]:
    for op in walk(fork.body.ops):
        if op.name == "fir.load" and op.attrs.keys() == {"alias"}:
            yield op


def hoist_shared_loads(module: Op, options: Options, diagnostics: Diagnostics) -> None:
    if options.opt_level == 0:
        return
    symbols = module.body.ops
    thread_locals = {op.attrs["sym_name"] for op in symbols if op.attrs.get("thread_local")}
    b = Builder(module)
    for op in functions_of(module):
        if any(each.name in _FORKS for each in walk(op.body.ops)):
            _Function(op, b, thread_locals).visit(op.body, None)
