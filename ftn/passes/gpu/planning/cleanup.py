"""Small rewrites that show a kernel's loops and subscripts for what they are."""

from ftn.ir.builder import Builder
from ftn.ir.core import Region, Value, constant_of, substitute, walk
from ftn.ir.dialects import device, fir, hlfir, par
from ftn.passes.gpu.planning.host_values import constant_trips
from ftn.passes.scalar.dce import note_reads, remove_dead_code

_ROUNDS = 3  # a dead store may keep another slot's store alive


def remove_dead_stores(body: Region) -> None:
    """Those of an inner index's last value would keep a nest from being tight. Names go too."""
    declared: dict[Value, Value] = {}
    for op in walk(body.ops):
        if isinstance(op, hlfir.Declare):
            declared[op.result] = declared.get(op.base, op.base)
        for region in op.regions:
            region.ops = [x for x in region.ops if not isinstance(x, fir.Declare | device.Hint)]
    substitute(body.ops, declared)
    for _ in range(_ROUNDS):
        unread: set[Value] = set()
        for op in walk(body.ops):
            note_reads(op, unread)
        remove_dead_code(body, unread)


def count_from_zero(b: Builder, body: Region) -> None:
    """In `do k = j - 1, j + 1`, this shows that subscripts with `k` are `j` plus a little."""
    for op in walk(body.ops):
        if isinstance(op, par.Loop):
            is_plain = len(op.body.args) == 1 and not (op.levels or op.part)
        else:
            is_plain = isinstance(op, fir.DoLoop) and not op.results
        if is_plain and constant_of(op.operands[0]) is None and (trips := constant_trips(op)):
            (start, _, step), (index,) = op.operands[:3], op.body.args
            op.operands[:3] = (b.convert(bound, index.type) for bound in (0, trips - 1, 1))
            op.body.args = Region([index.type]).args
            with b.inside(prologue := Region()):
                value = b.add(start, b.mul(op.body.args[0], step))
            substitute(op.body.ops, {index: value})
            op.body.ops[:0] = prologue.ops
