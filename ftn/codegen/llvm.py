"""LLVM itself: its reader, its optimizer and its back ends."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from llvmlite import binding

from ftn.codegen.target import Target
from ftn.ir.dialects.func import Function
from ftn.support.options import Options
from ftn.targets import architecture, is_cross_compiling

# llvmlite has no type annotations.
Module = Any
Machine = Any

_TUNING = [
    # Unrolling a loop of unknown length takes a fifth of LLVM's time and gains little.
    "-unroll-runtime=false",
    # A sum that must keep its order still has its terms computed in vectors.
    "-force-ordered-reductions",
    # LLVM would version loops for a stride of one byte; `optimize-loops` tries the element's size.
    "-enable-mem-access-versioning=false",
    # Reusing what the iteration before loaded makes a recurrence, which can stop the vectorizer.
    "-enable-load-in-loop-pre=false",
    # In a loop with hundreds of addresses, this filter takes a third of strength reduction's time.
    "-lsr-filter-same-scaled-reg=false",
    # Ordering hundreds of memory accesses in one block exactly would take quadratic time.
    "-combiner-tokenfactor-inline-limit=64",
    "-dag-maps-huge-region=256",
]


@cache
def _initialize(options: tuple[str, ...]) -> None:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    for option in options:
        binding.set_option("pyflang", option)


def target_machine(target: Target, options: Options) -> Machine:
    _initialize((*_TUNING, *architecture().llvm_options))
    if is_cross_compiling() or not target.is_host:
        binding.initialize_all_targets()
        binding.initialize_all_asmprinters()
    return binding.Target.from_triple(target.triple).create_target_machine(
        cpu=target.cpu,
        features=target.features,
        opt=options.opt_level,
        reloc="pic" if target.is_host else "default",
        codemodel="default",
    )


def parse(text: str) -> Module:
    module = binding.parse_assembly(text)
    module.verify()
    return module


def optimize(
    module: Module, machine: Machine, options: Options, functions: Sequence[Function] = ()
) -> None:
    """LLVM's settings hold for a whole module, so what one of its `functions` asks for, all get."""
    level = options.opt_level
    if level == 0:
        return
    # Among many crossing branches, GVN's search for earlier loads takes cubic time.
    is_cheap = any(function.cheap_gvn for function in functions)
    binding.set_option("pyflang", f"-enable-gvn-memdep={int(not is_cheap)}")
    # Unswitching every loop this freely would take up to three times as long.
    size, tests = (150, 8) if any(function.unswitch_more for function in functions) else (50, 2)
    binding.set_option("pyflang", f"-unswitch-threshold={size}")
    binding.set_option("pyflang", f"-unswitch-num-initial-unscaled-candidates={tests}")
    # The lanes of a masked last iteration that lie past the end would compute with zeros.
    masking = "data-without-lane-mask" if options.may_speculate_reals else "none"
    binding.set_option("pyflang", f"-force-tail-folding-style={masking}")
    # So would those between the elements of a loop that stores to every other one.
    is_masked = int(options.may_speculate_reals)
    binding.set_option("pyflang", f"-enable-masked-interleaved-mem-accesses={is_masked}")
    tuning = binding.create_pipeline_tuning_options(speed_level=level)
    tuning.loop_vectorization = tuning.slp_vectorization = level >= 2 and options.vectorize
    tuning.loop_interleaving = level >= 2 and options.vectorize
    tuning.loop_unrolling = level >= 2
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
