"""Memory, calls and structured control flow."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from ftn.ir import debug_types
from ftn.ir.aliasing import AliasClass
from ftn.ir.core import Address, Op, Operand, Operands, Value
from ftn.ir.dialects.arith import Pure, Rounding
from ftn.ir.dialects.func import NO_ENTRIES, Passing, Symbol
from ftn.ir.types import I1, I8, I64, PTR, Type

Ordering = Literal["monotonic", "acquire", "release", "acq_rel", "seq_cst"]
RmwOperator = Literal[
    "xchg", "add", "sub", "and", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub"
]

# Part of a global's first value: bytes, a count of zero bytes, an address, or one and an offset.
Piece = bytes | int | Address | Sequence[Address | int]


class Global(Symbol):
    name = "fir.global"
    size: int = 0
    align: int = 8
    init: Sequence[Piece] = ()  # the rest is zero
    constant: bool = False
    thread_local: bool = False
    section: str | None = None
    kept: bool = False  # although nothing refers to it
    family: Sequence[str] = ()  # of a type's record: its name, and those of its ancestors'
    device: bool = False  # it has a copy on the device
    bindings: Sequence[str] = ()  # of a type's record: the key of each slot
    space: Literal["constant", "shared"] | None = None  # on a GPU
    debug: Sequence[debug_types.Member] = ()  # the variables that it holds


class Call(Passing, Rounding):
    """Code generation declares what is called but not defined. Complex values travel as in C."""

    name = "fir.call"
    result_count = None
    callee = Operand(0, PTR)
    arguments = Operands(1)

    noreturn: bool = False
    pure: bool = False  # it touches no memory
    reads: bool = False  # it only reads, and only through its arguments
    dereferenceable: int = 0  # the bytes that may always be read at the result, and its alignment
    align: int = 1
    fresh: bool = False  # the result aliases nothing
    variadic: int | None = None  # the number of fixed arguments
    aliases: Mapping[int, AliasClass] = NO_ENTRIES  # by position, the class of an actual argument
    # A type-bound call's target is this word in the record of this type, or of an extension.
    binding: str | None = None
    binding_word: int = 0
    ruled_out: Sequence[str] = ()  # the targets that have been tested for already
    constrained: bool = False  # though a maths function, it is like an `arith.constrained`
    simd: Sequence[str] = ()  # the callee has vector versions; see codegen/vector_versions.py
    sequential: bool = False  # on a GPU, the callee is known to have no parallel loops
    placeless: bool = False  # nor does it ask which thread of a team runs it

    @property
    def symbol(self) -> str | None:
        """The callee's name, if the call is direct."""
        callee = self.operands[0]
        return callee.symbol if isinstance(callee, Address) else None


class Allocation(Op):
    result_count = 1


class Alloca(Allocation):
    """Wherever it stands, the slot is made on entry to the function that it ends up in."""

    name = "fir.alloca"
    size: int = 0
    align: int = 8


class AllocMem(Allocation):
    """Storage of any size, which one `fir.freemem` releases on every path. It is never null.

    It goes on the stack when it is small, and otherwise on the thread's scratch stack
    (`runtime/core/scratch.c`). So the same thread must release it.
    """

    name = "fir.allocmem"
    size = Operand(0, I64)


class FreeMem(Op):
    name = "fir.freemem"
    storage = Operand(0, PTR)


class Access(Op):
    """A load or a store."""

    address = Operand(-1, PTR)
    alias: AliasClass | None = None
    volatile: bool = False
    unaligned: bool = False
    ordering: Ordering | None = None  # it is atomic
    proven: bool = False  # see DoLoop.proven

    @property
    def type(self) -> Type:
        return (self.results or self.operands)[0].type

    @property
    def is_plain(self) -> bool:
        return not (self.volatile or self.ordering)


class Load(Access):
    name = "fir.load"
    result_count = 1
    invariant: bool = False  # nothing changes the memory while the kernel runs
    closure_of: Address | None = None  # it gives this internal procedure, from its host's frame
    binding: str | None = None  # the key of the type-bound procedure that it takes from a type


class Store(Access):
    name = "fir.store"
    value = Operand(0)


class BlockWrite(Op):
    destination = Operand(0, PTR)
    size = Operand(2, I64)


class Copy(BlockWrite):
    name = "fir.copy"
    source = Operand(1, PTR)
    overlap: bool = False
    # Both sides consist of aligned words of this size, and are the same memory or disjoint.
    word: int | None = None
    source_alias: AliasClass | None = None
    destination_alias: AliasClass | None = None
    streaming: Type | None = None  # it writes one aligned line of this type past the caches


class Fill(BlockWrite):
    name = "fir.fill"
    byte = Operand(1, I8)


class AtomicRmw(Op):
    """Gives the old value."""

    name = "fir.atomic_rmw"
    result_count = 1
    address = Operand(0, PTR)
    value = Operand(1)
    operator: RmwOperator
    alias: AliasClass | None = None
    ordering: Ordering = "monotonic"


class CmpXchg(Op):
    """Gives the old value, and whether it was replaced."""

    name = "fir.cmpxchg"
    result_count = 2
    address = Operand(0, PTR)
    expected = Operand(1)
    desired = Operand(2)
    ordering: Ordering = "monotonic"


class Fence(Op):
    name = "fir.fence"
    ordering: Ordering = "seq_cst"


class Addressing(Pure):
    """An address in the same object as `base`."""

    base = Operand(0, PTR)


class CoordinateOf(Addressing):
    """`base` plus `distance` units of `scale` bytes."""

    name = "fir.coordinate_of"
    distance = Operand(1, I64)
    scale: int = 1
    wraps: bool = False  # it may leave the object, for a later step to come back


class Declare(Op):
    """Tells the debugger where a variable is."""

    name = "fir.declare"
    address = Operand(0)
    variable: str
    type: debug_types.DebugType
    argument: int | None = None  # a dummy's position, from 1
    on_entry: bool = False  # the prologue ends here


class Loop(Op):
    region_count = 1
    independent: bool = False  # the source promises that no iteration depends on another


class DoLoop(Loop):
    """A Fortran DO. The region's argument is the index, and the result, if any, its final value."""

    name = "fir.do_loop"
    result_count = None
    start = Operand(0)
    stop = Operand(1)
    step = Operand(2)

    # Advice for code generation.
    proven: bool = False  # it carries no dependence between the accesses that are `proven` too
    fallback: bool = False  # a rarely taken version, not worth vectorizing or unrolling
    is_remainder: bool = False  # it does the few iterations that a transformed loop leaves over
    scalar: bool = False  # faster not vectorized
    one_vector: bool = False  # best done one vector at a time
    lane_bits: int | None = None  # to be vectorized, for values of this size
    lanes: int = 0  # vectorized already, with this many source iterations to one
    unrolled: bool = False  # to be unrolled whole
    rolled: bool = False  # not to be unrolled
    is_advised: bool = False  # the source says how to compile it, so it is not transformed
    copies: int | None = None  # the source asks for it to be unrolled: this often, unless 0
    forced: bool = False  # the source asks for it to be vectorized, whatever that costs
    mark: int | None = None  # the number by which LLVM's remarks name it

    @property
    def index(self) -> Value:
        return self.regions[0].args[0]

    def fault(self) -> str | None:
        types = {value.type for value in (*self.operands, *self.body.args, *self.results)}
        if len(self.body.args) != 1 or len(types) != 1 or not self.start.type.is_integer:
            return "needs bounds, step and one index of a single integer type"
        return None


class If(Op):
    """With results, each of its regions ends in `fir.result`."""

    name = "fir.if"
    result_count = None
    region_count = 2
    region_names = ("", "else")
    condition = Operand(0, I1)
    host_shortcut: bool = False  # a device takes the else region

    def fault(self) -> str | None:
        wanted = [result.type for result in self.results]
        for region in self.regions if wanted else ():
            last = region.ops[-1] if region.ops else self
            if not isinstance(last, Result) or [value.type for value in last.operands] != wanted:
                return f"needs each region to end in a fir.result of {wanted}"
        return None


class Result(Op):
    name = "fir.result"
    values = Operands()


class Convert(Pure):
    """Between integers, reals and pointers. Integers are signed, unless i1 or `unsigned`."""

    name = "fir.convert"
    value = Operand(0)
    unsigned: bool = False
    exact: bool = False  # it narrows an integer that is known to fit

    def fault(self) -> str | None:
        return "takes scalars" if self.result.type.members or self.value.type.members else None


class Aggregate(Pure):
    """A complex value or a tuple."""

    name = "fir.aggregate"
    members = Operands()

    def fault(self) -> str | None:
        given = [member.type for member in self.operands]
        fits = given == list(self.result.type.members)
        return None if fits else f"cannot make {self.result.type} of {given}"


class ExtractValue(Pure):
    name = "fir.extract_value"
    aggregate = Operand(0)
    index: int = 0
