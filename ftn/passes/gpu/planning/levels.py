"""Questions about the levels of parallel operations."""

from collections.abc import Iterator

from ftn.ir.core import Op, Region, constant_of, walk


def has_level(op: Op, level: str) -> bool:
    return level in op.attrs.get("levels", ())


def is_fork(op: Op, level: str = "thread") -> bool:
    return op.name == "par.fork" and op.attrs["level"] == level


def is_active_fork(op: Op) -> bool:
    """Whether it asks for a team's threads."""
    return is_fork(op) and constant_of(op.operands[0]) != 1


def outside_forks(region: Region) -> Iterator[Op]:
    """A team's sequential code, with the forks but not their bodies."""
    for op in region.ops:
        yield op
        for nested in () if is_active_fork(op) else op.regions:
            yield from outside_forks(nested)


def loops_at(ops: list[Op], level: str) -> list[Op]:
    return [op for op in walk(ops) if op.name == "par.loop" and has_level(op, level)]
