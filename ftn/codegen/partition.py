"""Cuts a large module into parts that LLVM can compile at the same time.

Nothing is renamed. Functions that share private state stay together; constants and small functions
are copied into each part that uses them, so that they still fold and inline. The parts depend on
the module alone, so the output is the same on any number of cores.
"""

from collections.abc import Iterator

from ftn.codegen.module import Definition
from ftn.ir.core import Op, Region, walk
from ftn.ir.dialects import fir, func
from ftn.ir.symbols import mentions

_PART_SIZE = 2500  # operations
_INLINABLE_SIZE = 500


def _is_private(op: Definition) -> bool:
    return op.linkage in ("internal", "linkonce") and not (isinstance(op, fir.Global) and op.kept)


def _with_linkage(op: Definition, linkage: str) -> Definition:
    return type(op)(op.loc, [], (), op.regions, **op.attrs | {"linkage": linkage})


class _Graph:
    def __init__(self, symbols: dict[str, Definition], sizes: dict[str, int]) -> None:
        self.symbols = symbols
        self.uses = {
            name: [used for used in dict.fromkeys(mentions(op)) if used in symbols]
            for name, op in symbols.items()
        }
        # A function takes its small outlined regions and internal procedures wherever it goes.
        followers = {
            name
            for name, op in symbols.items()
            if isinstance(op, func.Function)
            and op.linkage == "internal"
            and sizes[name] <= _INLINABLE_SIZE
        }
        self.sizes = {
            name: size + sum(sizes[used] for used in self.uses[name] if used in followers)
            if not _is_private(symbols[name])
            else size
            for name, size in sizes.items()
        }
        self.users: dict[str, list[str]] = {name: [] for name in symbols}
        for name, used in self.uses.items():
            for other in used:
                self.users[other].append(name)
        # What must exist once: state, what is too large to copy, and what reaches private ones.
        single = [name for name in symbols if not self._could_be_copied(name)]
        self.single = set(single)
        for name in single:
            for user in self.users[name] if _is_private(symbols[name]) else ():
                if user not in self.single:
                    self.single.add(user)
                    single.append(user)

    def _could_be_copied(self, name: str) -> bool:
        op = self.symbols[name]
        if isinstance(op, fir.Global):
            return op.constant and _is_private(op)
        is_fixed = op.constructor or op.linkage == "weak"
        return self.sizes[name] <= _INLINABLE_SIZE and not is_fixed

    def _is_tied(self, name: str) -> bool:
        return name in self.single and _is_private(self.symbols[name])

    def groups(self) -> Iterator[list[str]]:
        """The definitions that must share a part."""
        seen: set[str] = set()
        for first, op in self.symbols.items():
            is_defined_here = op.linkage not in ("external", "available")
            if (
                first in seen
                or not is_defined_here
                or (_is_private(op) and not self._is_tied(first))
            ):
                continue
            group = [first]
            seen.add(first)
            for name in group:
                tied = [used for used in self.uses[name] if self._is_tied(used)]
                for other in tied + (self.users[name] if self._is_tied(name) else []):
                    if other not in seen:
                        seen.add(other)
                        group.append(other)
            yield group

    def contents(self, owned: list[str], inlines: bool) -> list[Op]:
        ops = {name: self.symbols[name] for name in owned}
        # Each with the size of the copies that lead to it: nothing longer would be inlined whole.
        pending = [(name, 0) for name in owned]
        for user, chain in pending:
            for name in self.uses[user]:
                op = self.symbols[name]
                if name in ops:
                    continue
                if _is_private(op):
                    ops[name] = op
                    pending.append((name, chain))
                elif isinstance(op, fir.Global):
                    ops[name] = _with_linkage(op, "external")
                elif inlines and name not in self.single and chain < _INLINABLE_SIZE:
                    ops[name] = _with_linkage(op, "available")
                    pending.append((name, chain + self.sizes[name]))
        return list(ops.values())


def partition(
    module: func.Module, symbols: dict[str, Definition], inlines: bool
) -> list[func.Module]:
    """Modules, the largest first, whose objects together equal that of `module`."""
    sizes = {name: sum(1 for _ in walk([op])) for name, op in symbols.items()}
    wanted = _PART_SIZE if inlines else 8 * _PART_SIZE
    if sum(sizes.values()) < wanted * 3 // 2:
        return [module]
    graph = _Graph(symbols, sizes)
    parts: list[list[str]] = [[]]
    weights = [0]
    for group in graph.groups():
        weight = sum(graph.sizes[name] for name in group)
        if weights[-1] > wanted // 4 and weights[-1] + weight > wanted:
            parts.append([])
            weights.append(0)
        parts[-1] += group
        weights[-1] += weight
    order = sorted(range(len(parts)), key=lambda number: -weights[number])
    bodies = (Region(ops=graph.contents(parts[number], inlines)) for number in order)
    return [func.Module(module.loc, [], (), [body], **module.attrs) for body in bodies]
