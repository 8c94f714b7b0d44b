"""Which standard brought each intrinsic procedure. One that is not here is an extension."""

from ftn.semantics import tree
from ftn.semantics.intrinsics import catalog
from ftn.support.diagnostics import Diagnostics
from ftn.support.source import Location

_NAMES = {
    1995: """
        abs achar acos adjustl adjustr aimag aint all allocated anint any asin associated atan atan2
        bit_size btest ceiling char cmplx conjg cos cosh count cpu_time cshift date_and_time dble
        digits dim dot_product dprod eoshift epsilon exp exponent floor fraction huge iachar iand
        ibclr ibits ibset ichar ieor index int ior ishft ishftc kind lbound len len_trim lge lgt lle
        llt log log10 logical matmul max maxexponent maxloc maxval merge min minexponent minloc
        minval mod modulo mvbits nearest nint not null pack precision present product radix
        random_number random_seed range real repeat reshape rrspacing scale scan selected_int_kind
        selected_real_kind set_exponent shape sign sin sinh size spacing spread sqrt sum
        system_clock tan tanh tiny transfer transpose trim ubound unpack verify
        alog alog10 amax0 amax1 amin0 amin1 amod cabs ccos cexp clog csin csqrt dabs dacos dasin
        datan datan2 dcos dcosh ddim dexp dint dlog dlog10 dmax1 dmin1 dmod dnint dsign dsin dsinh
        dsqrt dtan dtanh float iabs idim idint idnint ifix isign max0 max1 min0 min1 sngl""",
    2003: """
        command_argument_count extends_type_of get_command get_command_argument
        get_environment_variable is_iostat_end is_iostat_eor move_alloc new_line same_type_as
        selected_char_kind""",
    2008: """
        acosh asinh atanh atomic_define atomic_ref bessel_j0 bessel_j1 bessel_jn bessel_y0 bessel_y1
        bessel_yn bge bgt ble blt c_sizeof compiler_options compiler_version dshiftl dshiftr erf
        erfc erfc_scaled execute_command_line findloc gamma hypot iall iany image_index iparity
        is_contiguous lcobound leadz log_gamma maskl maskr merge_bits norm2 num_images parity popcnt
        poppar shifta shiftl shiftr storage_size this_image trailz ucobound""",
    2018: """
        atomic_add atomic_and atomic_cas atomic_fetch_add atomic_fetch_and atomic_fetch_or
        atomic_fetch_xor atomic_or atomic_xor co_broadcast co_max co_min co_reduce co_sum coshape
        event_query failed_images get_team image_status out_of_range random_init rank reduce
        stopped_images team_number""",
    2023: """
        acosd acospi asind asinpi atan2d atan2pi atand atanpi c_f_strpointer cosd cospi f_c_string
        next previous selected_logical_kind sind sinpi split tand tanpi tokenize""",
}
_SINCE = {name: year for year, names in _NAMES.items() for name in names.split()}
_STATEMENTS = {
    **dict.fromkeys(("sync all", "sync images", "sync memory", "lock", "unlock", "critical"), 2008),
    **dict.fromkeys(("form team", "change team", "sync team", "fail image"), 2018),
    **dict.fromkeys(("event post", "event wait"), 2018),
    "notify wait": 2023,
}
_WITH_KIND = "achar count iachar ichar index lbound len len_trim scan shape size ubound verify"
_LATER_ARGUMENTS = {
    **{("kind", name): 2003 for name in (*_WITH_KIND.split(), "maxloc", "minloc")},
    ("radix", "selected_real_kind"): 2008,
    **{("back", name): 2008 for name in ("maxloc", "minloc")},
}
_IN_OLD_CONSTANTS = "null repeat reshape selected_int_kind selected_real_kind transfer trim"
_TRIGONOMETRIC = ("acos", "asin", "atan", "cosh", "sinh", "tan", "tanh")
_WIDENED = ("max", "min", "mod", "modulo", "dim", "sign", "iand", "ior", "ieor", "atan2")


def check(
    name: str, actuals: list[tuple[str | None, tree.Expr]], loc: Location, diagnostics: Diagnostics
) -> None:
    if name in _STATEMENTS:
        diagnostics.nonstandard(loc, name.upper(), _STATEMENTS[name])
    if name in _STATEMENTS or name.startswith("end "):
        return
    in_module = None if catalog.is_intrinsic(name) else 2003
    diagnostics.nonstandard(loc, f"the intrinsic '{name}'", _SINCE.get(name, in_module))
    for keyword, value in actuals:
        if since := _LATER_ARGUMENTS.get((keyword or "", name)):
            diagnostics.nonstandard(value.loc, f"argument '{keyword}' of '{name}'", since)
    categories = [value.type.category for _, value in actuals]
    if name in _TRIGONOMETRIC and (tree.Category.COMPLEX in categories or len(actuals) > 1):
        diagnostics.nonstandard(loc, f"'{name}' with these arguments", 2008)
    elif name in ("max", "min", "maxval", "minval") and tree.Category.CHARACTER in categories:
        diagnostics.nonstandard(loc, f"'{name}' of strings", 2003)
    if name in _WIDENED and len({a.type.kind for _, a in actuals if a.type.is_trivial}) > 1:
        feature = f"'{name}' with arguments of different kinds"
        diagnostics.nonstandard(loc, feature, 2018 if name == "sign" else None)


def check_in_constant(
    name: str,
    actuals: list[tuple[str | None, tree.Expr]],
    result: tree.Expr,
    diagnostics: Diagnostics,
) -> None:
    """Fortran 95 asked no compiler to work out reals, nor most array functions."""
    category = catalog.ROWS[catalog.ROWS[name].generic or name].category
    types = {each.type.category for each in (result, *(value for _, value in actuals))}
    is_simple = types <= {tree.Category.INTEGER, tree.Category.CHARACTER}
    if (category == "elemental" and not is_simple) or (
        category == "transformational" and name not in _IN_OLD_CONSTANTS.split()
    ):
        diagnostics.nonstandard(result.loc, f"'{name}' in a constant expression", 2003)
