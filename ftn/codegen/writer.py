"""The state of writing LLVM IR text: one module, and one function within it."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from typing import Any

from ftn.codegen import spelling
from ftn.codegen.spelling import TYPES
from ftn.codegen.target import Target
from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Address, Const, Mark, Op, Region, Value
from ftn.ir.dialects import arith, fir, func
from ftn.ir.runtime import linked_name
from ftn.ir.types import F32X2
from ftn.support.diagnostics import CompileError
from ftn.support.options import Options

# Each takes an operation of the kind that it is listed under.
Emitters = Mapping[type[Op], Callable[["FunctionWriter", Any], None]]


def not_lowered(op: Op) -> CompileError:
    return CompileError(op.loc, f"this is not supported here ('{op.name}' was not lowered)")


class ModuleWriter:
    def __init__(self, options: Options, target: Target) -> None:
        self.options = options
        self.target = target
        self.lines: list[str] = []
        # The symbols that are used: their spellings, and declarations for those that are called.
        self.symbols: dict[str, str] = {}
        self.renamed: dict[str, str] = {}  # spellings for symbols that are not yet in use
        self.declarations: dict[str, str] = {}
        self.defined: Container[str] = ()
        self.kept_alive: dict[str, None] = {}
        self.flags: list[str] = []
        self.kernel_attributes = ""
        self.metadata: list[str] = []
        self._nodes: dict[str, str] = {}
        self.is_strict = target.is_host and not options.may_move_reals
        self.float_flags = "contract " * (options.fp_contract and not self.is_strict)
        # Without nnan and ninf, so that a program's NaN checks still work.
        if options.fast_math and not self.is_strict:
            self.float_flags += "reassoc nsz arcp afn "

    def symbol(self, name: str) -> str:
        spelt = self.symbols.get(name)
        if spelt is None:
            linked = linked_name(name) if self.target.is_host else name
            spelt = self.symbols[name] = self.renamed.get(name) or spelling.symbol(linked)
        return spelt

    def declare(self, name: str, result: str, parameters: str, attributes: str = "") -> str:
        """The first use decides: a call brings its own type, so later ones may differ."""
        spelt = self.symbol(name)
        if name not in self.declarations:
            if self.target.is_host and not (self.options.lazy_binding or name.startswith("llvm.")):
                attributes += " nonlazybind"
            self.declarations[name] = f"declare {result} {spelt}({parameters}) {attributes}"
        return spelt

    def distinct_node(self, text: str) -> str:
        """A metadata node of its own. `!self` in the text stands for it."""
        name = f"!{len(self.metadata)}"
        self.metadata.append(f"{name} = {text.replace('!self', name, 1)}")
        return name

    def node(self, text: str) -> str:
        if text not in self._nodes:
            self._nodes[text] = name = f"!{len(self.metadata)}"
            self.metadata.append(f"{name} = {text}")
        return self._nodes[text]


class _Names(dict[Value, str]):
    """Spells constants and addresses when asked, and assembles an aggregate where it is used."""

    __slots__ = ("writer",)
    writer: FunctionWriter

    def __missing__(self, value: Value) -> str:
        if isinstance(value, Const):
            return spelling.constant(value)
        if isinstance(value, Address):
            return self.writer.module.symbol(value.symbol)
        writer, type, whole = self.writer, value.type, "poison"
        insert, lane = ("insertelement", "i32 ") if type is F32X2 else ("insertvalue", "")
        for index, part in enumerate(writer.parts[value]):
            member = f"{TYPES[type.members[index]]} {part}"
            whole = writer.define(f"{insert} {TYPES[type]} {whole}, {member}, {lane}{index}")
        return whole


class FunctionWriter:
    def __init__(self, module: ModuleWriter, function: func.Function, emitters: Emitters) -> None:
        self.emitters = emitters
        self.module = module
        self.function = function
        self.entry: list[str] = []  # stack slots, which all go in the first block
        self.lines: list[str] = []
        self.names = _Names()
        self.names.writer = self
        # Aggregates are kept as their members, which is how they are mostly used.
        self.parts: dict[Value, list[str]] = {}
        self.block: str | None = "entry"  # None after a terminator
        self.stack_left = module.target.stack_budget
        self.stack_buffers: dict[Value, str | None] = {}
        self.alias_tags: dict[AliasClass | None, str] = {}
        self.independent_loops: list[tuple[str, bool]] = []  # each access group, and if by proof
        self.loops: list[fir.DoLoop] = []  # around the present place, innermost last
        self._values = 0
        self._others = 0

    def define(self, instruction: str) -> str:
        """Append an instruction that has a result. LLVM reads numbers faster than names."""
        self._values = number = self._values + 1
        name = f"%{number}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def fresh(self, prefix: str) -> str:
        """A name for a block, or for a value that is needed out of order."""
        self._others += 1
        return f"{prefix}{self._others}"

    def stack_slot(self, size: int, align: int) -> str:
        name = self.fresh("%slot")
        self.entry.append(f"{name} = alloca [{size} x i8], align {align}")
        return name

    def typed(self, value: Value) -> str:
        return f"{TYPES[value.type]} {self.names[value]}"

    def member(self, value: Value, index: int) -> str:
        if value in self.parts:
            return self.parts[value][index]
        if value.type is F32X2:
            return self.define(f"extractelement {self.typed(value)}, i32 {index}")
        return self.define(f"extractvalue {self.typed(value)}, {index}")

    def members(self, value: Value) -> list[str]:
        return [self.member(value, index) for index in range(len(value.type.members))]

    def float_flags(self, op: arith.Rounding) -> str:
        if op.fastmath:
            return f"{self.module.float_flags}{op.fastmath} "
        return "" if op.unfused else self.module.float_flags

    def terminate(self, instruction: str) -> None:
        if self.block is not None:
            self.lines.append(instruction)
            self.block = None

    def start(self, block: str) -> None:
        """Begin a block, which the one at hand falls into."""
        self.terminate(f"br label %{block}")
        self.lines.append(f"{block}:")
        self.block = block

    def ensure_block(self) -> str:
        if self.block is None:
            self.start(self.fresh("dead"))
        assert self.block is not None
        return self.block

    def describe(self, declare: fir.Declare) -> None:
        """Tell the debugger of a variable, if there is debugging information."""

    def definition_suffix(self) -> str:
        """What follows the attributes in the function's heading, once its body is written."""
        return ""

    def region(self, region: Region) -> None:
        for op in region.ops:
            emitter = self.emitters.get(op.__class__)
            if emitter is None:
                raise not_lowered(op)
            if self.block is None and not isinstance(op, Mark):
                self.ensure_block()
            emitter(self, op)
