"""The folder and the generated code are written apart, so each checks the other.

Every expression is evaluated twice: from named constants, and from variables of the same values.
"""

from decimal import Decimal

import pytest

REALS = """
real(k) x = 0.75_k; real(k) y = -2.5_k; real(k) big = 1234.5_k
complex(k) z = (0.5_k, -1.25_k); complex(k) w = (-2.0_k, 0.5_k)
real(k) v(4) = [1.5_k, -2.0_k, 7.25_k, 7.25_k]; integer n = 3
"""
OF_REALS = """
x + y; x / y; y ** n; y ** (-n); x ** y; z * w; z / w; z ** n; z ** w; -z; z * x
abs(y); abs(z); aimag(z); conjg(z); aint(y); anint(y); nint(y); nint(x); floor(y); ceiling(y)
int(big, 8); real(n, k); real(z); dble(y); cmplx(x, y, k); cmplx(n, kind=k); dim(x, y); dim(y, x)
mod(big, y); modulo(big, y); modulo(y, x); sign(x, y); max(x, y, big); min(x, y); merge(x, y, n > 2)
sqrt(x); exp(y); log(x); log10(big); sin(y); cos(y); tan(x); asin(x); acos(x); atan(y); atan(y, x)
sinh(y); cosh(y); tanh(y); asinh(y); acosh(big); atanh(x); atan2(x, y); hypot(x, y)
sqrt(w); exp(z); log(w); sin(z); cos(z); tan(z); asin(z); acos(z); atan(z); sinh(z); acosh(w)
erf(x); erfc(x); erfc_scaled(x); erfc_scaled(big); gamma(y); log_gamma(big)
bessel_j0(x); bessel_j1(x); bessel_jn(n, x); bessel_y0(big / 1000); bessel_yn(1, 3, x)
sind(big); cosd(big); tand(y); asind(x); acosd(x); atand(y); atan2d(x, y); cotan(x)
exponent(big); fraction(big); spacing(big); rrspacing(y); scale(x, n); set_exponent(big, n)
nearest(x, y) - x; nearest(y + 0.5_k, x) + 2; spacing(x - x); out_of_range(big, 1_1)
sum(v); product(v); maxval(v); minval(v, v > 0); maxval(v, v > 9); norm2(v); dot_product(v, v)
maxloc(v); maxloc(v, back=.true.); minloc(v, 1); findloc(v, 7.25_k); dot_product([z, w], [w, w])
transfer(transfer(y, [0_1]), y)
"""

INTEGERS = """
integer(k) i = 93; integer(k) j = -7; integer(k) zero = 0
integer n = 3; integer width = 8 * k
"""
OF_INTEGERS = """
i / j; j ** 2; j ** (-1); mod(i, j); modulo(i, j); modulo(j, i); sign(i, j); abs(j); dim(i, j)
max(i, j); min(i, j, zero); iand(i, j); ior(i, j); ieor(i, j); not(i); merge_bits(i, j, 12_k)
btest(j, n); ibset(i, 1); ibclr(j, n); ibits(j, 1, n); ibits(j, 0, width); ibset(zero, width - 1)
ishft(j, n); ishft(j, -n); ishft(j, width); ishft(j, -width); ishftc(j, n); ishftc(i, -n)
ishftc(i, 2, 5); ishftc(j, -1, width); shiftl(j, n); shiftr(j, n); shifta(j, n); shifta(j, width)
dshiftl(i, j, n); dshiftr(i, j, n); dshiftl(i, j, width); dshiftr(i, j, 0)
maskl(n, k); maskr(n, k); maskr(width, k); maskl(0 * n, k); popcnt(j); poppar(i); leadz(i)
trailz(zero); leadz(zero); bge(j, i); blt(j, -1_1); bgt(i, j); ble(j, j)
out_of_range(i * 1000_16, j)
selected_int_kind(i / 10); selected_real_kind(n, i); real(j, 16); logical(i > j, k)
"""

STRINGS = """
character(8,k) s = k_' ab cab '; character(2,k) t = k_'ab'; character(0,k) none = k_''
character(3,k) words(4) = [k_'pq ', k_'abc', k_'zz ', k_'zz ']; logical yes = .true.; integer n = 3
"""
OF_STRINGS = """
s // t; s(n:n+1); s < t; t == t // k_' '; adjustl(s); adjustr(s); trim(s); len_trim(s); repeat(t, n)
index(s, t); index(s, t, yes); index(s, none, yes); index(t, s); scan(s, t); scan(s, t, yes)
verify(s, k_' ab'); verify(s, k_' ab', yes); verify(t, s); ichar(s(n:n)); char(64 + n, k)
max(s, t); min(s, t, k_'a'); maxval(words); minval(words, words > t // k_'z'); maxloc(words)
maxloc(words, back=yes); findloc(words, k_'zz', 1); len_trim(words); adjustr(words)
cshift(words, n)
eoshift(words, 1); merge(words, k_'---', words > k_'b'); transfer(s, words); pack(words, words > t)
"""

ARRAYS = """
integer(k) a(2,3) = reshape([4, -1, 7, 7, 0, 2], [2, 3]); integer(k) v(3) = [3, 1, 2]
integer(k) c(2,5,2) = reshape([(mod(7 * i, 11), i = 1, 20)], [2, 5, 2])
integer(k) none(0) = 0
logical m(2,3) = reshape([1, 0, 0, 1, 1, 0] > 0, [2, 3])
logical no = .false.; integer two = 2
"""
OF_ARRAYS = """
a(2, :); a(:, v); a(two:1:-1, 3); [a, v]; [(v(i) * i, i = 1, 3)]; [(v(1:i), i = 1, 3)]
sum(a); sum(a, 1); sum(c, 2); sum(c, 3, c > 4); sum(a, mask=no); product(a, 2, m); sum(none)
maxval(a, 1); minval(c, 2); maxval(none); iall(a); iany(a, 1); iparity(a, m); all(m); any(m, 2)
count(m); count(c > 3, 2); parity(m, 1); maxloc(a); maxloc(a, back=.true.); minloc(c, 2)
minloc(a, m); maxloc(a, no); maxloc(none); findloc(a, 7); findloc(c, 3, 2); findloc(a, 7, m)
findloc(m, no, back=.true.); transpose(a); matmul(a, v); matmul(v(:2), a); matmul(transpose(a), a)
matmul(m, transpose(m)); dot_product(m(1, :), m(2, :)); cshift(v, two); cshift(v, -4)
cshift(a, [1, -1], 2); cshift(c, two, 2); eoshift(v, -1); eoshift(a, [1, 5], v(:2), 2)
eoshift(c, 1, dim=3); spread(v, 1, 2); spread(a, 2, 2); spread(two, 1, 3); reshape(a, [3, 2])
reshape(v, [2, 4], [8_k, 9_k]); reshape(c, [2, 2, 5], order=[3, 1, 2]); pack(a, m)
pack(v, v > 1, [v, v]); pack(a, no); unpack(v, m, a); unpack(v, m, 0_k); transfer(a, [1_2])
transfer(v, 'x', 2); shape(c); lbound(a); ubound(c, two); size(c, two); sizeof(a)
"""

GROUPS = {
    "reals": (REALS, OF_REALS, (4, 8, 10, 16)),
    "integers": (INTEGERS, OF_INTEGERS, (1, 4, 8, 16)),
    "strings": (STRINGS, OF_STRINGS, (1, 4)),
    "arrays": (ARRAYS, OF_ARRAYS, (2, 4)),
}


def items(text):
    return [item.strip() for item in text.replace("\n", ";").split(";") if item.strip()]


def subroutine(kind, declarations, expressions, attribute):
    lines = [f"subroutine {attribute}_{kind}", f"integer, parameter :: k = {kind}"]
    for declaration in items(declarations):
        type, entity = declaration.split(" ", 1)
        lines.append(f"{type}, {attribute} :: {entity}")
    for expression in items(expressions):
        # A kind must be constant, so this fails to compile unless the expression folds.
        if attribute == "parameter":
            lines.append(f"l = int(0, 4 + 0 * sum(int(transfer([{expression}], [0_1]))))")
        lines.append(f"print *, shape({expression}), {expression}")
    return [*lines, "end"]


def agree(folded, computed, kind):
    if folded == computed:
        return True
    tolerance = Decimal({4: "1e-6", 8: "2e-15", 10: "1e-18", 16: "2e-33"}[kind])
    left, right = (
        text.translate(str.maketrans("(,)", "   ")).split() for text in (folded, computed)
    )
    pairs = [(Decimal(a), Decimal(b)) for a, b in zip(left, right, strict=True)]
    return all(abs(a - b) <= tolerance * abs(a) for a, b in pairs)


@pytest.mark.parametrize("group", GROUPS)
def test_folded_values_match_computed_ones(pyflang, group):
    declarations, expressions, kinds = GROUPS[group]
    lines, calls = [], []
    for attribute in ("parameter", "save"):
        for kind in kinds:
            lines += subroutine(kind, declarations, expressions, attribute)
            calls.append(f"call {attribute}_{kind}")
    pyflang.write("a.f90", "\n".join([*lines, *calls, "end\n"]))
    pyflang.succeed("-O0", "a.f90")
    output = pyflang.run("./a.out").stdout.splitlines()
    cases = [(kind, expression) for kind in kinds for expression in items(expressions)]
    halves = output[: len(cases)], output[len(cases) :]
    wrong = [
        (kind, expression, folded, computed)
        for (kind, expression), folded, computed in zip(cases, *halves, strict=True)
        if not (agree(folded, computed, kind) if group == "reals" else folded == computed)
    ]
    assert not wrong, "\n".join(map(str, wrong))
