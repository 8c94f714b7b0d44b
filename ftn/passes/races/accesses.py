"""Reporting accesses to the runtime: those of a stretch of straight code in one call."""

from collections.abc import Hashable, Sequence

from ftn.ir.builder import Builder
from ftn.ir.core import Address, Const, Op, Region, Value, constant_of, find
from ftn.ir.dialects import fir, race
from ftn.ir.runtime import constants
from ftn.passes.races.exposure import Exposure

_SITE_SIZE = 32
_WORD = 8
_LONGEST_BATCH = 64


class Reporter:
    """For one function."""

    def __init__(self, b: Builder, body: Region, exposure: Exposure) -> None:
        self._b, self._exposure = b, exposure
        self._pending: dict[Hashable, race.Access] = {}
        self._numbers: dict[Value, int] = {}
        self._expressions: dict[Hashable, int] = {}
        self._stores: dict[Hashable, int] = {}
        self._outputs = {op for loop in find(race.Concurrent, body.ops) for op in _outputs(loop)}

    def note(self, op: Op) -> None:
        """Numbers the values of straight code, so that an element named twice counts once."""
        if isinstance(op, fir.Store):
            self._stores[op.alias] = self._stores.get(op.alias, 0) + 1
        elif len(op.results) == 1 and (op.is_pure or isinstance(op, fir.Load)):
            key: Hashable = op.name, op.result.type, *map(self._number, op.operands)
            if not isinstance(op, fir.Load):
                key = key, repr(op.attrs)
            elif op.alias is not None and op.is_plain:
                key = key, self._stores.get(op.alias), self._stores.get(None)
            else:
                return
            self._numbers[op.result] = self._expressions.setdefault(key, id(op))

    def _number(self, value: Value) -> Hashable:
        if isinstance(value, Const):
            return value.type, value.value
        return value.symbol if isinstance(value, Address) else self._numbers.get(value, id(value))

    def add(self, op: race.Access) -> None:
        b, size = self._b, constant_of(op.size)
        if not self._exposure.is_checked(op.address):
            return
        if op.atomic or size not in (4, 8, 16):
            self.flush()
            b.runtime("pyf_race_range", self._sites([op]), op.address, op.size)
        else:
            place = self._number(op.address), size
            if (place, True) not in self._pending:
                self._pending.setdefault((place, op.writes), op)
        if len(self._pending) == _LONGEST_BATCH:
            self.flush()

    def flush(self) -> None:
        b, accesses = self._b, list(self._pending.values())
        self._pending.clear()
        self._expressions.clear()
        if accesses:
            addresses = b.alloca(_WORD * len(accesses))
            for position, op in enumerate(accesses):
                b.store(op.address, b.offset(addresses, _WORD * position))
            b.runtime("pyf_race_accesses", self._sites(accesses), addresses, len(accesses))

    def _sites(self, accesses: Sequence[race.Access]) -> Address:
        """An array of `pyf_site`."""
        b, flag, loc = self._b, constants("races.h"), self._b.loc
        pieces: list[fir.Piece] = []
        for op in accesses:
            b.loc = op.loc
            flags = op.writes * flag["site_writes"] | op.atomic * flag["site_atomic"]
            flags |= op.private * flag["site_private"] | (op in self._outputs) * flag["site_output"]
            numbers = b"".join(n.to_bytes(4, "little") for n in (flags, op.loc.line, 0, 0))
            pieces += [b.string(op.variable.encode()), b.where(), numbers]
        b.loc = loc
        table = b.constant_data(pieces, _SITE_SIZE * len(accesses), _WORD)
        del b.module.body.ops[-1].attrs["constant"]  # the runtime numbers the sites
        return table


def _outputs(loop: race.Concurrent) -> list[race.Access]:
    """The stores to arrays that the loop never reads, and so cannot be using as scratch space."""
    accesses = list(find(race.Access, [loop]))
    is_called = any(not call.pure for call in find(fir.Call, [loop]) if "_" in (call.symbol or "_"))
    read = {op.variable for op in accesses if not op.writes}
    return [op for op in accesses if op.element and op.variable not in read and not is_called]
