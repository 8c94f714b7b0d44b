"""Questions about the levels of parallel operations, and about where code stands among them."""

from collections.abc import Callable, Iterator
from typing import TypeGuard

from ftn.ir.core import Branch, Mark, Op, Region, constant_of, find
from ftn.ir.dialects import par

# The operations that have `levels`.
Leveled = par.Loop | par.Scope | par.Reduce | par.Exclusive


def has_level(op: Op, level: str) -> bool:
    return isinstance(op, Leveled) and level in op.levels


def is_gang_loop(op: Op) -> TypeGuard[par.Loop]:
    return isinstance(op, par.Loop) and "team" in op.levels


def is_fork(op: Op, level: str = "thread") -> TypeGuard[par.Fork]:
    return isinstance(op, par.Fork) and op.level == level


def is_active_fork(op: Op) -> TypeGuard[par.Fork]:
    """Whether it asks for a team's threads."""
    return is_fork(op) and constant_of(op.count) != 1


def has_workers(op: Op) -> bool:
    return isinstance(op, par.Fork) and op.workers


def loops_at(ops: list[Op], level: str) -> list[par.Loop]:
    return [op for op in find(par.Loop, ops) if level in op.levels]


def _outside(region: Region, is_closed: Callable[[Op], bool]) -> Iterator[Op]:
    for op in region.ops:
        yield op
        for nested in () if is_closed(op) else op.regions:
            yield from _outside(nested, is_closed)


def outside_forks(region: Region) -> Iterator[Op]:
    """A team's sequential code, with the forks but not their bodies."""
    return _outside(region, is_active_fork)


def outside_gang_loops(region: Region) -> Iterator[Op]:
    """What every gang runs, with the gang loops but not their bodies."""
    return _outside(region, is_gang_loop)


def is_left(op: Op) -> bool:
    """Whether a branch in it leads out of it."""
    labels = {mark.label for mark in find(Mark, [op])}
    return any(not labels.issuperset(branch.targets) for branch in find(Branch, [op]))


def always_run(region: Region, through: Callable[[Op], bool] = lambda op: False) -> Iterator[Op]:
    """What no branch can skip: in the region, its scopes, and the chosen operations."""
    if not any(isinstance(op, Mark) for op in region.ops):
        for op in region.ops:
            yield op
            if isinstance(op, par.Scope) or through(op):
                yield from always_run(op.body, through)
