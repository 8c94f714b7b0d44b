"""Global data in device code.

Constants are copied. A variable is reached through a word of constant memory, where the runtime
puts the address of its device copy.
"""

from functools import cached_property

from ftn.ir.builder import ZERO
from ftn.ir.core import Address, Op, Region, Value, walk
from ftn.ir.effects import root_of
from ftn.passes.gpu import hardware
from ftn.passes.gpu.program import SPMD, Program

_READING = ("fir.load", "hlfir.declare", "hlfir.designate", "fir.coordinate_of", "fir.declare")
# Of -fcheck=recursion. A GPU's threads have no variables of their own, so that check never fails.
_RECURSION_FLAG = ".active"


def is_type_information(name: str) -> bool:
    return name.endswith(".type")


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
            if op.name not in _READING
            for value in op.operands[: 1 if op.name == "fir.copy" else None]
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

    def _is_saved_by(self, name: str, function: Op) -> bool:
        """A procedure's own variable goes to the device with it."""
        attrs = self._program.globals[name].attrs
        owner = function.attrs["sym_name"].removesuffix(SPMD)
        is_own = attrs.get("linkage") == "internal" and "thread_local" not in attrs
        return is_own and "device" not in attrs and self._users.get(name) == {owner}

    def _mentioned(self, op: Op) -> list[str]:
        pieces = (each[0] if isinstance(each, list) else each for each in op.attrs.get("init", ()))
        return [piece.symbol for piece in pieces if isinstance(piece, Address)]

    def _is_constant(self, name: str) -> bool:
        attrs = self._program.globals[name].attrs
        if "constant" in attrs or is_type_information(name):
            return attrs.get("linkage") != "external" or is_type_information(name)
        is_own = attrs.get("linkage") == "internal" and "thread_local" not in attrs
        return is_own and "device" not in attrs and name not in self._changing

    def _copy(self, name: str) -> None:
        """What it points to stays behind, unless that is constant too."""
        if name in self._copied:
            return
        self._copied.add(name)
        original, pieces = self._program.globals[name], []
        for piece in original.attrs.get("init", ()):
            address = piece[0] if isinstance(piece, list) else piece
            if isinstance(address, Address):
                if address.symbol in self._program.globals and self._is_constant(address.symbol):
                    self._copy(address.symbol)
                else:
                    piece = 8
            pieces.append(piece)
        size, align = original.attrs.get("size", 0), original.attrs.get("align", 8)
        attrs = {
            "size": size,
            "align": align,
            "linkage": "internal",
            "constant": self._is_constant(name),
        }
        self._program.b.symbol("fir.global", name, init=pieces, **attrs)

    def bind(self, function: Op) -> None:
        """What this leaves as it is has no device copy."""
        program, prologue = self._program, Region()
        addresses: dict[str, Value] = {}
        for op in walk(function.body.ops):
            for position, operand in enumerate(op.operands):
                if not isinstance(operand, Address) or operand.symbol not in program.globals:
                    continue
                name = operand.symbol
                attrs = program.globals[name].attrs
                if self._is_constant(name) or self._is_saved_by(name, function):
                    self._copy(name)
                elif name.endswith(_RECURSION_FLAG) and "thread_local" in attrs:
                    with program.b.inside(prologue):
                        op.operands[position] = program.b.slot(ZERO)
                elif "device" in attrs:
                    if name not in addresses:
                        word = program.public_name(name, attrs.get("linkage") == "internal")
                        self.words[name] = f"at${word}"
                        with program.b.inside(prologue):
                            addresses[name] = hardware.pointer_from_host(program.b, f"at${word}")
                    op.operands[position] = addresses[name]
        function.body.ops[:0] = prologue.ops
