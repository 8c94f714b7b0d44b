"""The specific names of FORTRAN 77, and vendors' other names for standard functions."""

from ftn.semantics.intrinsics.rows import specific

_CIRCULAR = [f"{arc}{name}" for arc in ("", "a") for name in ("sin", "cos", "tan")]
_OF_ONE_REAL = [
    *("abs", "aint", "anint", "nint", "sqrt", "exp", "erf", "erfc", "gamma", "cotan", "cotand"),
    *(name + suffix for name in _CIRCULAR for suffix in ("", "h", "d")),
]
_OF_TWO_REALS = ["dim", "sign", "atan2", "atan2d"]
_OF_COMPLEX = ["abs", "sqrt", "exp", "log", "sin", "cos"]

# The generic names that are specific names too, with the types that they then take.
GENERICS_AS_SPECIFICS = {
    **dict.fromkeys(_OF_ONE_REAL, "real"),
    **dict.fromkeys([*_OF_TWO_REALS, "dprod"], "real, real"),
    **dict.fromkeys(("aimag", "conjg"), "complex"),
    "mod": "integer, integer",
    "len": "character",
    "index": "character, character",
}

_DOUBLE_NAMES = {"aint": "dint", "anint": "dnint", "nint": "idnint", "log_gamma": "dlgama"}
_SYNONYMS = {
    "int": "ifix idint",
    "aimag": "imag imagpart",
    "real": "realpart",
    "log_gamma": "lgamma algama",
    "len_trim": "lnblnk",
    "shiftl": "lshift",
    "shifta": "rshift",
    "command_argument_count": "iargc",
    "rand": "ran",
    "max": "max0 amax1 dmax1",
    "min": "min0 amin1 dmin1",
    **{f"bessel_{n}": f"bes{n} dbes{n}" for n in ("j0", "j1", "jn", "y0", "y1", "yn")},
}

ROWS = [
    *(
        specific(_DOUBLE_NAMES.get(name, f"d{name}"), name, "double")
        for name in (*_OF_ONE_REAL, "log", "log10", "log_gamma")
    ),
    *(specific(f"d{name}", name, "double, double") for name in (*_OF_TWO_REALS, "mod")),
    *(specific(f"c{name}", name, "complex") for name in _OF_COMPLEX),
    *(specific(p + name, name, "doublecomplex") for name in _OF_COMPLEX for p in ("z", "cd")),
    *(specific(name, generic) for generic, names in _SYNONYMS.items() for name in names.split()),
    specific("alog", "log", "real"),
    specific("alog10", "log10", "real"),
    specific("amod", "mod", "real, real"),
    specific("iabs", "abs", "integer"),
    specific("idim", "dim", "integer, integer"),
    specific("isign", "sign", "integer, integer"),
    specific("dimag", "aimag", "doublecomplex"),
    specific("dconjg", "conjg", "doublecomplex"),
    specific("float", "real", "-> real"),
    specific("sngl", "real", "-> real"),
    specific("dfloat", "dble"),
    specific("dreal", "dble"),
    specific("amax0", "max", "-> real"),
    specific("amin0", "min", "-> real"),
    specific("max1", "max", "-> integer"),
    specific("min1", "min", "-> integer"),
]


# DEC's names for each kind of integer: B for one byte, I for two, J for four and K for eight.
_SIZED = {
    **{generic: f"i{generic}" for generic in ("abs", "dim", "sign")},
    **{
        name: name for name in ("iand", "ior", "ieor", "ibclr", "ibits", "ibset", "ishft", "ishftc")
    },
    **{name: name for name in ("mod", "not", "mvbits")},
    **{generic: f"{generic}0" for generic in ("max", "min")},
}
_OF_BYTES = "babs biand bior bieor bbclr bbits bbset bshft bshftc bmod bnot bmvbits bbtest"
_BYTE_GENERICS = "abs iand ior ieor ibclr ibits ibset ishft ishftc mod not mvbits btest"
_TO_INTEGER = {"int": "int", "ifix": "int", "idint": "int", "nint": "nint", "idnnt": "nint"}
_KINDS = {"i": 2, "j": 4, "k": 8}
DEC_ROWS = [
    *map(specific, _OF_BYTES.split(), _BYTE_GENERICS.split()),
    *(specific(size + name, generic) for size in _KINDS for generic, name in _SIZED.items()),
    *(specific(f"b{size}test", "btest") for size in _KINDS),
    *(specific(f"float{size}", "real") for size in _KINDS),
    *(specific(f"dflot{size}", "dble") for size in _KINDS),
    *(
        specific(size + name, generic, f"real -> integer{kind}")
        for size, kind in _KINDS.items()
        for name, generic in _TO_INTEGER.items()
    ),
]
