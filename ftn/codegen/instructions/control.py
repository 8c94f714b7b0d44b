"""Branches, conditionals and loops."""

from ftn.codegen.instructions.aliasing import hides_own_storage
from ftn.codegen.loop_marks import loop_mark
from ftn.codegen.spelling import TYPES
from ftn.codegen.writer import FunctionWriter
from ftn.ir.core import Op, constant_of, find
from ftn.ir.dialects import cf, fir
from ftn.targets import architecture

# What each attribute of a loop asks of LLVM.
_HINTS = {
    "fallback": ['!"llvm.loop.isvectorized", i32 1', '!"llvm.loop.unroll.disable"'],
    "scalar": ['!"llvm.loop.vectorize.width", i32 1'],
    "one_vector": ['!"llvm.loop.interleave.count", i32 1'],
    "rolled": ['!"llvm.loop.unroll.disable"'],
    "unrolled": ['!"llvm.loop.unroll.full"'],
}


def _targets(op: cf.Branch) -> list[str]:
    return [f"label %L{label.number}" for label in op.targets]


def emit_label(w: FunctionWriter, op: cf.Mark) -> None:
    w.start(f"L{op.label.number}")


def emit_branch(w: FunctionWriter, op: cf.Branch) -> None:
    w.terminate("br " + ", ".join([*map(w.typed, op.operands), *_targets(op)]))


def emit_switch(w: FunctionWriter, op: cf.Switch) -> None:
    default, *targets = _targets(op)
    type = TYPES[op.selector.type]
    pairs = zip(op.cases, targets, strict=True)
    cases = " ".join(f"{type} {case}, {target}" for case, target in pairs)
    w.terminate(f"switch {w.typed(op.selector)}, {default} [{cases}]")


def emit_unreachable(w: FunctionWriter, op: Op) -> None:
    w.terminate("unreachable")


def emit_result(w: FunctionWriter, op: Op) -> None:
    """The fir.if around it takes the operands."""


def emit_if(w: FunctionWriter, op: fir.If) -> None:
    after = w.fresh("endif")
    blocks = [w.fresh("then") if region.ops else after for region in op.regions]
    w.terminate(f"br i1 {w.names[op.condition]}, label %{blocks[0]}, label %{blocks[1]}")
    incoming: list[list[str]] = []
    for block, region in zip(blocks, op.regions, strict=True):
        if region.ops:
            w.start(block)
            w.region(region)
            if op.results:
                incoming.append([f"[{w.names[v]}, %{w.block}]" for v in region.ops[-1].operands])
            w.terminate(f"br label %{after}")
    w.start(after)
    for result, *choices in zip(op.results, *incoming, strict=True):
        w.names[result] = w.define(f"phi {TYPES[result.type]} {', '.join(choices)}")


def _loop_hints(w: FunctionWriter, op: fir.DoLoop, *hints: str) -> str:
    nodes = [loop_mark(w.module, op.mark)] if op.mark is not None else []
    nodes += [w.module.node(f"!{{{hint}}}") for hint in hints]
    if not nodes:
        return ""
    return ", !llvm.loop " + w.module.distinct_node(f"distinct !{{!self, {', '.join(nodes)}}}")


def _body(w: FunctionWriter, op: fir.DoLoop) -> str:
    """Write a loop's body, and give the metadata for its back edge."""
    module = w.module
    hints = [hint for name, asked in _HINTS.items() if getattr(op, name) for hint in asked]
    if op.copies is not None and not (op.fallback or op.rolled or op.unrolled):
        how = f'count", i32 {op.copies}' if op.copies else 'enable"'
        hints.append(f'!"llvm.loop.unroll.{how}')
    if op.lane_bits and module.target.vector_variants:
        bits = min(
            max(module.target.vector_variants.values()), architecture().preferred_vector_bits
        )
        hints.append(f'!"llvm.loop.vectorize.width", i32 {bits // op.lane_bits}')
    is_vectorized = module.options.opt_level and not (op.fallback or op.scalar)
    is_independent = op.independent and is_vectorized and not hides_own_storage(w, op)
    if not is_independent and not op.proven:
        w.region(op.body)
        return _loop_hints(w, op, *hints)
    # LLVM prints a warning of its own if it cannot obey, so only where it surely can.
    if op.forced and is_independent and not any(find(fir.Call, op.body.ops)):
        hints.append('!"llvm.loop.vectorize.enable", i1 true')
    group = module.distinct_node("distinct !{}")
    w.independent_loops.append((group, op.proven))
    w.region(op.body)
    w.independent_loops.pop()
    return _loop_hints(w, op, *hints, f'!"llvm.loop.parallel_accesses", {group}')


def _steps_after_first(w: FunctionWriter, type: str, start: str, stop: str, step: str) -> str:
    """In unsigned arithmetic, which cannot overflow."""
    upward = w.define(f"icmp sgt {type} {step}, 0")
    up, down = w.define(f"sub {type} {stop}, {start}"), w.define(f"sub {type} {start}, {stop}")
    distance = w.define(f"select i1 {upward}, {type} {up}, {type} {down}")
    negated = w.define(f"sub {type} 0, {step}")
    stride = w.define(f"select i1 {upward}, {type} {step}, {type} {negated}")
    return w.define(f"udiv {type} {distance}, {stride}")


def emit_loop(w: FunctionWriter, op: fir.DoLoop) -> None:
    """A test for no iterations, then a loop that tests at its end."""
    start, stop, step = (w.names[operand] for operand in op.operands)
    type, known_step = TYPES[op.start.type], constant_of(op.step)
    if known_step is None:
        upward = w.define(f"icmp sgt {type} {step}, 0")
        up, down = (w.define(f"icmp {test} {type} {start}, {stop}") for test in ("sle", "sge"))
        runs = w.define(f"select i1 {upward}, i1 {up}, i1 {down}")
    else:
        runs = w.define(f"icmp {'sle' if known_step > 0 else 'sge'} {type} {start}, {stop}")
    before, body, latch, after = w.ensure_block(), w.fresh("do"), w.fresh("step"), w.fresh("enddo")
    is_counted = known_step not in (1, -1)
    entered_from = w.fresh("count") if is_counted else before
    w.terminate(f"br i1 {runs}, label %{entered_from if is_counted else body}, label %{after}")
    if is_counted:
        w.start(entered_from)
        steps = _steps_after_first(w, type, start, stop, step)

    w.start(body)
    following, fewer = f"%{body}.next", f"%{body}.left"
    index = w.define(f"phi {type} [{start}, %{entered_from}], [{following}, %{latch}]")
    w.names[op.body.args[0]] = index
    if is_counted:
        left = w.define(f"phi {type} [{steps}, %{entered_from}], [{fewer}, %{latch}]")
    w.loops.append(op)
    hints = _body(w, op)
    w.loops.pop()

    w.start(latch)
    w.lines.append(f"{following} = add nsw {type} {index}, {step}")
    if is_counted:
        w.lines.append(f"{fewer} = add {type} {left}, -1")
        again = w.define(f"icmp ne {type} {left}, 0")
    else:
        again = w.define(f"icmp {'slt' if known_step == 1 else 'sgt'} {type} {index}, {stop}")
    w.terminate(f"br i1 {again}, label %{body}, label %{after}{hints}")
    w.start(after)
    if op.results:
        w.names[op.result] = w.define(f"phi {type} [{start}, %{before}], [{following}, %{latch}]")
