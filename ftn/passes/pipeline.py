"""The list of passes, in the order that they run."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from ftn.ir.core import find
from ftn.ir.dialects import cf, fir
from ftn.ir.dialects.func import Function, Module
from ftn.support.diagnostics import CompileError, Diagnostics
from ftn.support.options import Options

Transform = Callable[[Module, Options, Diagnostics], None]


def _always(module: Module, options: Options) -> bool:
    return True


def _with_directives(module: Module, options: Options) -> bool:
    return module.directives


def _with_devices(module: Module, options: Options) -> bool:
    return module.devices or bool(module.requires)


def _with_grids(module: Module, options: Options) -> bool:
    return module.simt


def _for_gpu(module: Module, options: Options) -> bool:
    if options.offload_arch is None:
        return False
    return module.devices or any(
        isinstance(op, Function | fir.Global) and op.device for op in module.body.ops
    )


def _optimizing_for_gpu(module: Module, options: Options) -> bool:
    return options.opt_level >= 1 and _for_gpu(module, options)


def _with_device_routines(module: Module, options: Options) -> bool:
    return any(op.device for op in module.body.ops if isinstance(op, fir.Global))


def _debugging_threads(module: Module, options: Options) -> bool:
    return options.debug_info and options.opt_level == 0 and _with_directives(module, options)


def _checking_races(module: Module, options: Options) -> bool:
    return "races" in options.checks


def _sanitizing(module: Module, options: Options) -> bool:
    return options.address_sanitizer


def _optimizing(module: Module, options: Options) -> bool:
    return options.opt_level >= 1


def _with_loops(module: Module, options: Options) -> bool:
    return options.opt_level >= 2 and any(find(fir.Loop, module.body.ops))


def _with_jumps(module: Module, options: Options) -> bool:
    return options.opt_level >= 2 and any(find(cf.Branch, module.body.ops))


def _optimizing_hard(module: Module, options: Options) -> bool:
    return options.opt_level >= 3


def _inlining(module: Module, options: Options) -> bool:
    """A shared library's procedures may be replaced when it is loaded."""
    return options.opt_level >= 2 and not options.shared_library_code


def _unfolding(module: Module, options: Options) -> bool:
    return _inlining(module, options) and not options.debug_info


def _with_imports(module: Module, options: Options) -> bool:
    return any(isinstance(op, Function) and op.linkage == "available" for op in module.body.ops)


def _inlining_for_devices(module: Module, options: Options) -> bool:
    return _inlining(module, options) and _with_device_routines(module, options)


def _specializing(module: Module, options: Options) -> bool:
    return options.opt_level >= 3 and _inlining(module, options)


def _strict_aliasing(module: Module, options: Options) -> bool:
    return options.opt_level >= 2 and options.strict_aliasing


def _keeping_flags(module: Module, options: Options) -> bool:
    return not options.may_speculate_reals


def _guarding(module: Module, options: Options) -> bool:
    return options.opt_level >= 1 and not options.may_speculate_reals


def _constraining(module: Module, options: Options) -> bool:
    return not options.may_move_reals


class Pass(NamedTuple):
    name: str
    function: str  # "module:name" under ftn.passes, imported only if the pass runs
    is_needed: Callable[[Module, Options], bool] = _always


PASSES = [
    Pass("specialize-callbacks", "procedures.callbacks:specialize_callbacks", _specializing),
    Pass("specialize-calls", "procedures.specialization:specialize_calls", _specializing),
    Pass("acc-loop-expand", "offload.loop_expansion:expand_acc_loops", _with_devices),
    Pass("offload-to-par", "offload.to_par:offload_to_par", _with_devices),
    Pass("inline-recipes", "threads.recipes:inline_recipes", _with_directives),
    Pass("omp-to-par", "threads.neutral:omp_to_par", _with_directives),
    Pass("check-races", "races.instrumentation:check_races", _checking_races),
    Pass("sink-waits", "offload.waits:sink_waits", _optimizing_for_gpu),
    Pass("promote-kernel-slots", "simt.slots:promote_kernel_slots", _with_grids),
    Pass("launch-on-gpu", "gpu.kernels:launch_on_gpu", _for_gpu),
    Pass("redirect-globals", "offload.resident:redirect_globals", _with_device_routines),
    Pass("expand-grids", "simt.grids:expand_grids", _with_grids),
    Pass("launch-on-cores", "offload.cores:launch_on_cores", _with_devices),
    Pass("expand-device-data", "offload.data:expand_device_data", _with_devices),
    Pass("hoist-shared-loads", "threads.hoisting:hoist_shared_loads", _with_directives),
    Pass("merge-regions", "threads.merging:merge_regions", _with_directives),
    Pass("declare-in-regions", "debugging:declare_in_regions", _debugging_threads),
    Pass("expand-threads", "threads.expansion:expand_threads", _with_directives),
    Pass("sanitize-addresses", "address_sanitizer:sanitize_addresses", _sanitizing),
    Pass("sink-into-selections", "floating_point.selections:sink_into_selections", _keeping_flags),
    Pass("constrain-reals", "floating_point.constraining:constrain_reals", _constraining),
    Pass("inline-in-loops", "procedures.inlining:inline_in_loops", _inlining),
    Pass("hoist-global-lookups", "offload.lookups:hoist_global_lookups", _inlining_for_devices),
    Pass("drop-imports", "across_files.dropping:drop_imports", _with_imports),
    Pass("separate-target-types", "target_types:separate_target_types", _strict_aliasing),
    Pass("unfold-recursion", "procedures.recursion:unfold_recursion", _unfolding),
    Pass("split-large-functions", "procedures.large_functions:split_large_functions", _optimizing),
    Pass("structure-branches", "scalar.structuring:structure_branches", _with_loops),
    Pass("cse", "scalar.cse:eliminate_common_subexpressions", _optimizing),
    Pass("count-loops", "scalar.counting:count_loops", _with_jumps),
    Pass("rename-scalars", "scalar.renaming:rename_scalars", _with_loops),
    Pass("sink-stores", "scalar.store_sinking:sink_stores", _with_loops),
    Pass("licm", "scalar.licm:move_invariant_code", _with_loops),
    Pass("optimize-loops", "loops.planner:optimize_loops", _with_loops),
    Pass("version-procedures", "procedures.versioning:version_procedures", _optimizing_hard),
    Pass("convert-hlfir-to-fir", "convert_hlfir:convert_hlfir_to_fir"),
    Pass("guard-reals", "floating_point.guarding:guard_reals", _guarding),
]

# The passes that only make code faster, and so may be turned off.
OPTIONAL = (
    *("specialize-callbacks", "drop-imports", "hoist-global-lookups"),
    *("specialize-calls", "sink-waits", "hoist-shared-loads", "merge-regions", "inline-in-loops"),
    *("separate-target-types", "unfold-recursion", "split-large-functions", "structure-branches"),
    *("cse", "count-loops", "rename-scalars", "sink-stores", "licm", "optimize-loops"),
    "version-procedures",
)

# These work only on the form that another leaves, so they are turned off with it.
PREREQUISITES = dict.fromkeys(
    ("count-loops", "rename-scalars", "sink-stores", "licm", "optimize-loops"), "cse"
)

# The first of each pair must come before the second.
ORDER = [
    *((prerequisite, name) for name, prerequisite in PREREQUISITES.items()),
    ("acc-loop-expand", "offload-to-par"),
    ("offload-to-par", "inline-recipes"),  # it moves recipes to the operations that it makes
    ("omp-to-par", "launch-on-gpu"),  # kernels are made of the neutral operations
    ("promote-kernel-slots", "launch-on-gpu"),
    ("redirect-globals", "expand-grids"),  # it finds device code inside launches
    ("expand-grids", "launch-on-cores"),
    ("omp-to-par", "check-races"),
    ("sanitize-addresses", "licm"),
    ("check-races", "launch-on-cores"),  # which forgets the levels that one thread runs
    ("launch-on-gpu", "launch-on-cores"),  # which leaves no launch behind
    ("hoist-shared-loads", "expand-threads"),  # a region is seen in its place only until then
    ("merge-regions", "expand-threads"),
    ("expand-threads", "cse"),  # so that a parallel loop gets all that a serial one does
    ("constrain-reals", "inline-in-loops"),  # nothing may move arithmetic that must stay
    ("inline-in-loops", "separate-target-types"),  # the inliner knows one class for all targets
    ("inline-in-loops", "drop-imports"),
    ("launch-on-cores", "hoist-global-lookups"),  # it would take them out of kernels
    ("inline-in-loops", "cse"),  # which drops the names that relate a callee to its caller
    ("structure-branches", "optimize-loops"),  # the analyses know conditions, but not jumps
    ("optimize-loops", "convert-hlfir-to-fir"),  # subscripts become plain arithmetic there
    ("convert-hlfir-to-fir", "guard-reals"),  # no analysis sees through a guard
]

# Where plain -emit-ir stops: directive operations are still in place.
HIGH_LEVEL_END = "acc-loop-expand"


def stage_names() -> list[str]:
    return ["lower", *(entry.name for entry in PASSES)]


def check_order(passes: list[Pass]) -> None:
    position = {entry.name: number for number, entry in enumerate(passes)}
    for first, second in ORDER:
        assert position[first] < position[second], f"{first} must come before {second}"


def _is_disabled(name: str, options: Options) -> bool:
    return not options.disabled_passes.isdisjoint((name, PREREQUISITES.get(name)))


def load(name: str) -> Transform:
    function = {entry.name: entry.function for entry in PASSES}[name]
    module, _, attribute = function.partition(":")
    transform: Transform = getattr(importlib.import_module(f"ftn.passes.{module}"), attribute)
    return transform


def _verify(module: Module, stage: str) -> None:
    from ftn.ir.verifier import verify

    try:
        verify(module)
    except CompileError as error:
        raise AssertionError(f"malformed IR after {stage}: {error}") from None


def run(
    module: Module, options: Options, diagnostics: Diagnostics, last: str | None = None
) -> None:
    """Run the passes up to and including `last`, or until one reports an error."""
    check_order(PASSES)
    if options.verify_ir:
        _verify(module, "lower")
    for entry in PASSES if last is None else PASSES[: stage_names().index(last)]:
        if not _is_disabled(entry.name, options) and entry.is_needed(module, options):
            load(entry.name)(module, options, diagnostics)
            if diagnostics.has_errors:
                return
            if options.verify_ir:
                _verify(module, entry.name)
