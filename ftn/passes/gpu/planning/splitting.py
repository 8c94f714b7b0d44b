"""A launch with several parallel loops becomes several launches, with the host between them.

Blocks cannot wait for each other, so the end of a kernel is the barrier. The host keeps the
launch's own scalars and hands their values to each kernel.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import (
    Address,
    Op,
    Region,
    Value,
    clone,
    clone_region,
    free_values,
    substitute,
    walk,
)
from ftn.ir.dialects import fir
from ftn.ir.effects import BRANCHES, DIVISIONS, PURE, STORES, is_plain, is_pure_call, root_of
from ftn.ir.types import Type
from ftn.passes.gpu.planning.host_values import position_of
from ftn.passes.threads.outlining import sink_pure_operations

_CONTROL = {"fir.do_loop", "fir.if", "fir.result", "par.scope", "cf.label", *BRANCHES}
_ANYWHERE = PURE | DIVISIONS | _CONTROL | {"fir.alloca", "fir.declare"}
_UPDATES = ("par.reduce", "fir.copy", "fir.fill", "fir.atomic_rmw", "fir.cmpxchg")
_MAY_NAME_GLOBALS = ("fir.call", "hlfir.declare", "fir.coordinate_of", "hlfir.designate")
_LAUNCHED = ("fir.copy", "fir.fill", "fir.call", "fir.do_loop", "hlfir.elemental", "par.loop")


class _InseparableError(Exception):
    pass


def _has_teams(op: Op) -> bool:
    return any(each.name == "device.teams" for each in walk([op]))


def _address_of(op: Op) -> Value | None:
    return op.operands[op.name in STORES] if op.name == "fir.load" or op.name in STORES else None


class _Splitter:
    def __init__(self, b: Builder, launch: Op, body: Region) -> None:
        self._b = b
        self._launch = launch
        self._slots: set[Value] = set()  # those that the host holds
        self._fields: dict[Value, dict[int, Type]] = {}
        self._read: set[Value] = set()
        self._indexed: set[Value] = set()  # arrays, and addresses that might be mistaken for others
        for op in walk(body.ops):
            used = op.operands
            if op.name in STORES and (position := position_of(used[1])):
                self._fields.setdefault(position[0], {})[position[1]] = used[0].type
                used = used[:1]
            if op.name in ("hlfir.designate", "arith.select", "fir.convert", "fir.result"):
                self._indexed.update(map(root_of, used))
            if op.name not in PURE and op.name != "fir.declare":
                self._read.update(map(root_of, used))

    def rewrite(self, region: Region) -> None:
        b, ops, region.ops = self._b, region.ops, []
        with b.inside(region):
            for op in ops:
                b.loc = op.loc
                self._place(op)

    def _place(self, op: Op) -> None:
        b, address = self._b, _address_of(op)
        if op.name == "fir.alloca" and op.result in self._indexed:
            raise _InseparableError
        if op.name == "fir.alloca":
            self._slots.add(op.result)
        if op.name == "device.teams" or (op.name in _LAUNCHED and self._needs_device(op)):
            self._as_kernel(op)
        elif op.name in _ANYWHERE or self._is_for_host(op):
            # The address of a global would be the host's, and might reach a kernel.
            has_global = any(isinstance(value, Address) for value in op.operands)
            if "levels" in op.attrs or (has_global and op.name not in _MAY_NAME_GLOBALS):
                raise _InseparableError
            for region in op.regions:
                self.rewrite(region)
            b.ops += [] if op.name == "fir.declare" else [op]
        elif op.name in ("fir.allocmem", "fir.freemem"):
            self._temporary(op)
        elif address is not None and is_plain(op) and self._is_on_device(address):
            self._remote_access(op, address)
        else:
            raise _InseparableError

    def _is_on_device(self, address: Value) -> bool:
        root = root_of(address)
        return not isinstance(root, Address) and root not in self._slots

    def _is_for_host(self, op: Op) -> bool:
        if op.name == "fir.call":
            are_literal = all(value.__class__ is not Value for value in op.operands)
            return is_pure_call(op) or (are_literal and "noreturn" in op.attrs)
        address = _address_of(op)
        position = position_of(address) if address else None
        if position is None or position[0] not in self._slots:
            return False
        return op.name == "fir.load" or root_of(op.operands[0]) not in self._slots

    def _needs_device(self, op: Op) -> bool:
        if op.name == "fir.call":
            return not self._is_for_host(op)
        return not _has_teams(op)

    def _as_kernel(self, op: Op) -> None:
        b, ops, body = self._b, list(walk([op])), Region((), [op])
        labels = {each.attrs["label"] for each in ops if each.name == "cf.label"}
        if any(not labels.issuperset(each.attrs.get("targets", ())) for each in ops):
            raise _InseparableError
        final = self._final_index(op)
        sink_pure_operations(body)
        shared = [value for value in free_values(body) if root_of(value) in self._slots]
        written = {root_of(each.operands[1]) for each in walk(body.ops) if each.name in STORES}
        written.update(
            root_of(each.operands[0]) for each in walk(body.ops) if each.name in _UPDATES
        )
        if op.name != "device.teams":
            calls = (each for each in walk(body.ops) if each.name == "fir.call")
            written.update(root_of(value) for each in calls for value in each.operands)
        if any(value not in self._slots or value in written & self._read for value in shared):
            raise _InseparableError
        prologue = Region()
        copies: dict[Value, Value] = {}
        for slot in shared:
            fields = self._fields.get(slot, {}).items() if slot in self._read else ()
            values = {offset: b.load(type, b.offset(slot, offset)) for offset, type in fields}
            with b.inside(prologue):
                assert slot.op is not None
                b.ops += clone([slot.op], copies)
                for offset, value in values.items():
                    b.store(value, b.offset(copies[slot], offset))
        substitute(body.ops, copies)
        body.ops[:0] = prologue.ops
        b.op("device.launch", self._launch.operands, (), [body])
        b.ops += final

    def _final_index(self, op: Op) -> list[Op]:
        """A loop's result, as the host computes it: by the same loop with nothing in it."""
        if op.name == "fir.do_loop" and op.results:
            empty = type(op)(op.loc, list(op.operands), (), [Region([op.result.type])])
            empty.results, op.results = op.results, []
            empty.result.op = empty
            return [empty]
        if op.results and op.name != "par.loop":
            raise _InseparableError
        return []

    def _temporary(self, op: Op) -> None:
        b, (device, queue, _), operand = self._b, self._launch.operands, op.operands[0]
        if op.name == "fir.freemem":
            assert operand.op is not None
            b.runtime("pyf_gpu_release", device, queue, operand, operand.op.operands[3])
        else:
            op.operands = [Address("pyf_gpu_temporary"), device, queue, operand, b.where()]
            op.become(fir.Call)
            b.ops.append(op)

    def _remote_access(self, op: Op, address: Value) -> None:
        b, is_store = self._b, op.name in STORES
        type = (op.operands[0] if is_store else op.result).type
        if is_store and root_of(op.operands[0]) in self._slots:
            raise _InseparableError
        near = b.slot(op.operands[0]) if is_store else b.alloca(type.size, 16)
        destination = self._launch.operands[:2]
        b.runtime("pyf_gpu_copy", *destination, address, near, type.size, is_store, b.where())
        if not is_store:
            op.operands = [near]
            op.attrs.clear()
            b.ops.append(op)


def split(b: Builder, launch: Op) -> Region | None:
    """Host code with launches in it, or None if the launch must stay whole."""
    body = clone_region(launch.body)
    try:
        _Splitter(b, launch, body).rewrite(body)
    except _InseparableError:
        return None
    return body
