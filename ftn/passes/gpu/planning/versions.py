"""Shapes that are best only for some sizes. A launch gets a kernel of such a shape beside the
general one, and the host chooses between them."""

from functools import reduce

from ftn.ir.builder import FALSE, Builder
from ftn.ir.core import Value, constant_of, find, walk
from ftn.ir.dialects import device, par
from ftn.passes.gpu.hardware import WARP
from ftn.passes.gpu.planning import costs, gangs, lanes, storage, tiles, windows
from ftn.passes.gpu.planning.host_values import HostValues, unplaced
from ftn.passes.gpu.planning.levels import is_fork, outside_forks, outside_gang_loops
from ftn.passes.gpu.planning.shapes import Mode, Shape, plan
from ftn.passes.gpu.program import Program
from ftn.passes.gpu.threads import gathering


def _flat(host: Builder, launch: device.Launch, program: Program, general: Shape) -> Shape | None:
    """A block for each gang is wasted on short or strided loops."""
    has_calls = any(map(program.may_fork, outside_forks(general.body)))
    if general.mode is not Mode.BLOCK or not general.is_free or has_calls:
        return None
    shape = plan(launch, program, Mode.FLAT)
    shape.condition = costs.is_flat_better(host, general.body)
    if constant_of(shape.condition) is None:
        shape.notes.append("used where the inner loops are short or strided")
    return shape


def _gathering(
    host: Builder, launch: device.Launch, program: Program, general: Shape
) -> Shape | None:
    hints = list(find(device.Hint, launch.body.ops))
    if not hints or general.mode not in (Mode.FLAT, Mode.PACKED):
        return None
    arrays = gathering.find_arrays(HostValues(host, launch.body), hints, general.body)
    if not arrays:
        return None
    shape = plan(launch, program)
    shape.gathered = arrays
    shape.condition = reduce(host.or_, (gathering.fits(host, array) for array in arrays))
    names = ", ".join(array.alias.path[0] for array in arrays if array.alias.path) or "pointers"
    shape.notes.append(f"atomics on {names} gather in shared memory, if that has room")
    return shape


def _tileable_loop(shape: Shape) -> par.Loop | None:
    loop, body = shape.only_loop, shape.body
    if loop is None or shape.mode is not Mode.FLAT or any(map(storage.is_large, walk(body.ops))):
        return None
    return loop if gangs.is_bare(body) and unplaced(body).trip_counts(loop) else None


def _for_tiles(host: Builder, shape: Shape, sides: dict[Value, int], note: str) -> par.Loop:
    """Makes a block of each gang, for a nest that is at least as long as a tile's sides."""
    (loop,) = shape.gang_loops
    counts = HostValues(host, shape.body).trip_counts(loop) or []
    pairs = zip(loop.body.args, counts, strict=True)
    tests = [
        host.select(
            host.compare(">=", count, sides[index]), host.compare("<=", count, tiles.LONGEST), FALSE
        )
        for index, count in pairs
        if index in sides
    ]
    shape.mode, shape.threads, shape.condition = Mode.BLOCK, tiles.THREADS, reduce(host.and_, tests)
    shape.notes.append(f"{note} in shared memory, if the loops fill a tile")
    for fork in list(filter(is_fork, outside_gang_loops(shape.body))):
        lanes.without_threads(fork)
    return loop


def _transposing(
    host: Builder, launch: device.Launch, program: Program, general: Shape
) -> Shape | None:
    loop = _tileable_loop(general)
    across = tiles.find_transposition(loop, general.body) if loop else None
    if loop is None or across is None:
        return None
    shape = plan(launch, program)
    indices = shape.gang_loops[0].body.args
    across = indices[loop.body.args.index(across)]
    loop = _for_tiles(host, shape, {across: WARP, indices[-1]: WARP}, "tiles are transposed")
    tiles.transpose(program.b, loop, shape.body, across).rename(shape.names)
    return shape


def _caching(
    host: Builder, launch: device.Launch, program: Program, general: Shape
) -> Shape | None:
    cached = {alias for op in find(par.Loop, launch.body.ops) for alias in op.cached}
    loop = _tileable_loop(general) if cached else None
    if loop is None or not windows.find_windows(loop, general.body, cached):
        return None
    shape = plan(launch, program)
    sides = zip(shape.gang_loops[0].body.args[::-1], windows.tile_sizes(loop)[::-1], strict=False)
    loop = _for_tiles(host, shape, dict(sides), "cached arrays are kept")
    found = windows.find_windows(loop, shape.body, cached)
    windows.stage(program.b, loop, shape.body, found).rename(shape.names)
    return shape


def choose(host: Builder, launch: device.Launch, program: Program, general: Shape) -> list[Shape]:
    """The first whose condition holds at the launch is to be used."""
    for version in (_flat, _gathering, _caching, _transposing):
        shape = version(host, launch, program, general)
        if shape is not None and (holds := constant_of(shape.condition)) != 0:
            return [shape] if holds else [shape, general]
    return [general]
