"""Random procedures whose real arithmetic is kept from harm by conditions.

The data holds zeros, huge and tiny numbers, infinities and NaNs. Every operation that one of them
would upset stands under a condition that excludes it, in one of the ways that people write such a
condition. So a case raises none of invalid, divide-by-zero and overflow, unless `is_careless`.
`DRIVER` calls the cases, and prints for each its flags and a hash of its results.
"""

import random

DRIVER = """
module watch
  use ieee_arithmetic
  integer :: history, raised, turn
  logical :: rounds
end module

! Cases call this between statements. It notes the flags, and may change the rounding mode.
subroutine look()
  use watch
  interface
    integer function take_flags() bind(c)
    end function
    subroutine set_rounding(turn) bind(c)
      integer, value :: turn
    end subroutine
  end interface
  integer :: flags
  flags = take_flags()
  raised = ior(raised, flags)
  history = mod(history*37 + flags, 1000003)
  turn = turn + 1
  if (rounds) call set_rounding(turn)
end subroutine

subroutine check(seed, run, is_careless)
  use watch
  integer :: seed, n, i, k(100), j(100), state
  logical :: is_careless, ok(100), ignored(5)
  real(8) :: a(100), b(100), w(100), u(100), y(100), s(4)
  real(4) :: af(100), bf(100), wf(100), uf(100), yf(100), sf(4)
  complex(8) :: z(100), c(100)
  complex(4) :: zf(100), cf(100)
  real(8), parameter :: plain(*) = [0d0, 0d0, 1d0, -1d0, 2d0, 3d0, -3d0, 0.5d0, 4d0, -0.25d0]
  integer, parameter :: sizes(*) = [0, 1, 3, 37, 67, 67, 96, 96]
  integer(8) :: hash
  character(9) :: mode
  external run
  call get_command_argument(1, mode)
  state = seed + 1
  n = sizes(draw(8))
  do i = 1, 100
    a(i) = plain(draw(10)); b(i) = plain(draw(10)); k(i) = draw(4) - 2; ok(i) = draw(3) > 1
    af(i) = real(a(i)); bf(i) = real(b(i)); w(i) = b(i); wf(i) = bf(i); u(i) = b(i); uf(i) = bf(i)
    z(i) = cmplx(a(i), b(i), 8); zf(i) = cmplx(z(i))
    select case (draw(6))
    case (1); w(i) = sign(huge(w), a(i)); wf(i) = sign(huge(wf), af(i))
    case (2); w(i) = ieee_value(w(i), ieee_negative_inf); wf(i) = real(w(i))
    end select
    if (.not. ok(i)) then
      u(i) = ieee_value(u(i), merge(ieee_quiet_nan, ieee_signaling_nan, mod(seed, 2) == 0))
      uf(i) = ieee_value(uf(i), merge(ieee_quiet_nan, ieee_signaling_nan, mod(seed, 2) == 0))
    end if
  end do
  s = [0d0, 3d0, -1d0, huge(s)]; sf = [0.0, 3.0, -1.0, huge(sf)]
  y = 1; yf = 1; j = 0; c = 0; cf = 0
  rounds = mode == 'rounding'; turn = seed
  if (mode == 'halting' .and. .not. is_careless) call ieee_set_halting_mode(ieee_usual, .true.)
  call look()
  history = 0; raised = 0
  call run(n, k, ok, j, a, b, w, u, y, s, z, c, af, bf, wf, uf, yf, sf, zf, cf)
  call look()
  call ieee_set_halting_mode(ieee_usual, .false.)
  call ieee_set_rounding_mode(ieee_nearest)
  hash = 0
  do i = 1, 100
    call mix([y(i), real(yf(i), 8), real(j(i), 8), c(i)%re, c(i)%im, real([cf(i)%re, cf(i)%im], 8)])
  end do
  print '(i0, 3(1x, i0))', seed, raised, history, hash
  flush (6)
contains
  integer function draw(count)
    integer :: count
    state = int(mod(state*48271_8 + 11, 2147483647_8))
    draw = 1 + mod(state/7, count)
  end function

  ! The signs of zeros and NaNs are the processor's choice.
  subroutine mix(values)
    real(8) :: values(:)
    integer :: v
    do v = 1, size(values)
      hash = ishftc(hash, 7)
      if (ieee_is_nan(values(v))) then
        hash = not(hash)
      else if (values(v) /= 0) then
        hash = ieor(hash, transfer(values(v), hash))
      end if
    end do
  end subroutine
end subroutine

call cases()
end
"""

# Fortran would restore the flags and the mode on return.
ENVIRONMENT = """
#include <fenv.h>
int take_flags(void) {
  static const int flags[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
  int raised = 0;
  for (int bit = 0; bit < 5; bit++) raised |= !!fetestexcept(flags[bit]) << bit;
  feclearexcept(FE_ALL_EXCEPT);
  return raised;
}
void set_rounding(int turn) {
  fesetround((int[]){FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}[turn % 4]);
}
"""
USUAL_FLAGS = 0b111

_HEADING = """\
subroutine {name}(n, k, ok, j, a, b, w, u, y, s, z, c, af, bf, wf, uf, yf, sf, zf, cf)
  integer :: n, k(100), j(100), i, m
  logical :: ok(100)
  real(8) :: a(100), b(100), w(100), u(100), y(100), s(4), t
  real(4) :: af(100), bf(100), wf(100), uf(100), yf(100), sf(4), tf
  complex(8) :: z(100), c(100)
  complex(4) :: zf(100), cf(100)
"""

# A condition, an operand, and an operation on it that needs the condition. `~` is the suffix of the
# kind, and `@` the subscript. `a` and `b` are ordinary, `w` may be huge or infinite, `u` is a NaN
# unless `ok`, and `s` holds 0, 3, -1 and HUGE.
_HAZARDS = [
    ("b~@ /= 0", "b~@", "a~@/{}"),
    ("b~@ /= 0", "b~@", "1/{}"),
    ("k@ /= 0", "k@", "a~@/{}"),
    ("k@ > 0", "k@", "1d0/{}"),
    ("b~@ > 0", "b~@", "log({})"),
    ("b~@ >= 0", "b~@", "sqrt({})"),
    ("b~@ > 0", "b~@", "{}**(-1.5)"),
    ("b~@ /= 0", "b~@", "{}**(-2)"),
    ("b~@ /= 0", "b~@", "mod(a~@, {})"),
    ("b~@ /= 0", "b~@", "modulo(a~@, {})"),
    ("abs(b~@) <= 1", "b~@", "asin({})"),
    ("abs(w~@) < 9", "w~@", "{}*4"),
    ("abs(w~@) < 9", "w~@", "{}*a~@ + b~@"),
    ("abs(w~@) < 9", "w~@", "exp({})"),
    ("abs(w~@) < 9", "w~@", "real(int({}))"),
    ("abs(w~@) < 9", "w~@", "real(nint({}) + floor({}))"),
    ("abs(w@) < 9", "w@", "real({})"),
    ("ok@", "u~@", "{} + a~@"),
    ("ok@", "u~@", "max({}, a~@)"),
    ("ok@", "u~@", "merge(a~@, b~@, {} > 0)"),
    ("s~(1) /= 0", "s~(1)", "a~@*(2/{})"),
    ("s~(3) >= 0", "s~(3)", "a~@ + sqrt({})"),
    ("k@ > 5", "s~(4)", "a~@ + {}*s~(2)"),
    ("k@ > 5", "s~(1)", "1/{}"),
]

# The ways to guard. `do` runs over the range that `@` has in an array statement.
_GUARDS = [
    "{do}; if ({test}) y~@ = {value}; end do",
    "{do}; if ({test}) then; y~@ = {value}; else; y~@ = a~@ - 1; end if; end do",
    "{do}; if (.not. ({test})) cycle; y~@ = y~@ + {value}; end do",
    "{do}; if (.not. ({test})) exit; y~@ = {value}; end do",
    "t~ = 0; {do}; if ({test}) t~ = t~ + {value}; end do; y~(99) = t~",
    "t~ = 0; {do}; if ({test}) t~ = max(t~, real({value}, kind(t~))); end do; y~(98) = t~",
    "{do}; t~ = 1; if ({test}) t~ = {operand}; y~@ = {on_scalar}; end do",
    "{do}; y~@ = {on_merged}; end do",
    "{do}; y~@ = merge(real({value}, kind(t~)), a~@, {test}); end do",
    "{do}; if (k@ >= 0) then; if ({test}) y~@ = {value}; end if; end do",
    "{do}; if ({test}) y~@ = {call}; end do",
    "{do}; if ({test}) then; do m = 1, 2; y~(i + m) = {value}; end do; end if; end do",
    "{do}; do m = 1, merge(n/30, 0, {test}); y~(m) = {value}; end do; end do",
    "i = 1; do while (i <= n); if ({test}) y~@ = {value}; i = i + 1; end do",
    "i = 2; if ({test}) y~@ = {value}",
    "i = 3; t~ = 1; if ({test}) t~ = {operand}; y~@ = {on_scalar}",
]
_ARRAY_GUARDS = [
    "where (({test}) .and. k@ < 9) y~@ = {value}",
    "y~@ = merge(real({value}, kind(t~)), a~@, {test})",
    "y~(97) = maxval(a~@ + real({value}, kind(t~)), mask={test})",
]

# These need no condition, but leave lanes of a vector idle, or tempt a compiler to fold or reuse.
_UNCONDITIONAL = [
    "yf(1:2) = af(1:2)/(bf(1:2) + 8)",
    "yf(1:3) = af(1:3)/sqrt(bf(1)**2 + bf(2)**2 + 1)",
    "{do}; y@ = af@/(bf@ + 8); end do",
    "{do}; j@ = int(af@*bf@); y@ = a@; end do",
    "y~(1) = s~(2)*s~(1); y~(2) = s~(3)/s~(2)",
    "{do}; y~(2*(i/2) + 1) = a~@*b~@; y~(2*(i/2) + 2) = a~@/(b~@ + 8); end do",
    "y~(3:4) = s~(4); call look(); y~(1) = y~(3) - y~(4); y~(2) = y~(4) + s~(1); y~(3:4) = 1",
    "y~(5:8) = s~(4)*[1, 1, 1, -1]; call look(); "
    "y~(1) = y~(5) - y~(7); y~(2) = y~(6) + y~(8); y~(5:8) = 1",
    "{do}; c~@ = z~@*z~(i + 1) + z~(3); end do",
    "{do}; if (z~@ /= 0) c~@ = z~(i + 1)/z~@; end do",
    "{do}; y~@ = abs(z~@) + dim(-s~(4), s~(4) + a~@*0); end do",
    "{do}; y~@ = mod(s~(4)/(i + 1), 0.25 + abs(a~@)/64); end do",
    "{do}; j@ = nint(a~@*2); if (abs(b~@) >= 0.5) y~@ = 1.0/nint(b~@); end do",
    "y~(96) = norm2([s~(4)/4, a~(1:n)])",
    "y~(95) = sum(w~(1:n), mask=abs(w~(1:n)) < 9)",
    "y~(9:10) = s~(4)*[0.75, -0.5]; y~(94) = sum([y~(9:10), (s~(1), i=1, n)]); y~(9:10) = 1",
    "t~ = 1; y~(1) = t~/3; call look(); y~(2) = t~/3",
    "y~(1) = a~(1)/s~(2); call look(); y~(2) = a~(1)/s~(2)",
    "do i = 1, 3; y~(i) = s~(3)/s~(2); call look(); end do",
    "t~ = s~(3)/s~(2); call look(); if (n > 40) y~(1) = t~",
    "m = 16777217; yf(3) = m; y(3) = -(s(2)*0.1d0); yf(4) = real(y(3))",
    "do i = 1, mod(n, 8); y~@ = a~@/(b~@ + 8); end do",
]

# The same, in the few ways that show only in some vector loops: where the last iteration is masked,
# and where the lanes of a sum are added in a tree, which adds those that it has finished with.
_IDLE_LANES = [
    "y~(51:70) = b~(1:20) + 8; call look(); do i = 1, min(n, {few}); y~@ = a~@/y~(i + 50); end do",
    "y~(51:70) = b~(1:20) + 8; call look(); do i = 1, mod(n, {few}); y~@ = 2/y~(i + 50); end do",
    "y~(1:64) = 0; y~({few}) = 0.75*s~(4); call look(); y~(93) = sum(y~(1:{even})); y~(1:64) = 1",
    "y~(1:96) = 0; y~({few}) = 0.75*s~(4); call look(); y~(97) = sum(y~(1:n)); y~(1:96) = 1",
]

_CARELESS = [
    "y~(1) = 1/s~(1)",
    "t~ = 0; y~(2) = 1/t~",
    "t~ = s~(4)*s~(4)",
    "{do}; y~@ = a~@/b~@; end do",
    "{do}; if (u~@ > 0) j@ = 1; end do",
    "{do}; y~@ = sqrt(a~@); end do",
]
_RANGES = [("1", "n")] * 4 + [("1", "2"), ("1", "3"), ("1", "7"), ("2", "90")]


def is_careless(seed):
    return seed % 5 == 4


def _guarded(rng, functions, seed, suffix):
    test, operand, operation = rng.choice(_HAZARDS)
    # An array statement may compute its scalar parts once, whatever the mask.
    form = rng.choice(_GUARDS + _ARRAY_GUARDS * ("@" in operand))
    one = "1" if operand[0] == "k" else f"real(1, kind({operand}))"
    name = f"f{seed}_{len(functions)}"
    if "{call}" in form:
        body = operation.replace("a~@", "x").replace("b~@", "x").replace("s~(2)", "3")
        kind = "integer" if operand[0] == "k" else "real(8)" if "~" not in operand else "real(#)"
        text = f"real(#) function {name}(v, x)\n  {kind} :: v\n  real(#) :: x\n"
        text += f"  {name} = {body.replace('{}', 'v')}\nend function\n"
        functions.append(text.replace("#", "4" if suffix else "8"))
    if "{on_scalar}" in form and operand == "w@":
        operand = "b~@"
    return form.format(
        do="{do}",
        test=test,
        operand=operand,
        value=operation.replace("{}", operand),
        on_scalar=operation.replace("{}", "t~"),
        on_merged=operation.replace("{}", f"merge({operand}, {one}, {test})"),
        call=f"{name}({operand}, a~@)",
    )


def _case(seed):
    rng = random.Random(seed)
    functions, lines = [], []
    for number in range(rng.randint(1, 3)):
        suffix, (first, last) = rng.choice(["", "f"]), rng.choice(_RANGES)
        if is_careless(seed) and number == 0:
            text = rng.choice(_CARELESS)
        elif rng.random() < 0.3:
            text = rng.choice(_UNCONDITIONAL)
        elif rng.random() < 0.2:
            sizes = {"few": rng.randint(2, 15), "even": rng.choice([16, 32, 64])}
            text = rng.choice(_IDLE_LANES).format(**sizes)
        else:
            text = _guarded(rng, functions, seed, suffix)
        is_scalar = "{do}" in text or "i = " in text
        text = text.replace("@", "(i)" if is_scalar else f"({first}:{last})").replace("~", suffix)
        lines += text.replace("{do}", f"do i = {first}, {last}").split("; ")
        lines += ["call look()"] * (rng.random() < 0.5)
    body = "".join(f"  {line}\n" for line in lines)
    return f"{_HEADING.format(name=f'case{seed}')}{body}end subroutine\n{''.join(functions)}"


def source(seeds):
    """With IEEE defined, the file uses a module of that name."""
    calls = "".join(f"  call check({s}, case{s}, .{is_careless(s)}.)\n" for s in seeds)
    return (
        "module generated\n#ifdef IEEE\nuse ieee_arithmetic\n#endif\ncontains\n"
        + "".join(map(_case, seeds))
        + f"end module\nsubroutine cases()\n  use generated\n{calls}end subroutine\n"
    )
