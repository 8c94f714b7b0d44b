"""Random kernels over nested structures and objects, which call procedures of another file.

Each seed has a chain of types, each holding the one before in its own way, and a few kernels. No
kernel has a data clause, and no procedure has a directive. Iteration `i` changes only `x(i)`.
"""

from random import Random

# The declaration of the component, its allocation, and the subscripts of its elements.
HOLDERS = [
    ("type({t}) :: c", "", [""]),
    ("type({t}) :: c(2)", "", ["(1)", "(2)"]),
    ("type({t}), allocatable :: c", "allocate(x%c)", [""]),
    ("type({t}), allocatable :: c(:)", "allocate(x%c(0:1))", ["(0)", "(1)"]),
    ("type({t}), pointer :: c => null()", "allocate(x%c)", [""]),
    ("type({t}), pointer :: c(:) => null()", "allocate(x%c(2))", ["(1)", "(2)"]),
    ("class({t}), allocatable :: c", "allocate({t}_more :: x%c)", [""]),
]
LEAF = "integer, allocatable :: a(:), s\ninteger, pointer :: p(:) => null()"
LEAF_VALUES = ["k", "a(1)", "s", "p(2)"]
LOOPS = [
    "!$acc parallel loop\ndo i = 1, 3",
    "!$acc parallel loop firstprivate(y)\ndo i = 1, 3",
    "!$acc kernels loop\ndo i = 1, 3",
    "!$acc serial loop\ndo i = 1, 3",
    "!$omp target teams distribute parallel do\ndo i = 1, 3",
    "!$acc parallel loop async(1)\ndo i = 1, 3",
    "do concurrent (i = 1:3)",
]

TYPE = """\
type {t}
integer :: k = 0
{components}
contains
procedure :: total => {t}_total
end type
type, extends({t}) :: {t}_more
integer, allocatable :: extra(:)
contains
procedure :: total => {t}_more_total
end type
"""
PROCEDURES = """\
subroutine {t}_fill(x, v)
class({t}), intent(inout) :: x
integer, intent(in) :: v
x%k = v
{fill}
select type (x)
type is ({t}_more)
x%extra = [v, 5]
end select
end subroutine
pure integer function {t}_total(x)
class({t}), intent(in) :: x
{t}_total = x%k + {total}
end function
pure integer function {t}_more_total(x)
class({t}_more), intent(in) :: x
{t}_more_total = {t}_total(x) + sum(x%extra)
end function
pure subroutine {t}_change(x)
class({t}), intent(inout) :: x
{change}
end subroutine
"""


class Case:
    def __init__(self, seed):
        self.seed, self.random = seed, Random(seed)
        self.holders = self.random.choices(HOLDERS, k=self.random.randint(0, 3))
        self.types = [f"t{seed}_{level}" for level in range(len(self.holders) + 1)]

    def module(self):
        leaf, choice = self.types[0], self.random.choice
        types = [TYPE.format(t=leaf, components=LEAF)]
        changes = [
            "x%a(1) = x%a(1) + table(2)",
            "x%a = [x%a, factor]",
            "x%p(2) = factor",
            "x%s = 3",
        ]
        procedures = [
            PROCEDURES.format(
                t=leaf,
                fill="x%a = [v, 2*v]\nx%s = v + 1\nallocate(x%p(2), source=v)",
                total="factor*sum(x%a) + x%s + sum(x%p)",
                change=choice(changes),
            )
        ]
        for inner, outer, holder in zip(self.types, self.types[1:], self.holders, strict=False):
            declaration, allocation, elements = holder
            types.append(TYPE.format(t=outer, components=declaration.format(t=inner)))
            fills = [f"call {inner}_fill(x%c{e}, v + {n})" for n, e in enumerate(elements, 1)]
            procedures.append(
                PROCEDURES.format(
                    t=outer,
                    fill="\n".join([allocation.format(t=inner), *fills]),
                    total=" + ".join(f"x%c{each}%total()" for each in elements),
                    change=f"call {inner}_change(x%c{choice(elements)})",
                )
            )
        return (
            f"module types{self.seed}\nimplicit none\n{''.join(types)}"
            f"integer :: factor\ninteger, allocatable :: table(:)\n"
            f"contains\n{''.join(procedures)}end module\n"
        )

    def _path(self, depth):
        holders = self.holders[::-1][:depth]
        return "".join(f"%c{self.random.choice(elements)}" for _, _, elements in holders)

    def _statement(self):
        random, deepest = self.random, len(self.holders)
        depth = random.randint(0, deepest)
        part, type = self._path(depth), self.types[deepest - depth]
        leaf, value = self._path(deepest), random.choice(LEAF_VALUES)
        other = random.choice(["x(i)", "y(i)", "y(4 - i)", "y(n)"])
        return random.choice(
            [
                f"r(i) = r(i) + {other}{leaf}%{value}",
                f"r(i) = r(i) + {other}{part}%total()",
                f"r(i) = r(i) + {type}_total({other}{part})",
                f"x(i){leaf}%{value} = i + factor",
                f"x(i){leaf}%a = [i, y(i){leaf}%a]",
                f"call {type}_change(x(i){part})",
                f"associate (own => x(i){leaf})\nown%{value} = own%a(1) + 1\nend associate",
                "x(i) = z(i)",
            ]
        )

    def kernels(self):
        top, random = self.types[-1], self.random
        lines = [f"subroutine case{self.seed}()", f"use types{self.seed}", "implicit none"]
        lines.append(f"type({top}), allocatable :: x(:)\ntype({top}) :: y(3), z(3)")
        lines.append("integer :: r(3), i, n\nallocate(x(3))\nr = 0\nn = 2\ntable = [4, 6]")
        lines.append("factor = 2\ndo i = 1, 3")
        lines += [f"call {top}_fill({name}(i), {n}*i)" for n, name in enumerate("xyz", 1)]
        lines.append("end do")
        for _ in range(2):
            statements = [self._statement() for _ in range(random.randint(1, 3))]
            lines += [random.choice(LOOPS), *statements, "end do", "!$acc wait"]
            lines.append("factor = factor + 1")
        totals = "(x(i)%total(), z(i)%total(), i = 1, 3)"
        lines.append(f"print '(*(i0, 1x))', {self.seed}, r, {totals}\nend subroutine\n")
        return "\n".join(lines)


def sources(seeds):
    """The modules, and the program that uses them. It prints a line for each seed."""
    cases = [Case(seed) for seed in seeds]
    modules = "".join(case.module() for case in cases)
    calls = "".join(f"call case{seed}()\n" for seed in seeds)
    return modules, "".join(case.kernels() for case in cases) + calls + "end\n"
