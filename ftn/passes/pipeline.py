"""The list of passes, in the order that they run."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from ftn.ir.core import Op
from ftn.support.diagnostics import CompileError, Diagnostics
from ftn.support.options import Options

Transform = Callable[[Op, Options, Diagnostics], None]


def _always(module: Op, options: Options) -> bool:
    return True


def _with_directives(module: Op, options: Options) -> bool:
    return "directives" in module.attrs


def _with_devices(module: Op, options: Options) -> bool:
    return "devices" in module.attrs or "requires" in module.attrs


def _for_gpu(module: Op, options: Options) -> bool:
    if options.offload_arch is None:
        return False
    return "devices" in module.attrs or any("device" in op.attrs for op in module.body.ops)


def _optimizing_for_gpu(module: Op, options: Options) -> bool:
    return options.opt_level >= 1 and _for_gpu(module, options)


def _with_device_routines(module: Op, options: Options) -> bool:
    return any("device" in op.attrs for op in module.body.ops if op.name == "fir.global")


def _debugging_threads(module: Op, options: Options) -> bool:
    return options.debug_info and options.opt_level == 0 and _with_directives(module, options)


def _optimizing(module: Op, options: Options) -> bool:
    return options.opt_level >= 1


def _vectorizing(module: Op, options: Options) -> bool:
    return options.opt_level >= 2


def _optimizing_hard(module: Op, options: Options) -> bool:
    return options.opt_level >= 3


def _inlining(module: Op, options: Options) -> bool:
    """With -g it is left to LLVM, which tells the debugger; a shared library's may be replaced."""
    return options.opt_level >= 2 and not (options.debug_info or options.shared_library_code)


def _specializing(module: Op, options: Options) -> bool:
    return options.opt_level >= 3 and _inlining(module, options)


def _strict_aliasing(module: Op, options: Options) -> bool:
    return options.opt_level >= 2 and options.strict_aliasing


def _keeping_flags(module: Op, options: Options) -> bool:
    return not options.may_speculate_reals


def _guarding(module: Op, options: Options) -> bool:
    return options.opt_level >= 1 and not options.may_speculate_reals


def _constraining(module: Op, options: Options) -> bool:
    return not options.may_move_reals


def _speculating(module: Op, options: Options) -> bool:
    return options.opt_level >= 3 and options.may_speculate_reals


class Pass(NamedTuple):
    name: str
    function: str  # "module:name" under ftn.passes, imported only if the pass runs
    is_needed: Callable[[Op, Options], bool] = _always


PASSES = [
    Pass("specialize-calls", "procedures.specialization:specialize_calls", _specializing),
    Pass("acc-loop-expand", "offload.loop_expansion:expand_acc_loops", _with_devices),
    Pass("offload-to-par", "offload.to_par:offload_to_par", _with_devices),
    Pass("inline-recipes", "threads.recipes:inline_recipes", _with_directives),
    Pass("omp-to-par", "threads.neutral:omp_to_par", _with_directives),
    Pass("sink-waits", "offload.waits:sink_waits", _optimizing_for_gpu),
    Pass("launch-on-gpu", "gpu.kernels:launch_on_gpu", _for_gpu),
    Pass("redirect-globals", "offload.resident:redirect_globals", _with_device_routines),
    Pass("launch-on-cores", "offload.cores:launch_on_cores", _with_devices),
    Pass("expand-device-data", "offload.data:expand_device_data", _with_devices),
    Pass("hoist-shared-loads", "threads.hoisting:hoist_shared_loads", _with_directives),
    Pass("merge-regions", "threads.merging:merge_regions", _with_directives),
    Pass("declare-in-regions", "debugging:declare_in_regions", _debugging_threads),
    Pass("expand-threads", "threads.expansion:expand_threads", _with_directives),
    Pass("sink-into-selections", "floating_point.selections:sink_into_selections", _keeping_flags),
    Pass("constrain-reals", "floating_point.constraining:constrain_reals", _constraining),
    Pass("inline-in-loops", "procedures.inlining:inline_in_loops", _inlining),
    Pass("separate-target-types", "target_types:separate_target_types", _strict_aliasing),
    Pass("unfold-recursion", "procedures.recursion:unfold_recursion", _inlining),
    Pass("split-large-functions", "procedures.large_functions:split_large_functions", _optimizing),
    Pass("structure-branches", "branches:structure_branches", _vectorizing),
    Pass("jam-transposes", "loops.transposes:jam_transposes", _vectorizing),
    Pass("simplify", "simplify:simplify", _optimizing),
    Pass("merge-stores", "merge_stores:merge_stores", _vectorizing),
    Pass("interchange-loops", "loops.interchange:interchange_loops", _vectorizing),
    Pass("carry-recurrences", "loops.recurrences:carry_recurrences", _optimizing_hard),
    Pass("jam-loops", "loops.jamming:jam_loops", _optimizing_hard),
    Pass("split-shifts", "loops.splitting.shifts:split_shifts", _vectorizing),
    Pass("reduce-extremes", "loops.extremes:reduce_extremes", _speculating),
    Pass("peel-edges", "loops.splitting.edges:peel_edges", _optimizing_hard),
    Pass("skip-points", "loops.splitting.points:skip_points", _optimizing_hard),
    Pass("stage-loops", "loops.staging:stage_loops", _speculating),
    Pass("unroll-short-loops", "loops.unrolling:unroll_short_loops", _vectorizing),
    Pass("prove-independence", "loops.independence:prove_independence", _vectorizing),
    Pass("version-loops", "loops.versioning:version_loops", _vectorizing),
    Pass("tune-loops", "loops.tuning:tune_loops", _vectorizing),
    Pass("pack-complex", "loops.complex_lanes:pack_complex", _vectorizing),
    Pass("stream-stores", "loops.streaming:stream_stores", _optimizing_hard),
    Pass("convert-hlfir-to-fir", "convert_hlfir:convert_hlfir_to_fir"),
    Pass("guard-reals", "floating_point.guarding:guard_reals", _guarding),
]

# Where plain -emit-ir stops: directive operations are still in place.
HIGH_LEVEL_END = "acc-loop-expand"


def stage_names() -> list[str]:
    return ["lower", *(entry.name for entry in PASSES)]


def load(name: str) -> Transform:
    function = {entry.name: entry.function for entry in PASSES}[name]
    module, _, attribute = function.partition(":")
    transform: Transform = getattr(importlib.import_module(f"ftn.passes.{module}"), attribute)
    return transform


def _verify(module: Op, stage: str) -> None:
    from ftn.ir.verifier import verify

    try:
        verify(module)
    except CompileError as error:
        raise AssertionError(f"malformed IR after {stage}: {error}") from None


def run(module: Op, options: Options, diagnostics: Diagnostics, last: str | None = None) -> None:
    """Run the passes up to and including `last`, or until one reports an error."""
    if options.verify_ir:
        _verify(module, "lower")
    for entry in PASSES if last is None else PASSES[: stage_names().index(last)]:
        if entry.is_needed(module, options):
            load(entry.name)(module, options, diagnostics)
            if diagnostics.has_errors:
                return
            if options.verify_ir:
                _verify(module, entry.name)
