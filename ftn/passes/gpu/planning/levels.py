"""OpenACC's three levels as the two of a GPU, which OpenMP has already.

The innermost worker or vector loop gets a block's threads, by a par.fork. A worker loop around a
vector loop runs in order.
"""

from collections.abc import Iterator

from ftn.ir.core import Op, Region, walk
from ftn.ir.dialects import par
from ftn.passes.gpu.threads.place import ZERO32

_IN_BLOCK = {"thread", "lane"}
_OPENACC = ("device.teams", "device.orphan")


def has_level(op: Op, level: str) -> bool:
    return level in op.attrs.get("levels", ())


def is_fork(op: Op, level: str = "thread") -> bool:
    return op.name == "par.fork" and op.attrs["level"] == level


def outside_forks(region: Region) -> Iterator[Op]:
    """What the first thread of a team runs, with the forks but not their bodies."""
    for op in region.ops:
        yield op
        for nested in () if is_fork(op) else op.regions:
            yield from outside_forks(nested)


def add_forks(region: Region) -> None:
    for op in list(walk(region.ops)):
        if op.name in _OPENACC:
            _assign(op.body, is_forked=False)


def _wants_threads(op: Op) -> bool:
    attribute = {"par.scope": "members", "par.loop": "levels"}.get(op.name)
    return attribute is not None and not _IN_BLOCK.isdisjoint(op.attrs.get(attribute, ()))


def _is_innermost(op: Op) -> bool:
    inner = (each for each in walk(op.body.ops) if each.name == "par.scope")
    return not any(map(_wants_threads, inner))


def _assign(region: Region, is_forked: bool) -> None:
    for position, op in enumerate(region.ops):
        forks = not is_forked and _wants_threads(op) and _is_innermost(op)
        if forks:
            op_alone = Region((), [op])
            attrs = {"level": "thread", "openacc": True}
            region.ops[position] = par.Fork(op.loc, [ZERO32] * 2, (), [op_alone], **attrs)
        if "levels" in op.attrs and "atomic" not in op.attrs:
            has_threads = (is_forked or forks) and not _IN_BLOCK.isdisjoint(op.attrs["levels"])
            op.attrs["levels"] = ["team"] * has_level(op, "team") + ["thread"] * has_threads
        for nested in op.regions:
            _assign(nested, is_forked or forks)
