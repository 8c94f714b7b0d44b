"""A par.loop on the host: which iterations run here, as a nest of counted loops."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from ftn.ir import ranges
from ftn.ir.builder import FALSE, ONE, TRUE, ZERO, Builder, as_value
from ftn.ir.core import Label, Value, constant_of, walk
from ftn.ir.dialects import cf, par
from ftn.ir.sweep import Sweep
from ftn.ir.types import I1, I32, I64
from ftn.passes.threads.runtimes import Runtime

# A stretch of logical iterations: the first, and the one after the last.
Span = tuple[Value, Value]

# As in threads.h.
_SCHEDULES = {"runtime": 0, "static": 1, "dynamic": 2, "guided": 3}
_MONOTONIC, _ORDERED = 8, 16


def member(b: Builder, level: str, count: bool) -> Value:
    """This member's number at a level, or how many there are. Lanes take turns on one thread."""
    if level == "lane":
        return as_value(count, I32)
    if level == "team":
        return b.runtime("pyf_team_count" if count else "pyf_team_number")
    return b.runtime("omp_get_num_threads" if count else "omp_get_thread_num")


@contextmanager
def _static(b: Builder, span: Span, level: str, chunk: Value) -> Iterator[Span]:
    first, stop = span
    number, members = (b.convert(member(b, level, count), I64) for count in (False, True))
    if constant_of(chunk) == 0:
        size = b.sub(stop, first)
        share, extra = b.div(size, members), b.rem(size, members)
        start = b.add(first, b.add(b.mul(number, share), b.min(number, extra)))
        end = b.add(start, b.add(share, b.convert(b.compare("<", number, extra), I64)))
        with b.if_(b.compare("<", start, end)):
            yield start, end
        return
    chunk = b.max(b.min(chunk, stop), 1) if constant_of(chunk) != 1 else chunk
    with b.loop(b.add(first, b.mul(number, chunk)), b.sub(stop, 1), b.mul(members, chunk)) as start:
        end = b.add(start, chunk)
        yield start, end if constant_of(chunk) == 1 else b.min(end, stop)


@contextmanager
def _dynamic(b: Builder, op: par.Loop, span: Span, runtime: Runtime) -> Iterator[Span]:
    first, stop = span
    schedule = _SCHEDULES[op.schedule or "static"]
    schedule |= _MONOTONIC * op.monotonic | _ORDERED * op.ordered
    given, again = b.alloca(16), Label()
    common = runtime.table, as_value(schedule, I32), given
    _abandon_on_leaving(b, op, common)
    has_more = b.slot(b.runtime("pyf_loop_start", *common, b.sub(stop, first), op.thread_chunk))
    b.label(again)
    with b.if_(b.load(I1, has_more)):
        yield b.add(first, b.load(I64, given)), b.add(first, b.load(I64, b.offset(given, 8)))
        b.store(b.runtime("pyf_loop_next", *common), has_more)
        b.branch(again)


def _abandon_on_leaving(b: Builder, loop: par.Loop, common: Sequence[Value]) -> None:
    """The runtime must hear of a thread that leaves a cancelled loop."""
    ops = list(walk([loop]))
    own = {op.label for op in ops if isinstance(op, cf.Mark)}
    for region in (region for op in ops for region in op.regions):
        last = region.ops[-1] if region.ops else loop
        if isinstance(last, cf.Br) and last.targets[0] not in own:
            with b.inside(region):
                region.ops.pop()
                b.runtime("pyf_loop_abandon", *common)
                region.ops.append(last)


def _digits(b: Builder, number: Value, counts: Sequence[Value]) -> list[Value]:
    """Each loop's own iteration number, at a logical iteration."""
    digits = []
    for count in counts[:0:-1]:
        digits.append(b.rem(number, count))
        number = b.div(number, count)
    return [number, *reversed(digits)]


@contextmanager
def _nest(
    b: Builder, op: par.Loop, counts: Sequence[Value], span: Span | None
) -> Iterator[list[Value]]:
    """Loops over a span that is not empty. Only its first and last rows are partial, so the
    innermost loop stays a counted one, with no division in sight."""
    if span is not None:
        firsts, lasts = _digits(b, span[0], counts), _digits(b, b.sub(span[1], 1), counts)
    is_first: Value = TRUE
    is_last: Value = TRUE
    indices: list[Value] = []
    with ExitStack() as stack:
        for level in range(len(counts)):
            start, stop, step = op.ranges[3 * level : 3 * level + 3]
            is_innermost = level == len(counts) - 1
            if span is not None:
                first, last = (ranges.index_at(b, n[level], start, step) for n in (firsts, lasts))
                start, stop = b.select(is_first, first, start), b.select(is_last, last, stop)
            independent = is_innermost and op.independent
            indices.append(stack.enter_context(b.loop(start, stop, step, independent=independent)))
            if span is not None and not is_innermost:
                is_first = b.and_(is_first, b.compare("==", indices[-1], first))
                is_last = b.and_(is_last, b.compare("==", indices[-1], last))
        yield indices


def expand_loop(op: par.Loop, sweep: Sweep, runtime: Runtime) -> None:
    b = sweep.b
    levels = [level for level in op.levels if level != "lane"]
    counts = [b.trip_count(*op.ranges[3 * i : 3 * i + 3]) for i in range(len(op.body.args))]
    total: Value = ONE
    for count in counts:
        total = b.mul(total, count)
    if not levels and not op.part:
        with _nest(b, op, counts, None) as indices:
            sweep.replace(op.body.args, indices)
            sweep.emit(op.body.ops)
        sweep.replace(op.results, [b.compare(">", total, 0)])
        return
    team_chunk, thread_chunk = op.team_chunk, op.thread_chunk
    ran_last = b.slot(FALSE)
    span: Span = (team_chunk, thread_chunk) if op.part else (ZERO, total)
    with ExitStack() as stack:
        if "team" in levels:
            span = stack.enter_context(_static(b, span, "team", team_chunk))
        if "thread" not in levels:
            stack.enter_context(b.if_(b.compare("<", *span)))
        elif op.ordered or op.schedule not in (None, "static"):
            span = stack.enter_context(_dynamic(b, op, span, runtime))
        else:
            span = stack.enter_context(_static(b, span, "thread", thread_chunk))
        with _nest(b, op, counts, span) as indices:
            sweep.replace(op.body.args, indices)
            sweep.emit(op.body.ops)
            if op.ordered:
                b.runtime("pyf_ordered_iteration_end", runtime.table)
        b.store(b.or_(b.load(I1, ran_last), b.compare("==", span[1], total)), ran_last)
    sweep.replace(op.results, [b.load(I1, ran_last)])
