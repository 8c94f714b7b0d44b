"""Global data in device code.

Constants are copied. A variable is reached through a word of constant memory, where the runtime
puts the address of its device copy. A type or a procedure has such a word too, with its address on
the host.
"""

from functools import cached_property

from ftn.ir.builder import ZERO
from ftn.ir.core import Address, Region, Value, walk
from ftn.ir.dialects import fir, func
from ftn.ir.effects import root_of
from ftn.passes.gpu import hardware
from ftn.passes.gpu.indirection import is_type_record
from ftn.passes.gpu.program import SPMD, Program

_READING = fir.Load | fir.Addressing | fir.Declare
# Of -fcheck=recursion. A GPU's threads have no variables of their own, so that check never fails.
_RECURSION_FLAG = ".active"


class Variables:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._copied: set[str] = set()
        self.words: dict[str, str] = {}  # of each variable in use, by its name on the host

    @cached_property
    def _changing(self) -> set[str]:
        ops = walk(self._program.functions.values())
        used = (
            root_of(value)
            for op in ops
            if not isinstance(op, _READING)
            for value in op.operands[: 1 if isinstance(op, fir.Copy) else None]
        )
        found = {root.symbol for root in used if isinstance(root, Address)}
        for op in self._program.globals.values():
            found.update(self._mentioned(op))
        return found

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        users: dict[str, set[str]] = {}
        for name, function in self._program.functions.items():
            for operand in (operand for op in walk([function]) for operand in op.operands):
                if isinstance(operand, Address):
                    users.setdefault(operand.symbol, set()).add(name)
        return users

    def _is_saved_by(self, name: str, function: func.Function) -> bool:
        """A procedure's own variable goes to the device with it."""
        owner = function.sym_name.removesuffix(SPMD)
        return self._is_own(name) and self._users.get(name) == {owner}

    def _is_own(self, name: str) -> bool:
        op = self._program.globals[name]
        return op.linkage == "internal" and not (op.thread_local or op.device)

    def _mentioned(self, op: fir.Global) -> list[str]:
        pieces = (each[0] if isinstance(each, list) else each for each in op.init)
        return [piece.symbol for piece in pieces if isinstance(piece, Address)]

    def _is_constant(self, name: str) -> bool:
        op = self._program.globals[name]
        if op.constant:
            return op.linkage != "external" and not is_type_record(name)
        return self._is_own(name) and name not in self._changing

    def _copy(self, name: str) -> None:
        """What it points to stays behind, unless that is constant too."""
        if name in self._copied:
            return
        self._copied.add(name)
        original, pieces = self._program.globals[name], []
        for piece in original.init:
            address = piece[0] if isinstance(piece, list) else piece
            if isinstance(address, Address):
                if address.symbol in self._program.globals and self._is_constant(address.symbol):
                    self._copy(address.symbol)
                else:
                    piece = 8
            pieces.append(piece)
        size, align = original.size, original.align
        attrs = {
            "size": size,
            "align": align,
            "linkage": "internal",
            "constant": self._is_constant(name),
        }
        self._program.b.symbol(fir.Global, name, init=pieces, **attrs)

    def _word_of(self, symbol: str) -> str:
        return f"is${self._program.public_name(symbol, is_own=False)}"

    def name_symbols(self) -> None:
        device = self._program.device
        device.words = {name: self._word_of(name) for name in (*device.types, *device.targets)}

    def bind(self, function: func.Function) -> None:
        """What this leaves as it is has no device copy."""
        program, prologue = self._program, Region()
        addresses: dict[str, Value] = {}
        symbols = {*program.device.types, *program.device.targets}
        for op in walk(function.body.ops):
            for position, operand in enumerate(op.operands):
                if not isinstance(operand, Address) or (isinstance(op, fir.Call) and not position):
                    continue
                name = operand.symbol
                if name in symbols and name not in addresses:
                    with program.b.inside(prologue):
                        addresses[name] = hardware.pointer_from_host(program.b, self._word_of(name))
                if name not in program.globals or name in symbols:
                    op.operands[position] = addresses.get(name, operand)
                    continue
                variable = program.globals[name]
                if self._is_constant(name) or self._is_saved_by(name, function):
                    self._copy(name)
                elif name.endswith(_RECURSION_FLAG) and variable.thread_local:
                    with program.b.inside(prologue):
                        op.operands[position] = program.b.slot(ZERO)
                elif variable.device:
                    if name not in addresses:
                        word = program.public_name(name, variable.linkage == "internal")
                        self.words[name] = f"at${word}"
                        with program.b.inside(prologue):
                            addresses[name] = hardware.pointer_from_host(program.b, f"at${word}")
                    op.operands[position] = addresses[name]
        function.body.ops[:0] = prologue.ops
