"""Programs that grow in one direction each, for `scaling.py`."""

import random
from collections.abc import Callable

Generator = Callable[[int], str]

# Each shape's generator, and the smaller of the two sizes at which it is timed.
SHAPES: dict[str, tuple[Generator, int]] = {}


def shape(size: int) -> Callable[[Generator], Generator]:
    def register(generate: Generator) -> Generator:
        SHAPES[generate.__name__] = (generate, size)
        return generate

    return register


def each(count: int, text: str) -> str:
    """`text` for i from 1 to `count`; j is the number before i, and k some other one."""
    rows = (text.format(i=i, j=i - 1, k=i * 7919 % count + 1) for i in range(1, count + 1))
    return "\n".join(rows)


def subroutine(*body: str, name: str = "s") -> str:
    declarations = "integer :: n, i\nreal :: x(n), y(n)"
    uses = [text for text in body if text.startswith("use ")]
    rest = [text for text in body if not text.startswith("use ")]
    return "\n".join([f"subroutine {name}(x, y, n)", *uses, declarations, *rest, "end\n"])


def module(*body: str, name: str = "m") -> str:
    return "\n".join([f"module {name}", *body, "end module\n"])


@shape(400)
def lines(n: int) -> str:
    return subroutine(each(n, "x({i}) = x({k}) * {i}.5 + y({i})"))


@shape(40)
def loops(n: int) -> str:
    return subroutine(each(n, "do i = 1, n\nx(i) = x(i) * {i}.5 + y(i)\nend do"))


@shape(100)
def procedures(n: int) -> str:
    return each(n, subroutine("x(n) = y(1) + {i}", "call other(x, n)", name="s{i}"))


@shape(40)
def use_depth(n: int) -> str:
    level = module("use m{j}", "integer :: v{i}", "type t{i}\nreal :: a\nend type", name="m{i}")
    return module(name="m0") + each(n, level) + subroutine(f"use m{n}", "n = v1")


@shape(40)
def modules_used(n: int) -> str:
    one = module("use base", each(10, "real :: v{{i}}_{i}"), name="m{i}")
    base = module(each(100, "integer, parameter :: p{i} = {i}"), name="base")
    return base + each(n, one) + subroutine(each(n, "use m{i}"), each(n, "x({i}) = v{i}_1"))


@shape(100)
def module_users(n: int) -> str:
    user = subroutine("use m", "x(1) = v{i}", name="s{i}")
    return module(each(n, "real :: v{i}")) + each(n, user)


@shape(4000)
def data_values(n: int) -> str:
    values = ", ".join(f"{i}.5" for i in range(10))
    rows = (f"data (t(i), i = {first}, {first + 9}) /{values}/" for first in range(1, n, 10))
    return subroutine(f"real :: t({n})", *rows, "x(1) = t(n)")


@shape(20_000)
def array_constant(n: int) -> str:
    return subroutine(f"real, parameter :: t({n}) = [(2.0 * i, i = 1, {n})] + 1", "x(1) = t(n)")


@shape(300)
def variables(n: int) -> str:
    return subroutine(
        each(n, "real :: v{i}"), each(n, "call get(v{i})"), each(n, "x({i}) = v{i} + v{k}")
    )


@shape(40)
def allocatables(n: int) -> str:
    return subroutine(
        each(n, "real, allocatable :: a{i}(:, :)"),
        each(n, "allocate(a{i}(n, n))\ncall fill(a{i})\nif (n == -{i}) return"),
        each(n, "x({i}) = a{i}(1, n) + a{k}(n, 1)"),
    )


@shape(40)
def components(n: int) -> str:
    fields = each(n, "real :: r{i} = {i}\nreal, allocatable :: a{i}(:)")
    return module("type t", fields, "end type") + subroutine(
        "use m",
        "type(t) :: a, b",
        each(n, "allocate(a%a{i}(n))\na%r{i} = x({k})"),
        "b = a\ncall take(b)",
    )


@shape(20)
def type_nesting(n: int) -> str:
    first = "type t0\nreal, allocatable :: a(:)\nend type"
    level = "type t{i}\ntype(t{j}) :: inner\nreal, allocatable :: a(:)\nend type"
    return module(first, each(n, level)) + subroutine(
        "use m", f"type(t{n}) :: a, b", "call get(a)\nb = a\ncall get(b)"
    )


@shape(60)
def generics(n: int) -> str:
    return module(
        each(n, "type t{i}\nreal :: r\nend type"),
        "interface g",
        each(n, "module procedure g{i}"),
        "end interface\ncontains",
        each(n, "subroutine g{i}(a, x)\ntype(t{i}) :: a\nx = a%r\nend subroutine"),
    ) + subroutine("use m", each(n, "type(t{i}), save :: a{i}"), each(n, "call g(a{i}, x({i}))"))


@shape(400)
def gotos(n: int) -> str:
    targets = random.Random(1).choices(range(1, n + 1), k=n)
    rows = (
        f"{label} x({label}) = x({label}) + y(n)\nif (x({label}) > y({label})) goto {target}"
        for label, target in enumerate(targets, 1)
    )
    return subroutine(*rows)


@shape(300)
def cases(n: int) -> str:
    return subroutine("select case (n)", each(n, "case ({i})\nx({k}) = y({i}) + {i}"), "end select")


@shape(200)
def string_cases(n: int) -> str:
    arms = each(n, "case ('key{i}')\nx({k}) = y({i}) + {i}")
    return subroutine("character(8) :: c\ncall get(c)\nselect case (c)", arms, "end select")


@shape(100)
def else_ifs(n: int) -> str:
    arms = each(n, "else if (x({i}) > {i}) then\ncall other(y({k}))")
    return subroutine("if (n == 0) then", arms, "end if")


@shape(150)
def io_statements(n: int) -> str:
    return subroutine(each(n, "write(6, '(a, i5, 2f8.2)') 'line {i}', n, x({i}), y({k})"))


@shape(20)
def parallel_regions(n: int) -> str:
    loop = "!$omp parallel do\ndo i = 1, n\nx(i) = x(i) * {i}.5 + y(i)\nend do"
    return subroutine(each(n, loop))


@shape(20)
def worksharing_loops(n: int) -> str:
    loop = "!$omp do\ndo i = 1, n\nx(i) = x(i) * {i}.5 + y(i)\nend do"
    return subroutine("!$omp parallel", each(n, loop), "!$omp end parallel")


@shape(20)
def acc_regions(n: int) -> str:
    loop = "!$acc parallel loop\ndo i = 1, n\nx(i) = x(i) * {i}.5 + y(i)\nend do"
    return subroutine("!$acc data copy(x, y)", each(n, loop), "!$acc end data")


@shape(100)
def internal_procedures(n: int) -> str:
    return subroutine(
        each(n, "real :: v{i}"),
        each(n, "call p{i}"),
        "contains",
        each(n, "subroutine p{i}\nv{i} = x({i}) + v{k}\ncall other(v{i})\nend subroutine"),
    )


@shape(100)
def call_chain(n: int) -> str:
    link = "subroutine p{i}(x)\nx = x * 0.5 + {i}\ncall p{j}(x)\nend subroutine"
    return module("contains\nsubroutine p0(x)\nx = x + 1\nend subroutine", each(n, link))


@shape(200)
def storage_association(n: int) -> str:
    return subroutine(
        each(n, "real :: c{i}(2), e{i}\ncommon /block/ c{i}\nequivalence (c{i}(2), e{i})"),
        each(n, "namelist /group/ c{i}"),
        "read(5, group)",
        each(n, "x({i}) = e{i}"),
    )


@shape(200)
def local_equivalences(n: int) -> str:
    members = each(n, "real :: e{i}\nequivalence (w({i}), e{i})")
    return subroutine(f"real :: w({n})", members, "call get(w)", each(n, "x({i}) = e{k}"))


@shape(1000)
def listed_constant(n: int) -> str:
    values = each(n, "{i}.5, {k}.25, &")
    return subroutine(f"real, parameter :: t(*) = [&\n{values}\n0.0]", "x(1) = t(n)")


@shape(400)
def named_constants(n: int) -> str:
    return module("integer, parameter :: p0 = 0", each(n, "integer, parameter :: p{i} = p{j} + 1"))


@shape(200)
def interfaces(n: int) -> str:
    return module("interface", each(n, subroutine(name="s{i}")), "end interface")


@shape(50)
def bindings(n: int) -> str:
    return module(
        "type t\nreal :: r\ncontains",
        each(n, "procedure :: b{i}"),
        "end type\ncontains",
        each(n, "subroutine b{i}(a)\nclass(t) :: a\nif (a%r > {i}) call a%b1\nend subroutine"),
    )


@shape(20)
def array_statements(n: int) -> str:
    return subroutine(each(n, "where (y > {i}) x = x + y * sum(y(:{i}))"))


@shape(15)
def reallocations(n: int) -> str:
    return subroutine(
        each(n, "real, allocatable :: a{i}(:)"),
        each(n, "a{i} = x + {i}"),
        each(n, "y({i}) = a{i}(n) + a{k}(1)"),
    )


@shape(40)
def strings(n: int) -> str:
    step = "if (x({i}) > 0) c = c // 'item {i}' // trim(d)"
    return subroutine(
        "character(:), allocatable :: c\ncharacter(9) :: d",
        "call get(d)\nc = d",
        each(n, step),
        "print *, c",
    )


@shape(40)
def automatic_arrays(n: int) -> str:
    return subroutine(each(n, "real :: a{i}(n)"), each(n, "call other(a{i}, a{k})"))


@shape(200)
def forward_gotos(n: int) -> str:
    step = "{i} if (x({i}) > y({i})) goto 9{k:04}\nx({k}) = y(n)"
    return subroutine(each(n, step), each(n, "9{i:04} y({i}) = y({i}) + x(n)"))


@shape(100)
def private_variables(n: int) -> str:
    return subroutine(
        each(n, "real :: v{i}, s{i}"),
        "!$omp parallel do &",
        each(n, "!$omp private(v{i}) shared(s{i}) &"),
        "!$omp schedule(static)\ndo i = 1, n",
        each(n, "v{i} = y(i) + s{i}\nx(i) = x(i) * v{i}"),
        "end do",
        each(n, "call get(s{i})"),
    )


@shape(100)
def long_loop(n: int) -> str:
    body = each(n, "a(i, {i}) = a(i, {k}) * x(i) + {i}")
    return subroutine(f"real :: a(n, {n})\ncall get(a)\ndo i = 1, n", body, "end do\ncall put(a)")


@shape(10)
def entries(n: int) -> str:
    return subroutine(each(n, "entry e{i}(x, y, n)\nx(n) = y({i})\ncall other(x)\nreturn"))


@shape(200)
def io_items(n: int) -> str:
    return subroutine("print *, &", each(n, "x({i}), &"), "n")


@shape(300)
def expression_terms(n: int) -> str:
    return subroutine("x(1) = &", each(n, "{i}.5 * x({i}) * y({k}) + &"), "1")
