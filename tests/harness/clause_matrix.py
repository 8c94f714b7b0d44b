"""Writes programs that try each data-sharing clause on each kind of variable, in each construct.

In each cell, `x` holds 7 before the construct, and iteration i sets it to 100 + i.
"""

from dataclasses import dataclass, replace

ITERATIONS = 6


@dataclass(frozen=True)
class Kind:
    """`set` gives x the value {v}, `value` reads it back, and `sound` holds whenever it has one.

    `place` is where x is declared: local, dummy, host, module or common. `fresh` is what holds of
    a new private copy, and `add` is how it takes part in a sum.
    """

    declaration: str
    set: str = "x = {v}"
    value: str = "x"
    sound: str = ".true."
    fresh: str = ".true."
    add: str | None = "x = x + {v}"
    place: str = "local"
    start: str = ""
    actual: str = "integer :: a"
    argument: str = "a"
    item: str = "x"
    selector: str | None = None
    has_value: bool = True  # before the construct
    can_be_saved: bool = True


def array(declaration, bounds, **fields):
    sound = f"all([lbound(x), ubound(x)] == [{bounds}])"
    defaults = {"value": "minval(x)", "sound": f"{sound} .and. minval(x) == maxval(x)"}
    return Kind(declaration, **{**defaults, "fresh": sound, **fields})


def text(declaration, **fields):
    fields = {"set": "x = repeat(achar({v}), 5)", "value": "iachar(x(5:5))", "add": None, **fields}
    return Kind(declaration, sound="len(x) == 5", fresh="len(x) == 5", **fields)


KINDS = {
    "scalar": Kind("integer :: x"),
    "complex": Kind("complex(8) :: x", value="nint(x%re)", sound="x%im == 0"),
    "odd_bounds": array("integer :: x(-3:2, 5:7)", "-3, 5, 2, 7"),
    "section": Kind(
        "integer :: x(0:9)",
        value="x(4)",
        sound="x(3) == x(5)",
        add="x(3:5) = x(3:5) + {v}",
        item="x(3:5)",
    ),
    "automatic": array("integer :: x(0:n)", "0, 5", can_be_saved=False),
    "assumed_shape": array(
        "integer :: x(2:, :)",
        "2, 1, 4, 2",
        place="dummy",
        actual="integer :: a(6, 4)",
        argument="a(::2, 4:1:-2)",
    ),
    "allocated": array("integer, allocatable :: x(:)", "-1, 3", start="allocate (x(-1:3))"),
    "allocated_scalar": Kind(
        "integer, allocatable :: x", fresh="allocated(x)", start="allocate (x)"
    ),
    "unallocated": Kind(
        "integer, allocatable :: x(:)",
        set="x = [{v}, {v}]",
        value="x(2)",
        fresh=".not. allocated(x)",
        add=None,
        has_value=False,
    ),
    "pointer": Kind(
        "integer, pointer :: x(:)",
        set="x(0:) => numbers({v}:{v} + 4:2)",
        value="x(0)",
        sound="x(2) == x(0) + 4",
        add=None,
    ),
    "pointer_target": array("integer, pointer :: x(:)", "2, 4", start="x(2:) => spare(::2)"),
    "run_time_length": text("character(n) :: x", can_be_saved=False),
    "assumed_length": text("character(*) :: x", place="dummy", actual="character(5) :: a"),
    "deferred_length": text("character(:), allocatable :: x"),
    "default_initialized": Kind(
        "type(counter) :: x",
        set="x%count = {v}",
        value="x%count",
        sound="x%tag == 3",
        fresh="x%count == 0 .and. x%tag == 3",
        add="x%count = x%count + {v}",
    ),
    "nested_allocatable": Kind(
        "type(shelf) :: x",
        set="x%boxes = [box([0]), box([{v}, 1])]",
        value="x%boxes(2)%items(1)",
        sound="size(x%boxes(2)%items) == 2",
        fresh="size(x%boxes(2)%items) == 2",
        add="x%boxes(2)%items(1) = x%boxes(2)%items(1) + {v}",
    ),
    "polymorphic": Kind(
        "class(counter), allocatable :: x",
        set="x%count = {v}",
        value="x%count",
        sound="x%sides() == 4",
        fresh="x%sides() == 4",
        add=None,
        start="allocate (square :: x)",
    ),
    "polymorphic_array": Kind(
        "class(counter) :: x(:)",
        set="x%count = {v}",
        value="x(2)%count",
        sound="x(2)%sides() == 4",
        fresh="x(1)%sides() == 4 .and. size(x) == 2",
        add=None,
        place="dummy",
        actual="type(square) :: a(3)",
        argument="a(::2)",
    ),
    "finalizable": Kind(
        "type(guarded) :: x",
        set="x%count = {v}",
        value="x%count",
        fresh="x%count == 0",
        add=None,
    ),
    "common_by_name": array("integer :: x(3), other", "1, 3", place="common", item="/block/"),
    "common_member": Kind("integer :: x, other", place="common"),
    "module_variable": array("integer :: x(2:4)", "2, 4", place="module"),
    "module_allocatable": array(
        "integer, allocatable :: x(:)", "0, 2", place="module", start="allocate (x(0:2))"
    ),
    "host_variable": array("integer :: x(n)", "1, 5", place="host", can_be_saved=False),
    "associate_name": array("integer :: y(8)", "1, 3", selector="y(2:6:2)", can_be_saved=False),
    "optional_present": Kind("integer, optional :: x", fresh="present(x)", place="dummy"),
    "optional_absent": Kind(
        "integer, optional :: x(4)",
        set="if (present(x)) x = {v}",
        value="",
        sound=".not. present(x)",
        fresh=".not. present(x)",
        add="if (present(x)) x = x + {v}",
        place="dummy",
        argument="",
    ),
}

CLAUSES = {
    "parallel": ["private", "firstprivate", "reduction", "copyin", "copyprivate"],
    "orphaned_do": ["private", "firstprivate", "lastprivate", "first_and_last", "reduction"],
    "sections": ["private", "firstprivate", "lastprivate", "first_and_last", "reduction"],
    "simd": ["private", "lastprivate", "reduction"],
    "task": ["private", "firstprivate", "reduction"],
    "taskloop": ["private", "firstprivate", "lastprivate", "first_and_last", "reduction"],
}

SUPPORT = """
module support
  use omp_lib
  implicit none
  integer, target :: numbers(200), spare(5)
  integer :: failures = 0
  type :: counter
    integer :: count = 0, tag = 3
  contains
    procedure, nopass :: sides => no_sides
  end type
  type, extends(counter) :: square
    real :: padding(3) = 0
  contains
    procedure, nopass :: sides => four_sides
  end type
  type :: box
    integer, allocatable :: items(:)
  end type
  type :: shelf
    type(box), allocatable :: boxes(:)
  end type
  type :: guarded
    integer :: count = 0
  contains
    final :: spoil
  end type
  !$omp declare reduction(+: counter: omp_out%count = omp_out%count + omp_in%count)
  !$omp declare reduction(+: shelf: pour(omp_out, omp_in)) &
  !$omp   initializer(omp_priv = shelf([box([0]), box([0, 1])]))
contains
  integer function no_sides()
    no_sides = 0
  end function
  integer function four_sides()
    four_sides = 4
  end function
  subroutine spoil(x)
    type(guarded), intent(inout) :: x
    x%count = -1
  end subroutine
  subroutine pour(into, from)
    type(shelf) :: into, from
    into%boxes(2)%items(1) = into%boxes(2)%items(1) + from%boxes(2)%items(1)
  end subroutine
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(a)', what
    !$omp atomic
    failures = failures + 1
  end subroutine
end module
"""


def is_legal(name, kind, clause):
    if kind.selector:
        return False
    if clause == "reduction":
        return kind.add is not None and kind.item != "/block/"
    if name in ("section", "pointer_target"):
        return False
    if clause == "copyin":
        return kind.can_be_saved and kind.place != "dummy"
    # Only an allocatable can be given a polymorphic value by assignment.
    is_assigned = "last" in clause or clause == "copyprivate"
    return not (name == "polymorphic_array" and is_assigned)


class Cell:
    def __init__(self, name, kind, clause, construct):
        self.name, self.clause, self.construct = f"{name}_{clause}", clause, construct
        # An orphaned construct needs a variable that the team shares.
        if construct == "orphaned_do" and kind.place == "local":
            actual = kind.declaration.replace(":: x", ":: a").replace(":: y", ":: a")
            kind = replace(kind, place="dummy", actual=actual)
        self.kind = kind
        self.item = kind.item.replace("block", self.name)

    def check(self, condition, what):
        return [f"call check({condition}, '{self.name}: {what}')"]

    def holds(self, value, what):
        kind = self.kind
        equal = f"{kind.value} == {value} .and. " if kind.value else ""
        return self.check(equal + kind.sound, what)

    def is_original(self, what):
        return self.holds(7, what) if self.kind.has_value else self.check(self.kind.fresh, what)

    def iteration(self, number):
        kind, clause = self.kind, self.clause
        if clause == "reduction":
            return [kind.add.format(v=number)]
        new = self.is_original("copied in") if "first" in clause else self.check(kind.fresh, "new")
        if self.construct not in ("parallel", "task"):
            new = [f"if ({number} == 1) {new[0]}"]
        value = f"100 + {number}"
        return [*new, kind.set.format(v=value), *self.holds(value, "set")]

    def region(self):
        item, construct = self.item, self.construct
        clause = {
            "first_and_last": f"firstprivate({item}) lastprivate({item})",
            "reduction": f"reduction(+: {item})",
        }.get(self.clause, f"{self.clause}({item})")
        loop = [f"do i = 1, {ITERATIONS}", *self.iteration("i"), "end do"]
        if construct == "parallel":
            if self.clause == "reduction":
                return [f"!$omp parallel {clause}", "!$omp do", *loop, "!$omp end parallel"]
            body = self.iteration("omp_get_thread_num()")
            return [f"!$omp parallel {clause}", *body, "!$omp end parallel"]
        if construct == "sections":
            numbers = range(1, ITERATIONS + 1)
            body = [line for n in numbers for line in ["!$omp section", *self.iteration(n)]]
            return ["!$omp parallel", f"!$omp sections {clause}", *body, *ends("sections parallel")]
        if construct == "task":
            group = f"task_{clause}" if self.clause == "reduction" else ""
            task = [f"!$omp task {'in_' * bool(group)}{clause}", *loop[1:-1], "!$omp end task"]
            body = [f"!$omp taskgroup {group}", loop[0], *task, loop[-1], "!$omp end taskgroup"]
        elif construct == "taskloop":
            body = [f"!$omp taskloop grainsize(2) {clause}", *loop]
        else:
            return [f"!$omp {construct.removeprefix('orphaned_')} {clause}", *loop]
        return ["!$omp parallel", "!$omp single", *body, *ends("single parallel")]

    def copying_region(self):
        kind = self.kind
        if self.clause == "copyin":
            spoil = ["!$omp parallel", "if (omp_get_thread_num() > 0) then", kind.start]
            spoil += [kind.set.format(v=50), "end if", "!$omp end parallel"]
            copy = [f"!$omp parallel copyin({self.item})", *self.is_original("copied in")]
            return [*spoil, *copy, "!$omp end parallel"]
        return [
            f"!$omp parallel private({self.item})",
            "!$omp single",
            kind.set.format(v=42),
            f"!$omp end single copyprivate({self.item})",
            *self.holds(42, "broadcast"),
            "!$omp end parallel",
        ]

    def statements(self):
        kind, clause = self.kind, self.clause
        before = [kind.start, kind.set.format(v=7) if kind.has_value else ""]
        if "last" in clause:
            after = self.holds(100 + ITERATIONS, "copied out")
        elif clause == "reduction":
            after = self.holds(7 + ITERATIONS * (ITERATIONS + 1) // 2, "reduced")
        else:
            after = self.is_original("left alone")
        if self.construct == "orphaned_do":
            before, after = (
                ["!$omp single", *part, "!$omp end single"] for part in (before, after)
            )
        return [*before, *(self.copying_region() if "copy" in clause else self.region()), *after]

    def lines(self):
        kind = self.kind
        declared = [kind.declaration]
        if kind.place == "common":
            declared.append(f"common /{self.name}/ other, x")
        if self.clause == "copyin":
            declared += ["save x"] * (kind.place == "local")
            shared = f"/{self.name}/" if kind.place == "common" else "x"
            declared.append(f"!$omp threadprivate({shared})")
        is_dummy = kind.place == "dummy"
        dummy = f", {'y' if kind.selector else 'x'}" * is_dummy
        call = [f"call work(n{', ' + kind.argument if is_dummy and kind.argument else ''})"]
        if self.construct == "orphaned_do":
            call = ["!$omp parallel", *call, "!$omp end parallel"]
        return [
            f"module in_{self.name}",
            "use support",
            *declared * (kind.place == "module"),
            "contains",
            f"subroutine try_{self.name}(n)",
            "integer :: n",
            *[kind.actual] * is_dummy,
            *declared * (kind.place == "host"),
            *call,
            "contains",
            f"subroutine work(n{dummy})",
            "integer :: n, i",
            *declared * (kind.place not in ("module", "host")),
            *self.statements(),
            "end subroutine",
            "end subroutine",
            "end module",
        ]


def ends(constructs):
    return [f"!$omp end {name}" for name in constructs.split()]


def program(construct):
    """Its source, and how many cells it has. It prints what fails, then how many cells ran."""
    cells = [
        Cell(name, kind, clause, construct)
        for clause in CLAUSES[construct]
        for name, kind in KINDS.items()
        if is_legal(name, kind, clause)
    ]
    return program_of(cells)


def program_of(cells):
    """A program that tries each cell and prints how many there are; and that number."""
    lines = [
        SUPPORT,
        *(line for cell in cells for line in cell.lines()),
        *(f"use in_{cell.name}, only: try_{cell.name}" for cell in cells),
        "use support",
        "integer :: i",
        "numbers = [(i, i = 1, size(numbers))]",
        *(f"call try_{cell.name}(5)" for cell in cells),
        f"if (failures == 0) print '(i0)', {len(cells)}",
        "end",
    ]
    return "\n".join(filter(None, lines)) + "\n", len(cells)
