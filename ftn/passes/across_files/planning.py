"""Chooses the procedures that each file imports from the others. It reads only summaries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ftn.ir.devirtualization import MOST_TARGETS
from ftn.passes.across_files.units import Summary, Unit
from ftn.passes.procedures.copies import LARGEST_COPIED
from ftn.support.options import Options

# A file imports so many operations, and so many more for each of its own. Time stays linear.
_ALLOWANCE, _GROWTH = 4000, 2
_DEEPEST = 5  # calls away from the file's own code


class Import(NamedTuple):
    owner: int  # the number of the unit that defines it
    # The procedure, then what only its file can name, then the variables that these use.
    symbols: list[str]
    size: int


def _takes_part(options: Options) -> bool:
    return options.opt_level >= 2 and options.may_move_reals


def _meaning(options: Options) -> tuple[object, ...]:
    """The options that still bear on results, or on where code can run, once it is lowered."""
    reals = options.fp_contract, options.reassociate_reductions, options.fast_math
    machine = options.architecture, options.cpu
    return options.opt_level, options.wrapping_integers, options.strict_aliasing, reals, machine


def _may_import(into: Options, source: Options) -> bool:
    """A copy is compiled with the importer's options, so those must promise all that its own do."""
    is_laxer = into.may_speculate_reals and not source.may_speculate_reals
    is_hardened_alike = into.stack_protector == source.stack_protector
    return _meaning(into) == _meaning(source) and is_hardened_alike and not is_laxer


class Program:
    def __init__(self, units: Sequence[Unit]) -> None:
        self.units = units
        self._imports: dict[str, Import | None] = {}
        public = [
            (name, number)
            for number, unit in enumerate(units)
            for name, summary in unit.summaries.items()
            if summary.is_function and summary.linkage == "public"
        ]
        counts = Counter(name for name, _ in public)
        self._owners = {name: number for name, number in public if counts[name] == 1}
        self._bound: dict[tuple[str, int], dict[str, None]] = {}
        records = {n: s for unit in units for n, s in unit.summaries.items() if s.family}
        for record in records.values():
            for word, symbol in enumerate(record.words):
                for type in record.family if symbol else ():
                    self._bound.setdefault((type, word), {})[symbol or ""] = None

    def likely_targets(self, binding: tuple[str, int]) -> list[str]:
        """What a type-bound call may reach among the types that are used, if that is little."""
        procedures = self._bound.get(binding, {})
        return list(procedures) if len(procedures) <= MOST_TARGETS else []

    def units_run_in_other_roundings(self) -> set[int]:
        """Those that assume rounding to nearest, but that one which sets the mode may call."""
        pending = [
            (number, name)
            for number, unit in enumerate(self.units)
            if unit.options.sets_rounding
            for name in unit.summaries
        ]
        reached = set(pending)
        for number, name in pending:
            summaries = self.units[number].summaries
            bound = (n for each in summaries[name].bindings for n in self._bound.get(each, ()))
            for other in (*summaries[name].mentions, *bound):
                owner = number if other in summaries else self._owners.get(other)
                if owner is not None and (owner, other) not in reached:
                    reached.add((owner, other))
                    pending.append((owner, other))
        return {number for number, _ in reached if self.units[number].options.rounds_to_nearest}

    def _import_of(self, name: str) -> Import | None:
        owner = self._owners.get(name)
        if owner is None or not _takes_part(self.units[owner].options):
            return None
        summaries, symbols, seen, size = self.units[owner].summaries, [name], {name}, 0
        for symbol in symbols:
            size += summaries[symbol].size
            if size > LARGEST_COPIED or not summaries[symbol].is_portable:
                return None
            for other in summaries[symbol].mentions:
                used = summaries.get(other)
                if used and other not in seen and (used.is_private or not used.is_function):
                    seen.add(other)
                    symbols.append(other)
        return Import(owner, symbols, size)

    def _wanted_by(self, user: Summary, options: Options) -> Iterator[str]:
        specializes = options.opt_level >= 3
        bound = (name for binding in user.bindings for name in self.likely_targets(binding))
        # A procedure that it passes on may come to be called directly.
        passed = user.mentions if specializes and user.callees_given_procedures else ()
        for name in (*user.callees, *bound, *passed):
            if name in self._owners:
                callee = self.units[self._owners[name]].summaries[name]
                gains = callee.may_gain_from_constants and name in user.callees_given_constants
                if callee.is_small or (
                    specializes and (gains or name in user.callees_given_procedures)
                ):
                    yield name

    def imports(self, number: int) -> list[Import]:
        unit = self.units[number]
        options = unit.options
        if not _takes_part(options) or options.offload_arch:
            return []  # which procedures have code for a GPU must not depend on how they are linked
        chosen: dict[str, Import] = {}
        room = _ALLOWANCE + _GROWTH * unit.size
        users = [(summary, 1) for summary in unit.summaries.values()]
        for user, depth in users:  # breadth first, so that the room goes to the nearest callees
            for name in self._wanted_by(user, options):
                if name in chosen or name in unit.summaries:
                    continue
                if name not in self._imports:
                    self._imports[name] = self._import_of(name)
                found = self._imports[name]
                if found is None or found.size > room:
                    continue
                owner = self.units[found.owner]
                if _may_import(options, owner.options):
                    chosen[name] = found
                    room -= found.size
                    nested = found.symbols if depth < _DEEPEST else ()
                    users += ((owner.summaries[symbol], depth + 1) for symbol in nested)
        return list(chosen.values())
