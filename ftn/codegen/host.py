"""Code for the processor that the program starts on."""

from ftn.codegen import llvm, spurious_flags, tls_common
from ftn.codegen.instructions.floating_point import GUARD
from ftn.codegen.module import definitions, write_module
from ftn.codegen.partition import partition
from ftn.codegen.target import Target
from ftn.ir.dialects import func
from ftn.support.options import Options
from ftn.targets import architecture
from ftn.targets.machine import processor_for

_LIBMVEC_LEVEL = 3
_STACK_PROTECTORS = {"none": "", "arrays": " ssp", "strong": " sspstrong", "all": " sspreq"}


def host_target(options: Options) -> Target:
    processor = processor_for(options.cpu)
    attributes = f"nounwind uwtable {processor.function_attributes}"
    attributes += _STACK_PROTECTORS[options.stack_protector]
    attributes += ' "frame-pointer"="all"' * options.frame_pointers
    if options.profiling:
        attributes += f' "instrument-function-entry-inlined"="{architecture().profiling_hook}"'
    attributes += ' "disable-tail-calls"="true"' * (not options.tail_calls)
    if not options.may_move_reals:
        attributes += " strictfp"
    # libmvec computes on every lane as if it were ordinary, and mends the others afterwards.
    has_libmvec = options.opt_level >= _LIBMVEC_LEVEL and options.may_speculate_reals
    return Target(
        architecture().triple,
        architecture().data_layout,
        processor.cpu,
        processor.features,
        attributes,
        is_host=True,
        vector_variants=processor.vector_variants if has_libmvec else {},
    )


def _optimized(source: func.Module, options: Options) -> tuple[llvm.Module, llvm.Machine]:
    target = host_target(options)
    text = write_module(source, options, target)
    module = llvm.parse(text)
    machine = llvm.target_machine(target, options)
    llvm.optimize(module, machine, options, func.functions_of(source))
    has_reals = "double" in text or "float" in text or GUARD in text
    if has_reals and options.opt_level and not options.may_speculate_reals:
        text = str(module)
        mended = spurious_flags.without_spurious_flags(text)
        module = module if mended == text else llvm.parse(mended)
    return module, machine


def llvm_text(source: func.Module, options: Options) -> str:
    return str(_optimized(source, options)[0])


def assembly(source: func.Module, options: Options) -> str:
    module, machine = _optimized(source, options)
    return str(machine.emit_assembly(module))


def object_code(source: func.Module, options: Options) -> bytes:
    module, machine = _optimized(source, options)
    return tls_common.made_common(bytes(machine.emit_object(module)))


def parts(source: func.Module, options: Options) -> list[func.Module]:
    """Modules whose objects, joined, take the place of this one's."""
    return partition(source, definitions(source), inlines=options.opt_level > 0)
