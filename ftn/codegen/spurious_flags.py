"""Rewrites LLVM's optimized text so that no lane of a vector raises a flag of its own.

The vectorizers leave lanes idle in two ways. A lane may belong to an iteration whose condition is
false: the guards of `guard-reals` stand there, and become selections here. Or its result is never
used: two floats are divided in a register of four, or a sum and a difference are both computed in
every lane and then blended. Such a lane is given the operands of a lane that is used.

llvmlite can neither change instructions nor add a pass to LLVM's pipeline, hence the text.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from ftn.codegen.instructions.floating_point import GUARD
from ftn.targets import architecture, is_cross_compiling

_FUNCTION = re.compile(r"^define .*?^}", re.MULTILINE | re.DOTALL)
_NAME = r"%[\w.$-]+"
_VALUE = rf"{_NAME}|<(?!\d+ x )[^<>]*>|splat \([^)]*\)|zeroinitializer|poison|undef"
_DEFINITION = re.compile(rf"  ({_NAME}) = (?:tail )?(\w+) ")
_VECTOR_TYPE = re.compile(r"<(\d+) x (\w+)>")
_VALUES = re.compile(_VALUE)
_GUARD_CALL = re.compile(
    rf"(?P<type>(?P<vector><\d+ x )\w+>|\w+) @{re.escape(GUARD)}(?P<idle>nan|zero)[\w.]*"
    r"\((?P=type) (?:noundef |(?:nofpclass|range)\([^)]*\) )*(?P<value>.+?), "
    rf"(?(vector)<\d+ x i32> .*, (?P<mask><\d+ x i1>) (?:noundef )?(?P<lanes>{_VALUE})|i32 .*?)"
    r"\)(?: #\d+)?(?P<debug>, !.*|)$"
)
_SUM = re.compile(
    rf"  (?P<name>{_NAME}) = (?P<opcode>fadd|fsub) (?P<flags>[a-z ]*)"
    rf"(?P<type><(?P<lanes>\d+) x \w+>) (?P<x>{_VALUE}), (?P<y>{_VALUE})"
)
_BLEND = re.compile(
    rf"  (?P<name>{_NAME}) = shufflevector <.*?> (?P<first>{_NAME}), <.*?> (?P<second>{_NAME}),"
)
# The back end would turn `x/merge(y, 1.0, c)` into `merge(x/y, x, c)`, and likewise for zeros.
_SELECTED_IDENTITY = re.compile(
    rf"^  ({_NAME}) = (select [a-z ]*<\d+ x i1> \S+ (<\d+ x (?:float|double)>)"
    r".*(?:zeroinitializer| -?[01]\.000000e\+00).*)",
    re.MULTILINE,
)
# A tree of vector operations would also work on lanes that it has finished with.
_UNORDERED_REDUCTION = re.compile(r"(call [a-z ]*)reassoc ([a-z ]+@llvm\.vector\.reduce\.f)")

_CONVERSIONS = {"fptrunc", "fpext", "fptosi", "fptoui", "sitofp", "uitofp"}
_RAISING = {"fadd", "fsub", "fmul", "fdiv", "frem", "fcmp"} | _CONVERSIONS
_LANEWISE = _RAISING | {"fneg", "select", "freeze", "and", "or", "xor", "zext", "sext", "trunc"}
_INTRINSIC = re.compile(r"@llvm\.(\w+)\.v\d+f(?:32|64)\(")
_QUIET_INTRINSICS = ("fabs", "copysign")
_EVERY_LANE = -1
_SLOT = "%guard.slot"
# With every bit set, so that putting one in a lane takes a single OR.
_NANS = {"float": "splat (float 0xFFFFFFFFE0000000)", "double": "splat (double 0xFFFFFFFFFFFFFFFF)"}


def _without_guards(lines: list[str]) -> None:
    registers = architecture().register_constraints
    needs_slot = False
    in_block: set[str] = set()
    for number, line in enumerate(lines):
        if not line.startswith(" "):
            in_block = set()
        definition = _DEFINITION.match(line)
        if definition is None:
            continue
        name = definition[1]
        if GUARD in line:
            guard = _GUARD_CALL.search(line)
            assert guard is not None, line
            type, value = guard["type"], guard["value"]
            if guard["mask"]:
                element = type[:-1].split()[-1]
                idle = _NANS[element] if guard["idle"] == "nan" else "zeroinitializer"
                text = f"select {guard['mask']} {guard['lanes']}, {type} {value}, {type} {idle}"
            elif value in in_block or type not in registers:
                text = f"bitcast {type} {value} to {type}"
            elif is_cross_compiling():  # llvmlite can read assembly only for its own machine
                store = f"store volatile {type} {value}, ptr {_SLOT}"
                lines[number] = f"  {store}\n  {name} = load volatile {type}, ptr {_SLOT}"
                needs_slot = True
                in_block.add(name)
                continue
            else:  # it may be the same in every iteration, and the back end hoists from loops too
                text = f'call {type} asm sideeffect "", "={registers[type]},0"({type} {value})'
            lines[number] = f"  {name} = {text}{guard['debug']}"
        in_block.add(name)
    if needs_slot:
        first = next(number for number, line in enumerate(lines) if line.startswith("  "))
        lines[first] = f"  {_SLOT} = alloca i64\n{lines[first]}"


def _fence(type: str, value: str) -> str:
    """The same value, hidden from the algebraic rewrites of LLVM's back end."""
    return f"call {type} @llvm.arithmetic.fence({type} {value})"


def _fenced_selection(found: re.Match[str]) -> str:
    name, selection, type = found.groups()
    chosen = f"%chosen.{name[1:]}"
    return f"  {chosen} = {selection}\n  {name} = {_fence(type, chosen)}"


class _Instruction(NamedTuple):
    """One that takes or gives vectors."""

    line: int
    opcode: str
    operands: list[str]
    lanes: int  # of its first operand
    raises: bool
    is_lanewise: bool


def _vector_instructions(lines: list[str], used: dict[str, int]) -> dict[str, _Instruction]:
    """Those that use only some lanes of their operands. What the others use is noted in `used`."""
    instructions = {}
    for number, line in enumerate(lines):
        type = _VECTOR_TYPE.search(line) if " x " in line else None
        if type is None:
            continue
        definition = _DEFINITION.match(line)
        operands = _VALUES.findall(line, definition.end() if definition else 0)
        opcode = definition[2] if definition else ""
        intrinsic = _INTRINSIC.search(line) if opcode == "call" else None
        raises = opcode in _RAISING or bool(intrinsic and intrinsic[1] not in _QUIET_INTRINSICS)
        is_lanewise = opcode in _LANEWISE or intrinsic is not None
        if definition and (is_lanewise or opcode.endswith(("element", "shufflevector"))):
            instructions[definition[1]] = _Instruction(
                number, opcode, operands, int(type[1]), raises, is_lanewise
            )
            if opcode == "extractelement":
                used[definition[1]] = _EVERY_LANE
        else:
            used.update(dict.fromkeys(operands, _EVERY_LANE))
    return instructions


def _shuffle_mask(line: str) -> list[int | None]:
    """The lane that each lane of the result comes from."""
    lanes, mask = re.findall(rf"<(\d+) x i32> ({_VALUE})", line)[-1]
    if not mask.startswith("<"):
        return [0 if mask == "zeroinitializer" else None] * int(lanes)
    return [int(word) if word.isdigit() else None for word in re.findall(r"i32 (\w+)", mask)]


def _operand_lanes(instruction: _Instruction, line: str, used: int) -> list[int]:
    """For each operand, a bit for each lane that the `used` lanes of the result depend on."""
    if instruction.is_lanewise:
        return [used] * len(instruction.operands)
    if instruction.opcode == "shufflevector":
        sources = {lane for n, lane in enumerate(_shuffle_mask(line)) if used >> n & 1}
        both = sum(1 << lane for lane in sources if lane is not None)
        return [both & (1 << instruction.lanes) - 1, both >> instruction.lanes]
    index = re.search(r", i\d+ (\d+)(?:, !.*)?$", line)
    if index is None:
        return [_EVERY_LANE]
    return [1 << int(index[1]) if instruction.opcode[0] == "e" else used & ~(1 << int(index[1]))]


def _used_lanes(lines: list[str]) -> tuple[dict[str, _Instruction], dict[str, int]]:
    used: dict[str, int] = defaultdict(int)
    instructions = _vector_instructions(lines, used)
    pending = [name for name in instructions if used[name]]
    while pending:
        name = pending.pop()
        instruction = instructions[name]
        needs = _operand_lanes(instruction, lines[instruction.line], used[name])
        for operand, lanes in zip(instruction.operands, needs, strict=False):
            if operand in instructions and lanes & ~used[operand]:
                used[operand] |= lanes
                pending.append(operand)
    return instructions, used


def _shuffle(type: str, value: str, lanes: list[int]) -> str:
    mask = ", ".join(f"i32 {lane}" for lane in lanes)
    return f"shufflevector {type} {value}, {type} poison, <{len(lanes)} x i32> <{mask}>"


def _filled(
    name: str, instruction: _Instruction, line: str, sources: list[int], ready: set[str]
) -> str:
    """The instruction with lane n doing the work of lane `sources[n]`.

    Its full result is called `%wide.NAME`. The operands that are `ready` have the same `sources`.
    """
    types = _VECTOR_TYPE.findall(line)
    lanes, width, stem = instruction.lanes, len(sources), name[1:]
    element = types[0][1]
    text: list[str] = []
    result = "i1" if instruction.opcode == "fcmp" else types[-1][1]
    type, wide_type = f"<{lanes} x {element}>", f"<{width} x {element}>"

    def filled_operand(found: re.Match[str]) -> str:
        if found[0] in ready:
            return f"%wide.{found[0][1:]}"
        copy = f"%filled{len(text)}.{stem}"
        text.append(f"  {copy} = {_shuffle(type, found[0], sources)}")
        if element[0] == "i":
            return copy
        text.append(f"  {copy}.fenced = {_fence(wide_type, copy)}")
        return f"{copy}.fenced"

    operation = _VALUES.sub(filled_operand, line.partition(" = ")[2])
    operation = operation.replace(f"<{lanes} x ", f"<{width} x ").replace(
        f".v{lanes}f", f".v{width}f"
    )
    wide, wide_result = f"%wide.{stem}", f"<{width} x {result}>"
    if element[0] == "i":
        text.append(f"  {wide}.open = {operation}")
        operation = _fence(wide_result, f"{wide}.open")
    text.append(f"  {wide} = {operation}")
    text.append(f"  {name} = {_shuffle(wide_result, wide, list(range(lanes)))}")
    return "\n".join(text)


def _merge_sums_and_differences(lines: list[str]) -> None:
    """Lanes of `x + y` blended with lanes of `x - y`, as complex products have, become one sum."""
    sums: dict[str, re.Match[str]] = {}
    for number, line in enumerate(lines):
        if found := _SUM.match(line):
            sums[found["name"]] = found
        elif (blend := _BLEND.match(line)) and {blend["first"], blend["second"]} <= sums.keys():
            pair = sums[blend["first"]], sums[blend["second"]]
            plus, minus = sorted(pair, key=lambda each: each["opcode"])
            lanes, mask = int(plus["lanes"]), _shuffle_mask(line)
            if (
                plus["opcode"] == minus["opcode"]
                or sorted(plus.group("x", "y")) != sorted(minus.group("x", "y"))
                or [lane if lane is None else lane % lanes for lane in mask] != list(range(lanes))
            ):
                continue
            type, stem, bits = plus["type"], blend["name"][1:], 32 if "float" in line else 64
            words = f"<{lanes} x i{bits}>"
            negated = [pair[lane != n] is minus for n, lane in enumerate(mask)]
            signs = ", ".join(f"i{bits} {-(each << bits - 1)}" for each in negated)
            lines[number] = (
                f"  %bits.{stem} = bitcast {type} {minus['y']} to {words}\n"
                f"  %flipped.{stem} = xor {words} %bits.{stem}, <{signs}>\n"
                f"  %signed.{stem} = bitcast {words} %flipped.{stem} to {type}\n"
                f"  %{stem} = fadd {plus['flags']}{type} {minus['x']}, %signed.{stem}"
            )


def _fill_idle_lanes(lines: list[str]) -> None:
    instructions, used = _used_lanes(lines)
    plans: dict[str, list[int]] = {}
    for name, instruction in instructions.items():
        live = [lane for lane in range(instruction.lanes) if used[name] >> lane & 1]
        if instruction.raises and live:
            bits = 64 if "double>" in lines[instruction.line] else 32
            fewest = architecture().narrowest_vector_bits // bits
            width = max(fewest, 1 << (instruction.lanes - 1).bit_length())
            if len(live) < width:
                plans[name] = [n if n in live else live[n % len(live)] for n in range(width)]
    for name, sources in plans.items():
        instruction = instructions[name]
        ready = {operand for operand in instruction.operands if plans.get(operand) == sources}
        lines[instruction.line] = _filled(
            name, instruction, lines[instruction.line], sources, ready
        )


def without_spurious_flags(text: str) -> str:
    def rewritten(function: re.Match[str]) -> str:
        body = function[0]
        has_vectors = " x float>" in body or " x double>" in body
        if not has_vectors and GUARD not in body:
            return body
        lines = _UNORDERED_REDUCTION.sub(r"\1\2", body).split("\n")
        if GUARD in body:
            _without_guards(lines)
        if has_vectors:
            _merge_sums_and_differences(lines)
            lines = "\n".join(lines).split("\n")
            _fill_idle_lanes(lines)
        return _SELECTED_IDENTITY.sub(_fenced_selection, "\n".join(lines))

    return _FUNCTION.sub(rewritten, text)
