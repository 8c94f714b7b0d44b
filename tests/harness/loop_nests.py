"""Writes random loop nests of the kinds that the loop passes rewrite, or must leave alone."""

import random

_HEAD = """module data
  implicit none
  type :: box
    real(8) :: h
    real(8), allocatable :: w(:, :)
  end type
  real(8) :: g = 0.5d0
  real(8), pointer :: p(:, :), q(:, :)
  integer, pointer :: bin(:)
  real(8) :: e, f(0:24, 0:24)
  common /block/ e, f
contains
  real(8) function scaled(x)
    real(8), intent(in) :: x
    scaled = g*x
  end function
  subroutine nudge(x)
    real(8), intent(inout) :: x
    x = x/2 + 1
  end subroutine
  subroutine smooth(y, v, length, reach)
    integer :: length, reach, i, j
    real(8) :: y(0:24), v(0:24)
    do i = 1, length
      do j = -reach, reach
        y(i) = y(i)/2 + v(modulo(i + j, 25))
      end do
    end do
  end subroutine
"""
_PROCEDURE = """  subroutine nest{number}(a, b, x, o, s, m, n)
    integer, intent(in) :: m, n
    real(8), intent(inout) :: a(0:, 0:), b(0:24, 0:24), x(0:), s
    type(box), intent(inout) :: o
    real(8) :: t, u, d(3)
    complex(8) :: z(0:24, 2), c
    real(8) :: work(0:24)
    integer :: i, j, k
    i = 0; j = 0; k = 0; t = 1; u = 3; d = 2
{body}
    {ending}
  end subroutine
"""
_MAIN = """end module
use data
real(8) :: a(0:49, 0:24), b(0:24, 0:24), x(0:24), s
real(8), target :: pool(0:25, 0:25)
type(box) :: o
integer(8), allocatable :: bits(:)
integer :: variant
allocate (o%w(0:24, 0:24), bin(0:24))
do variant = 1, 3
{calls}
end do
contains
  subroutine run(nest, number)
    procedure(nest0) :: nest
    a = reshape([(mod(l*7, 23) - 11, l = 1, size(a))], shape(a))
    b = transpose(a(:24, :)); o%w(:, :) = a(25:, :); x = a(3, :); pool = 1; pool(1:, 1:) = b; s = 2
    p(0:, 0:) => pool(:24, :24); q(0:, 0:) => pool(1:, 1:); g = 0.5d0
    bin = [(mod(l*l, 11), l = 0, 24)]; o%h = 3; e = 4; f = b/2
    if (variant == 1) call nest(a, b, x, o, s, 21, 14)
    if (variant == 2) call nest(a(::2, :), b, x, o, s, 13, 22)
    if (variant == 3) call nest(a, b, x, o, s, 17, 0)
    bits = transfer([a, b, x, o%w, pool, s, g, o%h, e, f, dble(bin)], bits)
    print *, number, iparity(ishftc(bits, [(mod(l, 61), l = 1, size(bits))]))
  end subroutine
end
"""


class _Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.indices = []
        self.labels = 100

    def subscript(self, position):
        r = self.random
        usual = self.indices[0 if position == 0 else r.randrange(len(self.indices))]
        if position == 1 and r.random() < 0.7:
            usual = self.indices[-1]
        choices = [usual, f"{usual} - 1", f"{usual} + 1", r.choice(self.indices), "2"]
        return r.choices(choices, [30, 2, 1, 2, 1])[0]

    def variable(self):
        kinds = {"matrix": 14, "x": 3, "t": 3, "s": 0.5, "g": 0.2, "e": 0.5, "o%h": 0.5}
        (kind,) = self.random.choices(list(kinds), list(kinds.values()))
        if kind == "matrix":
            return f"{self.random.choice(self.matrices)}({self.subscript(0)}, {self.subscript(1)})"
        return f"x({self.subscript(self.random.random() < 0.3)})" if kind == "x" else kind

    def statement(self):
        r, target = self.random, self.variable()
        term = r.choice([self.variable(), f"scaled({self.variable()})", f"{self.indices[-1]}"])
        update = f"{target} = {r.choice([target, target, self.variable()])}/2 + {term}/3"
        test = f"if ({self.variable()} > 1)"
        forms = [
            [update],
            [f"{target} = {term}"],
            [f"{test} {update}"],
            [
                f"{test} then",
                update,
                "else",
                f"{target} = {term}",
                f"{self.variable()} = 3",
                "end if",
            ],
            [f"if (m > 0) call nudge({target})"],
        ]
        return r.choices(forms, [12, 3, 2, 2, 1])[0]

    def loop(self, names):
        r = self.random
        self.indices.append(names[0])
        choices = ["1, m", "1, n", "n, 1, -1", "1, 3", f"1, {self.indices[0]}"]
        bounds = r.choices(choices, [9, 9, 1, 1, len(self.indices) > 1])[0]
        lines = [f"do {names[0]} = {bounds}"]
        if names[1:]:
            lines += r.choice([[], [], ["t = 0"], self.statement()])
            for _ in range(r.choice([1, 1, 1, 2])):
                lines += self.loop(names[1:])
            lines += r.choice([[], [], self.statement()])
        else:
            for _ in range(r.choice([1, 1, 2])):
                lines += self.statement()
        self.indices.pop()
        return self.spelt_with_jumps(lines) if r.random() < 0.25 else [*lines, "end do"]

    def spelt_with_jumps(self, lines):
        """Much the same loop, as a DO WHILE or with GOTOs."""
        r, (head, *body) = self.random, lines
        i, bounds = head[3], head[7:].split(", ")
        start, stop, sign = bounds[0], bounds[1], "-" if bounds[2:] else "+"
        near, far = ("<", ">") if sign == "+" else (">", "<")
        self.labels += 2
        top, end, step = self.labels, self.labels + 1, r.choice(["1", "1", "2", "(n/14 + 1)"])
        stays = r.choice([f"{i} {near}= {stop}", f"{i} {near} {stop}", f"{stop} {far}= {i}"])
        advance, leave = f"{i} = {i} {sign} {step}", f"if (.not. {stays}) goto {end}"
        forms = [
            [f"do while ({stays})", *body, advance, "end do"],
            [f"{top} {leave}", *body, advance, f"goto {top}"],
            [f"{top} {advance}", f"if ({i} {far} {stop}) goto {end}", *body, f"goto {top}"],
            [f"{i} = max({i}, 1)", f"{top} continue", *body, advance, f"if ({stays}) goto {top}"],
        ]
        return [f"{i} = {start}", *r.choice(forms), f"{end} u = u/2 + {i}"]

    def value(self, sources):
        r = self.random
        x, y = (r.choice(sources) for _ in range(2))
        return r.choice([f"{x} - {y}/4", f"{x}/(2 + abs({y}))", f"sqrt(abs({x}))/3", f"{x}/2 + 1"])

    def preparation(self, sources):
        r = self.random
        forms = [
            f"{r.choice('tu')} = {self.value(sources)}",
            "d = b(1:3, j) - b(4:6, k)",
            f"d({r.choice('123')}) = {self.value(sources)}",
            f"if ({r.choice(sources)} > 1) {r.choice(['t', 'u', 'd(2)'])} = {self.value(sources)}",
            f"{r.choice(['s', 'g', 'e', 'o%h', 'x(k)', 'a(k, 2)'])} = {self.value(sources)}",
            r.choice(["j = bin(j)", "bin(j) = k", f"if ({r.choice(sources)} > 0) k = bin(k)"]),
        ]
        return r.choices(forms, [6, 2, 2, 2, 1, 1])[0]

    def scattering(self):
        """A long loop that picks iterations, computes, and stores through computed subscripts."""
        r = self.random
        sources = ["b(j, k)", "b(k, 3)", "t", "u", "d(1)", "d(2)", "dble(i)"] * 4
        sources += ["s", "g", "a(j, k)", "x(j)", "p(j, 1)", "e", "f(j, k)", "o%h"]
        lines = [f"do i = {r.choice(['1', '-3', 'n'])}, {r.choice(['m', 'n*m', '129', '258'])}"]
        lines += ["k = modulo(i, 23)", "j = modulo(nint(b(k, 1))*i, 22)"]
        lines += r.choice([["t = b(j, 2)", "u = b(k, j)", "d = b(1:3, k)"]] * 3 + [[]])
        endings = ["end do"]
        for _ in range(r.choice([0, 1, 1, 1, 2])):
            lines += [self.preparation(sources) for _ in range(r.randrange(3))]
            test = f"if ({r.choice(sources)} {r.choice('<>')} 1)"
            is_jump = r.random() < 0.5
            lines.append(f"{test} cycle" if is_jump else f"{test} then")
            endings += [] if is_jump else ["end if"]
        lines += [self.preparation(sources) for _ in range(r.randrange(1, 4))]
        for target in r.sample(["x(j)", "a(j, k)", "a(1:3, j)", "o%w(j, 2)", "q(j, 0)", "s"], 3):
            lines.append(f"{target} = {target}/2 + {self.value(sources)}")
        return lines + endings[::-1]

    def recurrences(self):
        """Sums and sweeps down each column, which mostly do not depend on the other columns."""
        r, (one, other) = self.random, self.matrices[:2]
        column = r.choices(["k", "k - 1", "2"], [12, 1, 1])[0]
        t = r.choice(["t", "t", "s", "e", "o%h"])
        lines = ["do k = 1, n", r.choice([f"{t} = 0", f"{t} = x(k)", "x(k) = 1", "u = k", ""])]
        ranges = ["1, m", "m, 1, -1", "1, k", "k, 22", "k*5 - 60, k*3 + 30"]
        for _ in range(r.choice([1, 1, 2])):
            bounds = r.choice(ranges)
            ranges += ["i, k*9"] * 2
            row = "modulo(i, 22) + 1" if "*" in bounds else r.choice(["i", "i", "bin(i) + 1"])
            chains = [
                f"{one}(k, j) = {other}(k, j + 1)/3 - {one}(k, j - 1)/2; {other}(k, j) = u",
                f"b(1:2, j + 1) = b(1:2, j + 1)/2 - b(2:3, j)/3; b({r.choice('23k')}, j) = t",
                f"{t} = {t} + {other}(j, {column})",
                f"x(k) = x(k)/2 + {other}(j, {column})",
                f"{one}(j, k) = {one}(j - 1, {column})/3 + {t}",
                f"u = {other}(j, k); {t} = {t}/2 - u",
                f"if ({other}(j, k) > 0) u = {t}; {t} = {t}/2 + 1",
            ]
            lines += [f"do i = {bounds}", f"j = {row}", r.choice(chains), "end do"]
            ends = ["x(k) = x(k) + {}", "s = s/2 + {}", "g = {}", "if ({} > 1) g = k"]
            ends += ["x(bin(k)) = {}", "d(mod(k, 3) + 1) = {}"]
            lines.append(r.choice(ends).format(t))
        return [*lines, "end do"]

    def complex_sweep(self):
        r = self.random

        def element():
            return f"z(i{r.choices(['', ' - 1', ' + 1'], [10, 1, 1])[0]}, {r.choice('12')})"

        lines = ["z = cmplx(b(:, 1:2), b(:, 3:4), 8)", "c = z(0, 1)", "do i = 1, m"]
        for _ in range(r.choice([1, 2, 3])):
            target = r.choices([element(), "c"], [5, 1])[0]
            factor = r.choice(["(0.6d0, 0.8d0)", "b(i, 2)", "cmplx(x(i), b(i, 1), 8)"])
            lines.append(f"{target} = {element()}*{factor} - {r.choice([element(), 'c'])}")
        return [*lines, "end do", "b(:, 1:2) = z%re", "b(:, 3:4) = z%im", "t = c%re"]

    def edges(self):
        """Subscripts that wrap or stop at the ends, and tests of the index."""
        r, (one, other) = self.random, self.matrices[:2]

        def element():
            moved = r.choice(["i", "i - 1", "i + 2", "i + k", "i - n", "k + i + m", "3 - i"])
            subscripts = [
                f"modulo({moved}, {r.choice(['m', '19', 'n + 1'])})",
                f"mod(abs(k) + i + m + 3, {r.choice(['m', '17', '-m'])})",
                f"-modulo({moved}, -m)",
                f"min(max({moved}, 0), 24)",
                "min(i + 3, m)",
                "max(1, i - 1)",
            ]
            return f"{other}({r.choice(subscripts)}, 2)"

        def test():
            sides = [r.choice(["i", "i + 1", "i - 2"]), r.choice(["1", "3", "m", "m - 1", "n"])]
            return r.choice([" == ", " /= ", " < ", " <= ", " > ", " >= "]).join(r.sample(sides, 2))

        bounds = r.choice(["1, m", "2, m - 1", "0, n", "n, m"])
        lines = ["do k = -1, 1", f"do i = {bounds}", f"t = {element()} - {element()}/2"]
        lines += r.choice([[], [f"if ({test()}) t = t/3 + {element()}"], [f"if ({test()}) cycle"]])
        lines += r.choice([[], ["do j = -1, 1", f"t = t + {other}(modulo(i + j, m), 3)", "end do"]])
        return [*lines, f"{one}(i, k + 2) = t", "end do", "end do"]

    def pivots(self):
        """Triangular nests, whose row k is or is not among the rows that they update."""
        r, one = self.random, self.matrices[0]
        ranges = ["k + 1, m", "k + 1, m", "k, m", "1, k - 1", "k - 1, 1, -1", "1, k", "1, m"]

        def element():
            return f"{one}({r.choice(['k', 'k', 'i', 'k + 1', 'i - 1'])}, {r.choice('jjki')})"

        loops = [f"do i = {r.choice(ranges)}", f"do j = {r.choice(ranges)}"]
        updates = [
            f"{one}(i, j) = {one}(i, j)/2 - {element()}/3 + {element()}/4",
            f"x(k) = x(k)/2 + {element()}; x(j) = x(j)/2 - x(k)/3",
            f"{one}(i, k) = {one}(i, k)/2 + {element()}/3",
            f"if ({r.choice(['i /= j', 'j + 1 /= i', 'k == i', 'j /= 3'])}) t = t/2 + {element()}",
            "if ({0} {1} t) t = {0}".format(element(), r.choice(["<", ">", ">="])),
            "if (abs({0}) > x(k)) x(k) = abs({0}); u = u/2 + 1".format(element()),
            f"if ({element()} > 0) t = t + {element()}",
            f"if ({element()} > 0) t = t/2 + {element()}",
        ]
        r.shuffle(loops)
        before, after = r.choice([("", ""), ("t = 1", f"x({loops[0][3]}) = t")])
        body = [loops[0], before, loops[1], r.choice(updates), "end do", after, "end do"]
        return ["do k = 1, n", *body, "end do"]

    def scratch(self):
        """Line solves through a work array, which may hold values from the line before."""
        r, one = self.random, self.matrices[0]
        first, ends = r.choice("1112"), r.choices(["m", "n", "m - 1"], [6, 1, 1], k=2)
        lines = ["work = 1", "do k = 1, n", f"work({r.choice('1110')}) = {one}(1, k)"]
        store = r.choice(["", "", "", "if (b(i, 1) > 0) "])
        lines += [f"do i = {first} + 1, {ends[0]}"]
        lines += [f"{store}work(i) = {one}(i, k)/3 + work(i - 1)/(2 + abs(work(i - 1)))", "end do"]
        lines += [f"do i = {ends[1]}, 1, -1"]
        lines += [f"{one}(i, k) = work(i{r.choice(['', '', ' - 1'])}) - {one}(i + 1, k)/2"]
        lines += [r.choice(["", "", "work(i) = k", "work(0) = k"]), "end do"]
        return [*lines, "end do", "x = x + work"]

    def jumps(self):
        """Forward GOTOs, running extremes, steps given at run time, and wrap-around indices."""
        r, one = self.random, self.matrices[0]
        self.indices = ["i"]
        first, second, third = (self.affine_statement() for _ in range(3))
        self.indices = []
        test, other = (f"if ({one}(i, {column}) > {r.choice(['0', 't'])})" for column in "23")
        bodies = [
            [f"{test} goto 10", first, "goto 20", "10 continue", second, "20 continue", third],
            [f"{test} goto 10", first, f"{other} goto 20", second, "cycle", "10 u = 2", "20 t = u"],
            [f"if ({one}(i, 2)) 10, 20, 30", "10 u = 1", first, "cycle", "20 u = 2", "30 t = u"],
            [f"{test} {one}(i, 2) = u", f"{other} {one}(i, 2) = t", f"x(i) = {one}(i, 2)"],
            ["x(i) = b(j, 2) + b(k, 3)", "k = j", f"j = i{r.choice(['', ' + 1'])}", first],
            [f"{one}(i*(n/14), 2) = x(j) + 1", "j = j + n/14"],
        ]
        if r.random() < 0.2:
            value = f"b(mod(i, 25), i/25){r.choice(['', '*i'])}"
            test = f"if ({value} {r.choice(['>', '>=', '<'])} t) then"
            return ["do i = 1, n*m", test, f"t = {value}; k = i", "end if", "end do", "x(1) = k"]
        return [
            f"do i = {r.choice(['1, m', '1, m', '1, m, n/14 + 1', 'm, 1, -1'])}",
            *r.choice(bodies),
            "end do",
        ]

    def upwind(self):
        """Subscripts that conditions choose, and running extremes."""
        r, (one, other) = self.random, self.matrices[:2]

        def moved():
            return r.choice(
                ["i", "i + 1", "i - 1", "i + 2", "j", "k", "3", "bin(i)", "min(i + 1, m)"]
            )

        def choice():
            test = f"{r.choice([f'{other}(i, 2)', 'b(i, 3)', 't', 'n'])} > 0"
            forms = [
                f"if ({test}) then; j = {moved()}; k = j; else; k = {moved()}; j = i; end if",
                f"{r.choice('jk')} = {moved()}; if ({test}) {r.choice('jk')} = {moved()}",
                f"{r.choice('jk')} = merge({moved()}, {moved()}, {test})",
                f"if ({test}) then; j = i; if (b(j, 1) < 2) j = i + 1; u = b(j, 4); end if",
            ]
            return r.choice(forms)

        lines = ["do i = 1, m", *r.choice([["j = i", "k = i + 1"]] * 3 + [[]])]
        lines += [choice() for _ in range(r.choice([1, 1, 2]))]
        lines += [f"u = {other}(j, 3) - {other}(i, k)/2", f"if (u > 0) u = u + {other}(k, 5)"]
        ends = [f"{one}(i, 6) = u", "s = max(s, u + 0.3d0)", "t = min(u + 0.3d0, t, 7d0); x(i) = t"]
        return [*lines, *r.sample(ends, r.choice([1, 2])), "end do"]

    def affine_subscript(self):
        """Indices stay within 1 and 22, and the arrays within 0 and 24."""
        r = self.random
        one, other = r.choice(self.indices), r.choice(self.indices)
        forms = {one: 14, f"{one} + 1": 3, f"{one} - 1": 3, f"{one} + 2": 1, f"23 - {one}": 1}
        forms |= {"m": 1, "3": 1, f"({one} + {other})/2": 0.3, f"m - {one} + 22 - m": 0.3}
        return r.choices(list(forms), list(forms.values()))[0]

    def affine_statement(self):
        r = self.random

        def element():
            if r.random() < 0.2:
                return r.choice(
                    [f"x({self.affine_subscript()})"] * 3 + ["t", "t", "u", "s", "d(2)"]
                )
            usual = list(self.indices[-2:] * 2)[:2][:: r.choice([1, -1, -1])]
            subscripts = [s if r.random() < 0.6 else self.affine_subscript() for s in usual]
            return f"{r.choice(self.matrices)}({', '.join(subscripts)})"

        def section():
            triplet = r.choice(["1:11", "2:12", "1:21:2", "2:22:2", "11:1:-1", "12:22"])
            parts = [triplet, self.affine_subscript()][:: r.choice([1, 1, -1])]
            return f"{r.choice(self.matrices)}({', '.join(parts)})"

        target = element()
        update = f"{target} = {r.choice([target, element()])}/2 + {element()}/3"
        test = r.choice([f"{element()} > 1", f"{r.choice(self.indices)} /= 4", "m > 15"])
        forms = [update, f"{target} = {element()}", f"if ({test}) {update}"]
        forms += [f"t = {element()}; {target} = t/2 + 1", f"{section()} = {section()}/2 + 1"]
        return r.choices(forms, [8, 2, 2, 2, 1])[0]

    def affine_nest(self, names):
        """Triangles, steps and sibling loops, with subscripts that meet at small distances."""
        r, outer = self.random, self.random.choice(self.indices or ["n"])
        plain = ["1, m", "1, m", "1, n", "m, 1, -1", "2, 20"]
        odd = ["1, m, 2", "22, 1, -3", f"1, {outer}", f"{outer} + 1, m", f"{outer}, 1, -1"]
        odd += [f"23 - {outer}, 22" if self.indices else "1, m, n/7 + 1"]
        bounds, lines = r.choice(odd if r.random() < 0.35 else plain), []
        self.indices.append(names[0])
        for _ in range(r.choice([1, 1, 2]) if len(self.indices) > 1 else 1):
            lines.append(f"do {names[0]} = {bounds}")
            has_inner = names[1:] and r.random() < 0.9
            lines += [
                self.affine_statement()
                for _ in range(r.choice([0, 0, 1] if has_inner else [1, 2, 3]))
            ]
            lines += self.affine_nest(names[1:]) if has_inner else []
            lines += [self.affine_statement()] * (r.random() < 0.2) + ["end do"]
        self.indices.pop()
        return lines

    def nest(self):
        r = self.random
        self.matrices = r.sample(["a", "b", "f", "o%w", "p", "q"], r.choice([2, 3]))
        if r.random() < 0.15:
            return r.choice([self.jumps, self.jumps, self.upwind])()
        if r.random() < 0.55:
            return self.affine_nest("ijk"[: r.choice([1, 1, 2, 2, 3])])
        if r.random() < 0.05:
            reach = r.choice(["0", "1", "2", "m - 15"])
            return [f"call smooth(x, {self.matrices[0]}(:24, 2), {r.choice('8n')}, {reach})"]
        if r.random() < 0.7:
            kinds = [self.scattering, self.recurrences, self.complex_sweep]
            return r.choice([*kinds, self.edges, self.pivots, self.scratch])()
        if r.random() < 0.25:  # a sweep over one vector, for each column
            body = f"x(i) = x(i{r.choice(['', '', ' + 1'])})/2 + {self.matrices[0]}(i, k)*t"
            return ["do k = 1, n", "t = b(2, k)", "do i = 1, m", body, "end do", "end do"]
        return self.loop("ijk"[: r.choice([2, 2, 3])])


def program(seed, nests):
    writer = _Writer(seed)
    # Whether the scalars are still wanted afterwards decides how they are made private.
    endings = ["s = s + t + u + d(1) - d(3) + i + 2*j + 3*k", "", "s = s + t"]
    procedures = [
        _PROCEDURE.format(number=n, body="\n".join(writer.nest()), ending=endings[n % 3])
        for n in range(nests)
    ]
    calls = "\n".join(f"call run(nest{n}, {n})" for n in range(nests))
    return _HEAD + "".join(procedures) + _MAIN.format(calls=calls)
