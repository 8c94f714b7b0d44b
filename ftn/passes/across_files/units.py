"""What the link step knows of one source file: its IR as lowered, and a summary of each symbol."""

import pickle
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ftn.ir import pickling
from ftn.ir.core import Address, Op, Region, walk
from ftn.ir.dialects import fir
from ftn.ir.dialects.func import Function, Module, Symbol
from ftn.ir.effects import is_pure_call, root_of
from ftn.ir.symbols import mentions
from ftn.passes.procedures import inlining, specialization
from ftn.support.options import Options
from ftn.support.per_compilation import fresh_number
from ftn.support.source import Location, SourceFile

_PLAIN_DIALECTS = ("func.", "arith.", "cf.", "fir.", "hlfir.")
_BYTES_TO_AN_OPERATION, _OPERATIONS_TO_A_CALL, _FEW_CALLS = 64, 20, 6
_SLOW = ("pyf_allocate", "pyf_try_allocate", "pyf_destroy", "pyf_duplicate", "free")


class Summary(NamedTuple):
    position: int  # in `Unit.code`
    linkage: str
    is_function: bool
    size: int  # in operations
    is_portable: bool  # another file may have a copy of it; or of a public variable, a declaration
    mentions: tuple[str, ...]
    is_small: bool = False  # enough to be inlined, by us or by LLVM
    callees: tuple[str, ...] = ()
    callees_given_constants: tuple[str, ...] = ()
    may_gain_from_constants: bool = False
    callees_given_procedures: tuple[str, ...] = ()
    bindings: tuple[tuple[str, int], ...] = ()  # those that it calls; see `fir.Call.binding`
    # Of a type's record: `fir.Global.family`, and the symbol in each word.
    family: tuple[str, ...] = ()
    words: tuple[str | None, ...] = ()

    @property
    def is_private(self) -> bool:
        return self.linkage in ("internal", "linkonce")


class Unit(NamedTuple):
    options: Options
    directory: str  # where it was compiled, if a debugger needs to know
    first_free_number: int
    files: list[SourceFile]
    shell: bytes  # the module without its symbols
    code: list[bytes]  # each symbol by itself, so that one can be read without the rest
    summaries: dict[str, Summary]

    @property
    def size(self) -> int:
        return sum(summary.size for summary in self.summaries.values())

    def read(self, code: bytes, renamed: Mapping[str, str]) -> Op:
        return pickling.load(code, self.files, renamed)

    def empty_module(self) -> Module:
        module = self.read(self.shell, {})
        assert isinstance(module, Module)
        return module


def _changeable(module: Module) -> set[str]:
    """The symbols whose addresses serve for anything but loads."""
    found: set[str] = set()
    for op in walk(module.body.ops):
        if isinstance(op, fir.Global):
            found.update(mentions(op))
        elif not isinstance(op, fir.Load | fir.Addressing | fir.Declare):
            roots = map(root_of, op.operands)
            found.update(root.symbol for root in roots if isinstance(root, Address))
    return found


def _passes_procedure(call: fir.Call, data: set[str]) -> bool:
    return any(
        (isinstance(value, Address) and value.symbol not in data)
        or (isinstance(value.op, fir.Load) and value.op.closure_of is not None)
        for value in call.arguments
    )


def _is_worth_inlining(function: Function, ops: list[Op], calls: list[fir.Call]) -> bool:
    """One call the fewer hardly shows in a procedure that allocates or frees."""
    returning = [call for call in calls if not (call.noreturn or is_pure_call(call))]
    if any((call.symbol or "").startswith(_SLOW) for call in returning):
        return False
    if len(ops) + _OPERATIONS_TO_A_CALL * len(returning) <= inlining.LARGEST_FOR_LLVM:
        return True
    return len(returning) <= _FEW_CALLS and inlining.is_small(function)


def _summarize_function(position: int, op: Function, data: set[str]) -> Summary:
    ops = list(walk(op.body.ops))
    calls = [each for each in ops if isinstance(each, fir.Call)]
    callees = dict.fromkeys(call.symbol for call in calls if call.symbol)
    is_fixed = op.constructor or op.inline == "never" or op.sym_name in callees
    return Summary(
        position,
        op.linkage,
        True,
        len(ops),
        not is_fixed and all(each.name.startswith(_PLAIN_DIALECTS) for each in ops),
        tuple(dict.fromkeys(mentions(op))),
        _is_worth_inlining(op, ops, calls),
        tuple(callees),
        tuple(specialization.callees_given_constants(op)),
        specialization.may_gain_from_constants(op),
        tuple(call.symbol for call in calls if call.symbol and _passes_procedure(call, data)),
        tuple(dict.fromkeys((call.binding, call.binding_word) for call in calls if call.binding)),
    )


def _summarize_global(position: int, op: fir.Global, changeable: set[str]) -> Summary:
    is_own = op.linkage in ("internal", "linkonce")
    has_state = is_own and not op.constant and op.sym_name in changeable
    return Summary(
        position,
        op.linkage,
        False,
        op.size // _BYTES_TO_AN_OPERATION if is_own else 0,
        not (has_state or op.device or op.section or op.space),
        tuple(dict.fromkeys(mentions(op))) if is_own else (),
        family=tuple(op.family),
        words=tuple(p.symbol if isinstance(p, Address) else None for p in op.init if op.family),
    )


def _summaries(module: Module) -> dict[str, Summary]:
    changeable, summaries = _changeable(module), {}
    data = {op.sym_name for op in module.body.ops if isinstance(op, fir.Global)}
    for position, op in enumerate(module.body.ops):
        assert isinstance(op, Symbol)
        if isinstance(op, Function):
            summaries[op.sym_name] = _summarize_function(position, op, data)
        elif isinstance(op, fir.Global) and op.sym_name not in summaries:
            summaries[op.sym_name] = _summarize_global(position, op, changeable)
    return summaries


def _without_text(file: SourceFile) -> SourceFile:
    return SourceFile(file.path, [])


def pack(module: Module, options: Options, directory: str, keeps_text: bool) -> bytes:
    """The source's text is needed only while the passes may still have something to report."""
    numbers: dict[SourceFile, int] = {}
    code = [pickling.dump(op, numbers) for op in module.body.ops]
    shell = pickling.dump(Module(module.loc, [], (), [Region()], **module.attrs), numbers)
    files = [file if keeps_text else _without_text(file) for file in numbers]
    options = replace(options, macros={}, include_dirs=[], files_read=[], command_line="")
    unit = Unit(options, directory, fresh_number(), files, shell, code, _summaries(module))
    return pickle.dumps(unit, pickle.HIGHEST_PROTOCOL)


def unpack(content: bytes) -> Unit:
    makers = {kind.__name__: kind for kind in (Unit, Summary, Options, SourceFile, Location)}
    unit: Unit = pickling.Reader(content, makers).load()
    return unit
