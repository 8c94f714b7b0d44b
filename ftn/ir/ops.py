"""The table of operations. Attributes that are false or empty are left out."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

from ftn.ir.core import Op


class Definition(NamedTuple):
    """Counts of None allow any number. `verify` gives a message if the operation is malformed."""

    operands: int | None
    results: int | None
    regions: int | None
    pure: bool
    verify: Callable[[Op], str | None] | None
    region_names: list[str]  # what the printer puts before each region; "_" for nothing


DEFINITIONS: dict[str, Definition] = {}


def define(
    names: str,
    operands: int | None = 0,
    results: int | None = 0,
    regions: int | None = 0,
    *,
    pure: bool = False,
    verify: Callable[[Op], str | None] | None = None,
    region_names: str = "",
) -> None:
    for name in names.split():
        DEFINITIONS[name] = Definition(
            operands, results, regions, pure, verify, region_names.split()
        )


def definition(name: str) -> Definition | None:
    dialect = name.partition(".")[0]
    if name not in DEFINITIONS and dialect in ("omp", "acc", "par", "device"):
        importlib.import_module(f"ftn.ir.dialects.{dialect}")
    return DEFINITIONS.get(name)


def _same_types(op: Op) -> str | None:
    left, right = op.operands[-2:]
    return None if left.type is right.type else f"operands of types {left.type} and {right.type}"


# source; omp.requires.
define("builtin.module", regions=1)

# sym_name, source_name, result (a type), linkage (public, internal, weak or linkonce),
# inline (true, always or never), constructor (it runs before the program starts).
# `dereferenceable` maps the index of an argument to the bytes that may always be read there.
# With `chain`, the first argument is the static chain. `by_value` maps the index of an argument to
# [size, alignment] when it points to a structure that the C ABI passes in memory.
# `own_storage` lists the arguments of a piece that point into the function it was cut from.
# `tangled` and `unoptimized` ask LLVM for less optimization, and for none; `fixed_tests`, for more
# copies of loops.
define("func.func", regions=1)
define("func.return", None)

# The callee, then the arguments; chain and by_value as on functions; fastmath; noreturn;
# pure (touches no memory); reads (only reads through its arguments); fresh (the result aliases
# nothing); variadic (the number of fixed arguments); aliases (by dummy, its actual's alias key).
# What is called or addressed but not defined is declared by codegen. Complex values travel as in C.
define("fir.call", None, None)

# sym_name, size, align, constant, thread_local, and linkage: as for functions, or common, or
# external for a declaration. `init` is a list of pieces: bytes, a count of zero bytes, an Address,
# or [Address, offset]; without it the global is zero.
define("fir.global")

# size, align. Wherever it stands, the slot is made on entry to the function that it ends up in.
define("fir.alloca", 0, 1)

# Storage of any size that one fir.freemem of the same value releases on every path. Codegen puts
# it on the stack when it is small, and on the heap otherwise; its address is never null.
define("fir.allocmem", 1, 1)
define("fir.freemem", 1)

# Within a function, accesses whose `alias` attributes differ touch different memory; an access with
# none may touch any. Also volatile, unaligned, and ordering (an LLVM one) for an atomic access.
define("fir.load", 1, 1)
define("fir.store hlfir.assign", 2)  # value, address; hlfir.assign is the user's own assignment
# To, from, bytes; overlap. With `streaming`, a type, one aligned line of it goes past the caches.
define("fir.copy", 3)
define("fir.fill", 3)  # to, an i8, bytes
define("fir.atomic_rmw", 2, 1)  # address, value -> the old value; operator (LLVM's), ordering
define("fir.cmpxchg", 3, 2)  # address, expected, new -> the old value, success; ordering
define("fir.fence")  # ordering

# An address plus an i64 number of bytes, or of units of `scale` bytes.
define("fir.coordinate_of", 2, 1, pure=True)

# Gives its first operand the `name` of a variable.
define("hlfir.declare", None, 1, pure=True)

# With -g: the variable `name` is at this address; type, argument (its number), on_entry (the
# prologue ends here). A global's `debug` lists the name, offset and type of each variable in it.
define("fir.declare", 1)

# The base, then index, lower bound and byte stride for each dimension, all i64: the element's
# address, plus the bytes in `offset`. `starts` has a bit for each index that only says where a
# section, or a sequence of elements, begins.
define("hlfir.designate", None, 1, pure=True)

# Runs its body once for every index of a shape, in any order. The operands are the extents, never
# negative; the arguments are i64 indices from zero, the first of which should vary fastest.
define("hlfir.elemental", None, 0, 1)

# Start, stop and step, as in Fortran; the argument is the index, and the result, if there is one,
# its value after the loop. Its attributes advise code generation:
#   independent  iterations do not depend on each other
#   proven       the same, of the loads and stores in it that are also marked `proven`
#   fallback     a rarely taken version, not worth vectorizing or unrolling
#   scalar       faster not vectorized
#   one_vector   best done one vector at a time
#   lane_bits    to be vectorized, for values of this size; it must accumulate nothing
#   lanes        vectorized already, this many source iterations to one
#   unrolled     to be unrolled whole; `rolled`, not at all
define("fir.do_loop", 3, None, 1)

# Then and else regions. With results, each ends in fir.result.
define("fir.if", 1, None, 2, region_names="_ else")
define("fir.result", None)

# Control falls into a label. Code between a branch and the next label is dead, but allowed.
define("cf.label cf.unreachable")  # label
define("cf.br")  # targets: one
define("cf.cond_br", 1)  # targets: if true, if false
define("cf.switch", 1)  # targets: the default, then one for each integer in `cases`

# Signed overflow is undefined unless `wraps`. Real operations may have `fastmath`, LLVM's flags,
# or be `unfused`.
define(
    "arith.addi arith.subi arith.muli arith.andi arith.ori arith.xori arith.maxsi arith.minsi "
    "arith.shli arith.shrsi arith.shrui arith.addf arith.subf arith.mulf arith.divf arith.remf",
    *(2, 1),
    pure=True,
    verify=_same_types,
)
define("arith.divsi arith.remsi arith.divui arith.remui", 2, 1, verify=_same_types)
define("arith.cmpi arith.cmpf", 2, 1, pure=True, verify=_same_types)  # predicate (LLVM's)
define("arith.select", 3, 1, pure=True, verify=_same_types)
define("arith.negf arith.bitcast", 1, 1, pure=True)

# Between integers, reals and pointers. Integers are signed, unless i1 or `unsigned`.
define("fir.convert", 1, 1, pure=True)

# Complex values and tuples.
define("fir.aggregate", None, 1, pure=True)
define("fir.extract_value", 1, 1, pure=True)  # index
