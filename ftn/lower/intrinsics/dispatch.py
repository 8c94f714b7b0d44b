"""Which function lowers each intrinsic procedure."""

from collections.abc import Callable
from functools import cache, partial

from ftn.ir.builder import Builder
from ftn.ir.core import Value
from ftn.ir.dialects import arith
from ftn.lower.context import Context
from ftn.lower.entities import Lowered
from ftn.lower.intrinsics import checking, cuda, elemental, images, inquiries, library, pointers
from ftn.lower.intrinsics.arrays import locations, matmul, packing, rearranging, reductions, shifts
from ftn.lower.intrinsics.scalars import bits, ieee, numeric, strings, tokens
from ftn.semantics import tree
from ftn.semantics.intrinsics.catalog import ROWS, is_for_device_code
from ftn.semantics.intrinsics.reduction_operators import BY_INTRINSIC

Lowering = Callable[[tree.IntrinsicCall, Context], Lowered | None]


def lower_intrinsic(call: tree.IntrinsicCall, ctx: Context) -> Lowered | None:
    """A subroutine gives None."""
    if not ctx.options.checks:
        return _lower(call, ctx)
    with ctx.evaluated(checking.checked_arguments(call, ctx)):
        return _lower(call, ctx)


def _lower(call: tree.IntrinsicCall, ctx: Context) -> Lowered | None:
    row = ROWS[call.name]
    if call.type.category is tree.Category.UNSIGNED and call.name in ("mod", "modulo"):
        return elemental.apply(call, ctx, partial(ctx.b.binary, arith.RemUI))
    if row.lower == "inline":
        lowering = inline_lowering(call.name)
        assert lowering is not None, call.name
        return lowering(call, ctx)
    if row.lower == "images":
        return images.lower_procedure(call, ctx)
    if row.lower == "runtime":
        return library.call_runtime(call, ctx)
    return library.call_mathematics(call, ctx)


def _elemental(operation: Callable[..., Value]) -> Lowering:
    """From a function of a builder and one scalar for each argument."""
    return lambda call, ctx: elemental.apply(call, ctx, partial(operation, ctx.b))


@cache
def inline_lowering(name: str) -> Lowering | None:
    """For a row marked `inline`. One that semantics always folds or rewrites has none."""
    match name:
        # Inquiries and pointers
        case "lbound" | "ubound" | "shape":
            return inquiries.lower_bounds
        case "size":
            return inquiries.lower_size
        case "rank":
            return inquiries.lower_rank
        case "storage_size" | "sizeof" | "c_sizeof":
            return inquiries.lower_storage_size
        case "is_contiguous":
            return inquiries.lower_is_contiguous
        case "same_type_as" | "extends_type_of":
            return inquiries.lower_type_comparison
        case "present":
            return pointers.lower_present
        case "allocated":
            return pointers.lower_allocated
        case "associated":
            return pointers.lower_associated
        case "loc":
            return pointers.lower_loc
        case "c_associated":
            return pointers.lower_c_associated
        case "c_f_pointer" | "c_f_procpointer":
            return pointers.lower_c_f_pointer
        case "c_f_strpointer":
            return pointers.lower_c_f_strpointer
        case "move_alloc":
            return pointers.lower_move_alloc
        # Numbers, characters and bits
        case "abs":
            return numeric.lower_abs
        case "cmplx":
            return numeric.lower_cmplx
        case "nint":
            return numeric.lower_nint
        case "floor" | "ceiling":
            return numeric.lower_floor_or_ceiling
        case "mod" | "modulo":
            return numeric.lower_mod_or_modulo
        case "max" | "min":
            return numeric.lower_max_or_min
        case "merge":
            return numeric.lower_merge
        case "out_of_range":
            return numeric.lower_out_of_range
        case "aimag":
            return _elemental(numeric.aimag)
        case "conjg":
            return _elemental(numeric.conjg)
        case "isnan" | "ieee_is_nan":
            return _elemental(numeric.is_nan)
        case "dim":
            return _elemental(numeric.dim)
        case "sign":
            return numeric.lower_sign
        case "ieee_copy_sign":
            return _elemental(numeric.sign)
        case "nearest":
            return _elemental(numeric.nearest)
        case "is_iostat_end":
            return _elemental(numeric.is_iostat_end)
        case "is_iostat_eor":
            return _elemental(numeric.is_iostat_eor)
        case "len":
            return strings.lower_len
        case "len_trim":
            return strings.lower_len_trim
        case "trim":
            return strings.lower_trim
        case "ichar" | "iachar":
            return strings.lower_ichar
        case "char" | "achar":
            return strings.lower_char
        case "adjustl" | "adjustr":
            return strings.lower_adjust
        case "index" | "scan" | "verify":
            return strings.lower_search
        case "repeat":
            return strings.lower_repeat
        case "f_c_string":
            return strings.lower_f_c_string
        case "split":
            return tokens.lower_split
        case "tokenize":
            return tokens.lower_tokenize
        case "next" | "previous":
            return numeric.lower_next_or_previous
        case "ishftc":
            return bits.lower_ishftc
        case "mvbits":
            return bits.lower_mvbits
        case "iand":
            return _elemental(Builder.and_)
        case "ior":
            return _elemental(Builder.or_)
        case "ieor":
            return _elemental(Builder.xor)
        case "not":
            return _elemental(Builder.not_)
        case "popcnt":
            return _elemental(bits.popcnt)
        case "poppar":
            return _elemental(bits.poppar)
        case "leadz":
            return _elemental(bits.leadz)
        case "trailz":
            return _elemental(bits.trailz)
        case "shiftl":
            return _elemental(bits.shiftl)
        case "shiftr":
            return _elemental(bits.shiftr)
        case "shifta":
            return _elemental(bits.shifta)
        case "ishft":
            return _elemental(bits.ishft)
        case "btest":
            return _elemental(bits.btest)
        case "ibset":
            return _elemental(bits.ibset)
        case "ibclr":
            return _elemental(bits.ibclr)
        case "ibits":
            return _elemental(bits.ibits)
        case "merge_bits":
            return _elemental(bits.merge_bits)
        case "dshiftl":
            return _elemental(bits.dshiftl)
        case "dshiftr":
            return _elemental(bits.dshiftr)
        case "ieee_class":
            return ieee.lower_class
        case "ieee_is_finite":
            return _elemental(ieee.is_finite)
        case "ieee_signbit":
            return _elemental(ieee.signbit)
        case "ieee_is_negative":
            return _elemental(ieee.is_negative)
        case "ieee_is_normal":
            return _elemental(ieee.is_normal)
        case "ieee_unordered":
            return _elemental(ieee.unordered)
        case "ieee_max" | "ieee_min" | "ieee_max_mag" | "ieee_min_mag":
            return _elemental(partial(ieee.extreme, name=name))
        case "ieee_value":
            return _elemental(ieee.value)
        case "ieee_next_after":
            return _elemental(ieee.next_after)
        case "ieee_rint":
            return _elemental(ieee.rint)
        # Arrays
        case _ if name in BY_INTRINSIC:
            return reductions.lower_by_operator
        case "count":
            return reductions.lower_count
        case "norm2":
            return reductions.lower_norm2
        case "reduce":
            return reductions.lower_reduce
        case "findloc":
            return locations.lower_findloc
        case "maxloc" | "minloc":
            return locations.lower_extreme_location
        case "matmul":
            return matmul.lower_matmul
        case "pack":
            return packing.lower_pack
        case "unpack":
            return packing.lower_unpack
        case "count_prefix":
            return packing.lower_count_prefix
        case "transfer":
            return packing.lower_transfer
        case "transpose":
            return rearranging.lower_transpose
        case "spread":
            return rearranging.lower_spread
        case "reshape":
            return rearranging.lower_reshape
        case "cshift":
            return shifts.lower_cshift
        case "eoshift":
            return shifts.lower_eoshift
        case "random_number":
            return library.lower_random_number
        case _ if is_for_device_code(name) and not ROWS[name].generic:
            return cuda.lower
    return None
