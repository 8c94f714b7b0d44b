"""`hoist-shared-loads`: what a team only reads travels to it by value.

    !$omp parallel do                 t = factor
    do i = 1, n                =>     !$omp parallel do firstprivate(t)
      a(i) = factor * a(i)            do i = 1, n
    end do                              a(i) = t * a(i)
                                      end do

Shared scalars and the fields of descriptors are loaded once, before the fork. The threads then keep
them in registers, and the variables themselves need not escape. It is legal if the address can
always be read, and nothing can change the value while the region runs.
"""

from collections.abc import Sequence
from dataclasses import field

from ftn.ir.aliasing import AliasClass, Origin
from ftn.ir.builder import Builder
from ftn.ir.core import Address, Op, Region, Value, constant_of, find, free_values, substitute, walk
from ftn.ir.dialects import arith, fir, hlfir, omp, par
from ftn.ir.dialects.func import Function, Module, functions_of
from ftn.ir.effects import root_of
from ftn.ir.types import Type
from ftn.passes.scalar.dce import remove_dead_code
from ftn.passes.threads.calls import is_harmless, thread_local_symbols
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options
from ftn.support.records import record

Root = Value | str

_FORKS = (par.Fork, omp.Spread)
_CONCURRENT = (*_FORKS, omp.Task)
_SYNCHRONIZING = (fir.Fence, omp.Critical, omp.Ordered, omp.Taskwait, omp.Taskyield)
_MAY_BE_ATOMIC = (fir.Access, fir.AtomicRmw, fir.CmpXchg, fir.Fence)
_USING_NO_MEMORY = (fir.Addressing, arith.CmpI)
# Calls that forget their arguments' addresses when they return.
_FORGETFUL = ("llvm.", "pyf_", "omp_")


@record
class _Effects:
    """What some operations may change."""

    aliases: set[AliasClass] = field(default_factory=set)  # of the stores that have one
    stored: set[Root] = field(default_factory=set)  # the roots of those stores
    exposed: set[Root] = field(default_factory=set)  # used in any other way but a plain load
    is_open: bool = False  # they call unknown code, or may see what other threads do


def _root(address: Value) -> Root:
    root = root_of(address)
    return root.symbol if isinstance(root, Address) else root


def _effects(ops: Sequence[Op]) -> _Effects:
    effects, has_atomics, has_barrier = _Effects(), False, False
    for op in walk(ops):
        if isinstance(op, _USING_NO_MEMORY):
            continue
        operands, ordering = op.operands, op.ordering if isinstance(op, _MAY_BE_ATOMIC) else None
        has_atomics |= ordering is not None
        has_barrier |= isinstance(op, par.Barrier)
        if isinstance(op, fir.Load) and not ordering:
            continue
        if isinstance(op, fir.Store) and not ordering and op.alias is not None:
            effects.aliases.add(op.alias)
            effects.stored.add(_root(op.address))
            operands = operands[:1]
        elif isinstance(op, fir.Copy):
            operands = operands[:1]
        effects.exposed.update(_root(operand) for operand in operands)
        effects.is_open |= (
            isinstance(op, _SYNCHRONIZING)
            or ordering not in (None, "monotonic")
            or (isinstance(op, fir.Call) and not is_harmless(op))
        )
    effects.is_open |= has_atomics and has_barrier  # which is a flush too
    return effects


def _place(address: Value) -> tuple[Value, int] | None:
    """A root that is sure to be there, and a constant offset from it."""
    offset, is_declared = 0, False
    while isinstance(op := address.op, hlfir.Declare | fir.CoordinateOf):
        if isinstance(op, hlfir.Declare):
            is_declared = not op.optional
        elif (distance := constant_of(op.distance)) is not None:
            offset += distance * op.scale
        else:
            return None
        address = op.base
    if isinstance(address, Address) or isinstance(address.op, fir.Alloca):
        return address, offset
    return (address, offset) if is_declared and address.op is None else None


def _given_away(op: Op) -> Sequence[Value]:
    """The addresses that other code may use at any later time: a task, or a library such as MPI."""
    if isinstance(op, fir.Store | fir.Convert):
        return op.operands[:1]
    if isinstance(op, omp.Task):
        return free_values(op.body)
    is_kept = isinstance(op, fir.Call) and not (op.symbol or "").startswith(_FORGETFUL)
    return op.operands if is_kept or isinstance(op, arith.Select | fir.Result) else ()


class _Function:
    def __init__(self, op: Function, b: Builder, thread_locals: set[str]) -> None:
        self._b = b
        self._thread_locals = thread_locals
        self._arguments = set(op.body.args)
        self._readable = {
            op.body.args[position]: size for position, size in op.dereferenceable.items()
        }
        self._reachable = {
            _root(value) for each in walk(op.body.ops) for value in _given_away(each)
        }

    def visit(self, region: Region, outer: _Effects | None) -> None:
        """`outer` is what the outermost enclosing team does, if there is one."""
        ops, region.ops = region.ops, []
        for op in ops:
            effects = _effects(op.body.ops) if isinstance(op, _CONCURRENT) else None
            if effects is not None and isinstance(op, _FORKS):
                with self._b.inside(region):
                    self._b.loc = op.loc
                    self._hoist(op, effects, outer)
            for nested in op.regions:
                self.visit(nested, outer or effects)
            region.ops.append(op)

    def _is_fixed(
        self, root: Root, alias: AliasClass, effects: _Effects, outer: _Effects | None
    ) -> bool:
        if alias in effects.aliases or alias.origin is Origin.TARGET or root in effects.exposed:
            return False
        if isinstance(root, str) or root in self._arguments:
            return not effects.is_open and root not in self._thread_locals
        if root.op is None:
            return False
        is_changed_outside = outer is not None and (root in outer.stored or root in outer.exposed)
        return not effects.is_open or not (root in self._reachable or is_changed_outside)

    def _hoist(self, fork: Op, effects: _Effects, outer: _Effects | None) -> None:
        b = self._b
        inside = {op.result for op in find(fir.Alloca, fork.body.ops)}
        loaded: dict[tuple[Root, int, Type], Value] = {}
        replaced: dict[Value, Value] = {}
        for op in find(fir.Load, fork.body.ops):
            place = _place(op.address) if op.is_plain and not op.unaligned else None
            if place is None or op.alias is None or place[0] in inside:
                continue
            base, offset = place
            root, alias = _root(base), op.alias
            is_there = offset + op.result.type.size <= self._readable.get(base, 0)
            if base in self._arguments and not is_there:
                continue
            if self._is_fixed(root, alias, effects, outer):
                identity = root, offset, op.result.type
                if identity not in loaded:
                    loaded[identity] = b.load(op.result.type, b.offset(base, offset), alias)
                replaced[op.result] = loaded[identity]
        if replaced:
            substitute(fork.body.ops, replaced)
            remove_dead_code(fork.body)


def hoist_shared_loads(module: Module, options: Options, diagnostics: Diagnostics) -> None:
    if options.opt_level == 0:
        return
    thread_locals = thread_local_symbols(module)
    b = Builder(module)
    for op in functions_of(module):
        if any(isinstance(each, _FORKS) for each in walk(op.body.ops)):
            _Function(op, b, thread_locals).visit(op.body, None)
