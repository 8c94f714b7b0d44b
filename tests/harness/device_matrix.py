"""Writes programs that try each data clause on each kind of variable, on the `sim` device.

In each cell, `x` holds 7 at first. Once it is on the device, the host sets it to 50 and a kernel
sets it to 42, so its value at each step tells what was copied.
"""

from dataclasses import replace

from harness.clause_matrix import ITERATIONS, KINDS, Cell, program_of

_WORDS = {
    "acc": {
        "kernel": "serial",
        "loop": "parallel loop",
        "data": "data",
        "both": "copy({})",
        "in": "copyin({})",
        "out": "copyout({})",
        "none": "create({})",
        "update_in": "update device({})",
        "update_out": "update self({})",
        "enter": "enter data copyin({})",
        "exit": "exit data copyout({})",
    },
    "omp": {
        "kernel": "target",
        "loop": "target teams distribute parallel do",
        "data": "target data",
        "both": "map({})",
        "in": "map(to: {})",
        "out": "map(from: {})",
        "none": "map(alloc: {})",
        "update_in": "target update to({})",
        "update_out": "target update from({})",
        "enter": "target enter data map(to: {})",
        "exit": "target exit data map(from: {})",
    },
}
_MAPS = ["both", "in", "out", "none", "enter"]
_SHARING = ["private", "firstprivate", "reduction"]
# Setting these as the host's matrix does would reallocate them, or write outside what is mapped.
_IN_PLACE = {
    "section": {"set": "x(3:5) = {v}"},
    "nested_allocatable": {
        "start": "x%boxes = [box([0]), box([0, 1])]",
        "set": "x%boxes(2)%items(1) = {v}",
    },
}


def is_legal(language, name, kind, clause):
    is_structure = kind.declaration.startswith(("type", "class"))
    if kind.selector and language == "omp" and clause in _SHARING:
        return False
    if clause == "reduction":
        return kind.add and kind.item != "/block/" and not (is_structure and language == "acc")
    if clause in _SHARING:
        return name not in ("section", "pointer_target")
    if name in ("pointer", "unallocated") or (name, language) == ("nested_allocatable", "acc"):
        return False
    # Setting one component leaves the others of a new device copy undefined.
    return not (is_structure and clause in ("out", "none"))


class DeviceCell(Cell):
    def __init__(self, name, kind, clause, language):
        if clause in _MAPS:
            kind = replace(kind, **_IN_PLACE.get(name, {}))
        super().__init__(name, kind, clause, language)

    def directive(self, *words):
        spelt = (_WORDS[self.construct].get(word, word).format(self.item) for word in words)
        return f"!${self.construct} {' '.join(spelt)}"

    def kernel(self, clauses, condition):
        """It notes whether the condition holds, then sets x."""
        result = _WORDS[self.construct]["out"].format("i")
        lines = [self.directive("kernel", *clauses, result), f"i = merge(1, 0, {condition})"]
        lines += [self.kind.set.format(v=42), self.directive("end", "kernel")]
        return lines + self.check("i == 1", "on the device")

    def has(self, value):
        kind = self.kind
        return f"{kind.value} == {value} .and. {kind.sound}" if kind.value else kind.sound

    def mapping(self):
        clause, kind = self.clause, self.kind
        start, end = [self.directive("data", clause)], [self.directive("end", "data")]
        if clause == "enter":
            start, end = [self.directive("enter")], [self.directive("exit")]
        elif clause == "none":
            start, end = [*start, self.directive("update_in")], [self.directive("update_out"), *end]
        return [
            *start,
            kind.set.format(v=50),
            *self.kernel(["both"], kind.fresh if clause == "out" else self.has(7)),
            *self.holds(50, "copied too early"),
            *end,
            *self.holds(50 if clause == "in" else 42, "afterwards"),
        ]

    def sharing(self):
        kind = self.kind
        if self.clause == "reduction":
            loop = [f"do i = 1, {ITERATIONS}", kind.add.format(v="i"), "end do"]
            total = 7 + ITERATIONS * (ITERATIONS + 1) // 2
            return [
                self.directive("loop", "reduction(+: {})"),
                *loop,
                *self.holds(total, "reduced"),
            ]
        is_copied = self.clause == "firstprivate" and kind.has_value
        kernel = self.kernel([self.clause + "({})"], self.has(7) if is_copied else kind.fresh)
        return kernel + self.is_original("left alone")

    def statements(self):
        kind = self.kind
        lines = [kind.start, kind.set.format(v=7) if kind.has_value else ""]
        lines += self.mapping() if self.clause in _MAPS else self.sharing()
        if kind.selector:
            lines = [f"associate (x => {kind.selector})", *lines, "end associate"]
        return lines


def program(language, clauses):
    """Its source, and how many cells it has. It prints what fails, then how many cells ran."""
    cells = [
        DeviceCell(name, kind, clause, language)
        for clause in {"maps": _MAPS, "sharing": _SHARING}[clauses]
        for name, kind in KINDS.items()
        if is_legal(language, name, kind, clause)
    ]
    return program_of(cells)
