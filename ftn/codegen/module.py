"""Writes a whole module as LLVM IR text."""

from collections.abc import Iterable

from ftn.codegen import spelling, vector_versions
from ftn.codegen.data import linkage, write_global
from ftn.codegen.debug import dwarf
from ftn.codegen.instructions.aliasing import state_alias_facts
from ftn.codegen.instructions.calls import receive_arguments, return_from
from ftn.codegen.instructions.dispatch import EMITTERS
from ftn.codegen.spelling import quoted
from ftn.codegen.target import Target
from ftn.codegen.writer import FunctionWriter, ModuleWriter, not_lowered
from ftn.ir.dialects import fir, func
from ftn.ir.runtime import linked_name
from ftn.support.options import Options

Definition = func.Function | fir.Global

_INLINING = {None: "", True: " inlinehint", "always": " alwaysinline", "never": " noinline"}


def _write_function(w: FunctionWriter) -> None:
    module, op = w.module, w.function
    if module.options.opt_level:
        state_alias_facts(w)
    returned, parameters = receive_arguments(w)
    w.region(op.body)
    if w.block is not None:
        return_from(w, None)
    name = module.symbol(op.sym_name)
    attributes = "#0" + _INLINING[op.inline] + " optnone" * op.unoptimized
    if module.options.function_sections and module.target.is_host:
        attributes += f" section {quoted('.text.' + op.sym_name)}"
    if op.convention:
        attributes += module.kernel_attributes
    if op.most_threads:
        attributes += f' "nvvm.maxntid"="{op.most_threads}"'
    if op.fewest_blocks:
        attributes += f' "nvvm.minctasm"="{op.fewest_blocks}"'
    attributes += w.definition_suffix()
    returned = f"{op.convention or ''} {returned}".lstrip()
    module.lines += [
        f"define {linkage(module, op)}{returned} {name}({parameters}) {attributes} {{\nentry:",
        *w.entry,
        *w.lines,
        "}",
    ]
    if op.simd:
        vector_versions.define(module, op)


def definitions(source: func.Module) -> dict[str, Definition]:
    """A symbol may be declared as well as defined; the definition stands."""
    symbols: dict[str, Definition] = {}
    for op in source.body.ops:
        if not isinstance(op, Definition):
            raise not_lowered(op)
        if op.linkage != "external" or op.sym_name not in symbols:
            symbols[op.sym_name] = op
    return symbols


def _write_flags(module: ModuleWriter) -> None:
    if module.target.is_host:
        levels = ["PIC"] if module.options.shared_library_code else ["PIC", "PIE"]
        module.flags += [f'i32 7, !"{level} Level", i32 2' for level in levels]
        protected = module.options.control_flow_protection
        module.flags += [f'i32 8, !"cf-protection-{what}", i32 1' for what in protected]
        module.flags += ['i32 7, !"RtLibUseGOT", i32 1'] * (not module.options.lazy_binding)
    flags = ", ".join(module.node(f"!{{{flag}}}") for flag in module.flags)
    module.lines.append(f"!llvm.module.flags = !{{{flags}}}")


def _write_symbols(module: ModuleWriter, symbols: Iterable[Definition]) -> None:
    for op in symbols:
        if isinstance(op, func.Function):
            _write_function(FunctionWriter(module, op, EMITTERS))
        else:
            write_global(module, op)


def _write_described_symbols(
    module: ModuleWriter, symbols: Iterable[Definition], source: func.Module
) -> None:
    unit = dwarf.CompileUnit(module, source)
    for op in symbols:
        if isinstance(op, func.Function):
            _write_function(dwarf.DebugWriter(unit, op, EMITTERS))
        else:
            is_declaration = op.linkage == "external"
            write_global(module, op, "" if is_declaration else unit.describe_global(op))
    unit.finish()


def _guard_conventions(
    module: ModuleWriter, source: func.Module, defined: dict[str, Definition]
) -> None:
    """A procedure that gfortran would call in another way gets a second name, by which other files
    call it. So a call of one that gfortran compiled fails to link, and computes no nonsense."""
    for name in source.unlike_gfortran:
        guarded = spelling.symbol(f"{name}.compiled_by_pyflang")
        if linked_name(name) != name:
            continue  # the runtime has it
        if name not in defined:
            module.renamed[name] = guarded
        elif defined[name].linkage == "public":
            head = linkage(module, defined[name])
            module.lines.append(f"{guarded} = {head}alias void (), ptr {module.symbol(name)}")


def _write_list(
    module: ModuleWriter, name: str, type: str, items: list[str], tail: str = ""
) -> None:
    if items:
        array = f"[{len(items)} x {type}] [{', '.join(f'{type} {item}' for item in items)}]"
        module.lines.append(f"@llvm.{name} = appending global {array}{tail}")


def write_module(
    source: func.Module, options: Options, target: Target, prepared: ModuleWriter | None = None
) -> str:
    """A `prepared` writer may hold spellings and declarations of symbols."""
    module = prepared or ModuleWriter(options, target)
    lines = module.lines
    lines.append(f"source_filename = {quoted(source.source)}")
    lines.append(f'target datalayout = "{target.data_layout}"\ntarget triple = "{target.triple}"')
    defined = module.defined = definitions(source)
    if target.is_host and isinstance(source, func.Module):
        _guard_conventions(module, source, defined)
    if options.debug_info:
        _write_described_symbols(module, defined.values(), source)
    else:
        _write_symbols(module, defined.values())
    for name, spelt in module.symbols.items():
        if name not in defined:
            lines.append(module.declarations.get(name) or f"{spelt} = external global i8")
    _write_list(
        module, "compiler.used", "ptr", list(module.kept_alive), ', section "llvm.metadata"'
    )
    constructors = [
        name for name, op in defined.items() if isinstance(op, func.Function) and op.constructor
    ]
    entries = [f"{{i32 65535, ptr {module.symbol(name)}, ptr null}}" for name in constructors]
    _write_list(module, "global_ctors", "{i32, ptr, ptr}", entries)
    _write_flags(module)
    lines.append(f"attributes #0 = {{ {target.function_attributes} }}")
    return "\n".join([*lines, *module.metadata, ""])
