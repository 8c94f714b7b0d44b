"""A launch with several parallel loops becomes several launches, with the host between them.

    !$acc kernels                        do step = 1, n                 ! on the host
    do step = 1, n                         launch { w = weight(t(step)) }
      w = weight(t(step))       =>         (fetch w)
      a(:) = w*a(:)                        launch { a(:) = w*a(:) }
    end do                               end do

Blocks cannot wait for each other, so the end of a kernel is the barrier. The host keeps the
launch's own scalars, and hands their values to each kernel. Its own arrays, and scalars that a
kernel changes, go into temporary device memory. A call runs on the host if it needs only scalars
that the host keeps, and otherwise in a kernel of one thread, with the code around it. This is legal
unless a branch leaves code that must be one kernel.
"""

from ftn.ir.builder import Builder
from ftn.ir.core import (
    Address,
    Mark,
    Op,
    Region,
    Value,
    clone,
    clone_region,
    find,
    free_values,
    substitute,
    walk,
)
from ftn.ir.dialects import arith, device, fir, hlfir, par
from ftn.ir.effects import Jump, is_pure_call, root_of
from ftn.ir.types import I8, I32, I64, PTR, Type
from ftn.passes.gpu.planning.host_values import position_of
from ftn.passes.gpu.planning.levels import Leveled, is_left
from ftn.passes.gpu.program import Program
from ftn.passes.threads.outlining import sink_pure_operations

_JUMPS = Jump | fir.Result | Mark
_ANYWHERE = (
    arith.Pure | _JUMPS | fir.DoLoop | fir.If | par.Scope | fir.Alloca | fir.Declare | device.Hint
)
_UPDATES = par.Reduce | fir.AtomicRmw | fir.CmpXchg
_MAY_NAME_GLOBALS = fir.Call | fir.Addressing
_TEMPORARIES = fir.AllocMem | fir.FreeMem
_LARGEST_SCALAR = 64  # bytes
_RESULT = 32  # bytes, enough for any value


class _InseparableError(Exception):
    pass


class _SlotsError(Exception):
    """The host cannot keep these slots after all."""

    def __init__(self, slots: set[Value]) -> None:
        self.slots = slots


def _has_teams(op: Op) -> bool:
    return any(isinstance(each, device.Teams) for each in walk([op]))


def _roots(ops: list[Op]) -> set[Value]:
    return {root_of(value) for op in walk(ops) for value in op.operands}


class _Splitter:
    def __init__(self, b: Builder, launch: device.Launch, body: Region, program: Program) -> None:
        self._b = b
        self._launch = launch
        self._program = program
        self._slots = {op.result for op in find(fir.Alloca, body.ops)}  # the host may hold these
        self._fields: dict[Value, dict[int, Type]] = {}
        self._read: set[Value] = set()
        self._indexed: set[Value] = set()  # arrays, and addresses that might be mistaken for others
        self._users: dict[Value, set[Op]] = {}
        for op in walk(body.ops):
            used = op.operands
            for value in {*used, *map(root_of, used)}:
                self._users.setdefault(value, set()).add(op)
            if isinstance(op, fir.Store) and (position := position_of(used[1])):
                self._fields.setdefault(position[0], {})[position[1]] = used[0].type
                used = used[:1]
            if isinstance(op, hlfir.Designate | arith.Select | fir.Convert | fir.Result):
                self._indexed.update(map(root_of, used))
            if not op.is_pure and not isinstance(op, fir.Declare):
                self._read.update(map(root_of, used))

    def rewrite(self, region: Region) -> None:
        b, ops, region.ops = self._b, region.ops, []
        run: list[Op] = []
        with b.inside(region):
            for op in ops:
                if isinstance(op, _JUMPS | _TEMPORARIES) or _has_teams(op) or is_left(op):
                    self._place_all([*self._grouped(run), op])
                    run = []
                else:
                    run.append(op)
            self._place_all(self._grouped(run))

    def _grouped(self, run: list[Op]) -> list[Op]:
        """Calls for the device become one kernel with their arguments' preparation. The calls of
        an output statement must not be parted."""
        calls = [
            n for n, op in enumerate(run) if isinstance(op, fir.Call) and not self._is_for_host(op)
        ]
        if not calls:
            return run
        head, tail = run[: calls[-1] + 1], run[calls[-1] + 1 :]
        reach = set(walk(head))
        slots = [op for op in head if isinstance(op, fir.Alloca)]
        own = {op.result for op in slots if self._users.get(op.result, set()) <= reach}
        first = next(n for n, op in enumerate(head) if n == calls[0] or own & _roots([op]))
        is_inside = {
            op: op.result in own if op in slots else n >= first for n, op in enumerate(head)
        }
        inside = [op for op in head if is_inside[op]]
        kernel = par.Scope(head[calls[0]].loc, [], (), [Region((), inside)], members=["thread"])
        return [*(op for op in head if not is_inside[op]), kernel, *tail]

    def _place_all(self, ops: list[Op]) -> None:
        for op in ops:
            self._b.loc = op.loc
            self._place(op)

    def _place(self, op: Op) -> None:
        b = self._b
        if isinstance(op, fir.Alloca) and op.result in self._indexed:
            raise _SlotsError({op.result})
        if isinstance(op, device.Teams):
            self._as_kernel(op)
        elif isinstance(op, fir.If) and op.host_shortcut and not op.results:
            self.rewrite(op.regions[1])
            b.ops += op.regions[1].ops
        elif isinstance(op, par.Scope) and op.members and not _has_teams(op):
            op.become(par.Scope)
            self._as_kernel(op)
        elif self._can_stay(op):
            for region in op.regions:
                self.rewrite(region)
            b.ops += [] if isinstance(op, fir.Declare) else [op]
        elif isinstance(op, _TEMPORARIES):
            self._temporary(op)
        elif isinstance(op, fir.Access) and op.is_plain and self._is_on_device(op.address):
            self._remote_access(op)
        elif _has_teams(op):
            raise _InseparableError
        else:
            self._as_kernel(op)

    def _can_stay(self, op: Op) -> bool:
        if isinstance(op, fir.DoLoop) and not (_has_teams(op) or is_left(op)):
            return False
        # The address of a global would be the host's, and might reach a kernel.
        has_global = any(isinstance(value, Address) for value in op.operands)
        if (isinstance(op, Leveled) and op.levels) or (
            has_global and not isinstance(op, _MAY_NAME_GLOBALS)
        ):
            return False
        return isinstance(op, _ANYWHERE) or self._is_for_host(op)

    def _is_on_device(self, address: Value) -> bool:
        root = root_of(address)
        return not isinstance(root, Address) and root not in self._slots

    def _is_for_host(self, op: Op) -> bool:
        if isinstance(op, fir.Call):
            are_literal = all(value.__class__ is not Value for value in op.operands)
            if is_pure_call(op) or (are_literal and op.noreturn):
                return True
            passed = [root_of(value) for value in op.arguments if value.type is PTR]
            return all(map(self._is_scalar, passed)) and self._program.needs_only_arguments(op)
        position = position_of(op.address) if isinstance(op, fir.Access) else None
        if position is None or position[0] not in self._slots:
            return False
        return not isinstance(op, fir.Store) or root_of(op.value) not in self._slots

    def _is_scalar(self, slot: Value) -> bool:
        is_small = isinstance(slot.op, fir.Alloca) and slot.op.size <= _LARGEST_SCALAR
        return is_small and PTR not in self._fields.get(slot, {}).values()

    def _contents(self, slot: Value) -> dict[int, Type]:
        """What the host must hand to a kernel. A call may have set parts that no store names."""
        assert isinstance(slot.op, fir.Alloca)
        fields, size = self._fields.get(slot, {}), slot.op.size
        is_passed = any(isinstance(op, fir.Call) for op in self._users.get(slot, ()))
        if is_passed and self._is_scalar(slot) and [x.size for x in fields.values()] != [size]:
            word = I8 if size % 4 or slot.op.align < 4 else I32
            return dict.fromkeys(range(0, size, word.size), word)
        return fields if slot in self._read else {}

    def _as_kernel(self, op: Op) -> None:
        b, body = self._b, Region((), [op])
        if is_left(op) or isinstance(op, _JUMPS):
            raise _InseparableError
        after = self._final_index(op) or self._results(op)
        sink_pure_operations(body)
        shared = [value for value in free_values(body) if root_of(value) in self._slots]
        ops = list(walk(body.ops))
        written = {root_of(each.address) for each in ops if isinstance(each, fir.Store)}
        written.update(root_of(each.address) for each in ops if isinstance(each, _UPDATES))
        written.update(
            root_of(each.destination) for each in ops if isinstance(each, fir.BlockWrite)
        )
        if not isinstance(op, device.Teams):
            written |= _roots([each for each in ops if isinstance(each, fir.Call)])
            written.update(root_of(each.value) for each in ops if isinstance(each, fir.Store))
        if unfit := [x for x in shared if x not in self._slots or x in written & self._read]:
            raise _SlotsError(set(map(root_of, unfit)))
        prologue = Region()
        copies: dict[Value, Value] = {}
        for slot in shared:
            fields = self._contents(slot).items()
            values = {offset: b.load(type, b.offset(slot, offset)) for offset, type in fields}
            with b.inside(prologue):
                assert slot.op is not None
                b.ops += clone([slot.op], copies)
                for offset, value in values.items():
                    b.store(value, b.offset(copies[slot], offset))
        substitute(body.ops, copies)
        body.ops[:0] = prologue.ops
        b.op(device.Launch, self._launch.operands, (), [body])
        b.ops += after

    def _final_index(self, op: Op) -> list[Op]:
        """A loop's result, as the host computes it: by the same loop with nothing in it."""
        if not isinstance(op, fir.DoLoop) or not op.results:
            return []
        empty = type(op)(op.loc, list(op.operands), (), [Region([op.result.type])])
        empty.results, op.results = op.results, []
        empty.result.op = empty
        return [empty]

    def _results(self, op: Op) -> list[Op]:
        """Makes the kernel store the values that later code uses, and gives what fetches them."""
        b, inside = self._b, set(walk([op]))
        is_used = {x: not self._users.get(x, set()) <= inside for y in inside for x in y.results}
        if any(is_used[value] for value in op.results):
            original = type(op)(op.loc, op.operands, (), op.regions, **op.attrs)
            original.results, op.results, op.operands = op.results, [], []
            op.become(par.Scope).regions = [Region((), [original])]
        makers = op.body.ops if isinstance(op, par.Scope) else []
        values = [value for each in makers for value in each.results if is_used[value]]
        if not values:
            return []
        if any(root_of(value) in self._slots for value in values):
            raise _SlotsError(set(map(root_of, values)) & self._slots)
        destination, size = (self._launch.device, self._launch.queue), _RESULT * len(values)
        results = b.runtime("pyf_gpu_temporary", *destination, size, b.where())
        # Later code keeps the values, which the host's loads now make; the kernel gets new ones.
        fresh = {value: Value(value.type) for value in values}
        substitute(op.body.ops, fresh)
        for maker in makers:
            maker.results = [fresh.get(value, value) for value in maker.results]
            for value in maker.results:
                value.op = maker
        with b.inside(op.body):
            for n, value in enumerate(values):
                b.store(fresh[value], b.offset(results, _RESULT * n))
        with b.inside(after := Region()):
            near = b.alloca(size, 16)
            b.runtime("pyf_gpu_copy", *destination, results, near, size, False, b.where())
            b.runtime("pyf_gpu_release", *destination, results, size)
            for n, value in enumerate(values):
                value.op = b.op(fir.Load, [b.offset(near, _RESULT * n)])
                value.op.results = [value]
        return after.ops

    def _temporary(self, op: fir.AllocMem | fir.FreeMem) -> None:
        b, destination = self._b, (self._launch.device, self._launch.queue)
        if isinstance(op, fir.FreeMem):
            allocation = op.storage.op
            assert isinstance(allocation, fir.Call)
            b.runtime("pyf_gpu_release", *destination, op.storage, allocation.arguments[2])
        else:
            op.operands = [Address("pyf_gpu_temporary"), *destination, op.size, b.where()]
            op.become(fir.Call)
            b.ops.append(op)

    def _remote_access(self, op: fir.Access) -> None:
        b, address, type, is_store = self._b, op.address, op.type, isinstance(op, fir.Store)
        if isinstance(op, fir.Store):
            root = root_of(op.value)
            if root in self._slots:
                raise _SlotsError({root})
            if isinstance(root, Address):
                self._as_kernel(op)
                return
            near = b.slot(op.value)
        else:
            near = b.alloca(type.size, 16)
        destination = (self._launch.device, self._launch.queue)
        b.runtime("pyf_gpu_copy", *destination, address, near, type.size, is_store, b.where())
        if not is_store:
            op.operands = [near]
            op.become(fir.Load)
            b.ops.append(op)


def _move_to_device(b: Builder, body: Region, slots: list[fir.Alloca]) -> None:
    """They become temporaries that last for the whole launch."""
    for region in (body, *(each for op in walk(body.ops) for each in op.regions)):
        region.ops = [op for op in region.ops if op not in slots]
    for op in slots:
        op.operands = [b.convert(max(op.size, 1), I64)]
        body.ops = [op.become(fir.AllocMem), *body.ops, fir.FreeMem(op.loc, [op.result])]


def split(b: Builder, launch: device.Launch, program: Program) -> Region | None:
    """Host code with launches in it, or None if the launch must stay whole."""
    on_device: set[int] = set()  # slots, by their order
    while True:
        body = clone_region(launch.body)
        slots = list(find(fir.Alloca, body.ops))
        _move_to_device(b, body, [slots[n] for n in sorted(on_device)])
        try:
            _Splitter(b, launch, body, program).rewrite(body)
        except _SlotsError as error:
            on_device.update(n for n, op in enumerate(slots) if op.result in error.slots)
        except _InseparableError:
            return None
        else:
            return body
