"""Estimates how many machine instructions (SASS) a launch on the emulator would issue on a GPU.

The emulator counts how often warps enter each basic block of the PTX, and ptxas says which line of
PTX each machine instruction comes from. So each block of machine code is weighted by the count of
the PTX that it stands for. ptxas is told not to unroll, which keeps that one to one.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from programs import output_of, tool

ARCHITECTURE = "sm_90"
_ENDS_BLOCK = re.compile(r"BRA|BRX|EXIT|RET|CALL|BPT")
# ptxas moves other instructions between blocks, so their lines say less.
_STAYS = re.compile(r"BRA|EXIT|LDG|STG|LDS|STS|LDL|STL|ATOM|RED|BAR|SHFL")
# Of ptxas's own routines, only those for integer division are called as a rule.
_RARE_CALL = re.compile(r"CALL.*__cuda_(?!\w+_[su]\d+\))")


@dataclass
class Block:
    function: str  # a kernel, or a routine of ptxas's own
    labels: list = field(default_factory=list)
    instructions: list = field(default_factory=list)  # (line of PTX, is predicated, text)
    successors: list = field(default_factory=list)


@dataclass
class MachineCode:
    blocks: list
    block_starts: dict  # for each line of PTX, the first line of its basic block
    registers: int
    local_bytes: int


def assemble(ptx_path, kernel):
    """Registers and local memory are those of the code as it really is, unrolled."""
    directory, ptxas = ptx_path.parent, [tool("ptxas"), f"-arch={ARCHITECTURE}", "-e", kernel]
    output_of([*ptxas, ptx_path, "-o", "real.cubin"], directory)
    usage = output_of([tool("cuobjdump"), "--dump-resource-usage", "real.cubin"], directory)
    registers, stack = re.search(r"REG:(\d+) STACK:(\d+)", usage).groups()
    rolled = re.sub(r"\.address_size 64", r'\g<0> .pragma "nounroll";', ptx_path.read_text())
    Path(directory, "rolled").write_text(rolled)
    output_of([*ptxas, "-lineinfo", "rolled", "-o", "rolled.cubin"], directory)
    listing = output_of([tool("nvdisasm"), "-c", "-gp", "rolled.cubin"], directory)
    return MachineCode(_reachable(_blocks(listing)), _starts(rolled), int(registers), int(stack))


def _starts(ptx):
    """A line that is no instruction, such as a kernel's heading, goes with the next that is."""
    starts, waiting, start = {}, [], None
    for number, text in enumerate(ptx.splitlines(), 1):
        waiting.append(number)
        if re.match(r"\$L\w+:", text):
            start = None
        elif re.match(r"\s+[@a-z]", text):
            start = start or number
            starts |= dict.fromkeys(waiting, start)
            waiting = []
            start = None if re.search(r"\b(bra|brx|ret|exit|trap)\b", text) else start
    return starts


def _blocks(listing):
    blocks, line = [Block("")], 0
    for text in listing.splitlines():
        if found := re.search(r"//## File .* line (\d+)", text):
            line = int(found[1])
        elif found := re.fullmatch(r"([.$\w]+):", text):
            if blocks[-1].instructions:
                blocks.append(Block(blocks[-1].function))
            blocks[-1].labels.append(found[1])
            if not found[1].startswith("."):
                blocks[-1].function = found[1]
        elif found := re.search(r"/\*[0-9a-f]+\*/\s*(@\S+)?\s*(.*?)\s*;", text):
            blocks[-1].instructions.append((line, bool(found[1]), found[2]))
            if _ENDS_BLOCK.match(found[2]):
                blocks.append(Block(blocks[-1].function))
    return [block for block in blocks if block.instructions]


def _reachable(blocks):
    """Without the padding and the rare paths: for extreme reals, and for diverged shuffles."""
    by_label = {label: block for block in blocks for label in block.labels}
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        _, is_predicated, text = block.instructions[-1]
        if not text.startswith("BRA.DIV"):
            targets = re.findall(r"`\(([.$\w]+)\)|(\.L_x_\d+)", text)
            block.successors += [by_label.get(a or b) for a, b in targets]
        if is_predicated or not re.match(r"BRA `|EXIT|RET", text):
            block.successors.append(following)
    reached, pending = set(), [blocks[0]]
    while pending:
        block = pending.pop()
        if block and id(block) not in reached and not _RARE_CALL.match(block.instructions[-1][2]):
            reached.add(id(block))
            pending += block.successors
    return [block for block in blocks if id(block) in reached]


def weighted_blocks(code, profile):
    """Each block with the number of times that warps execute it."""

    def visits(line):
        return profile.get(code.block_starts.get(line), 0)

    calls = {}
    for block in code.blocks:
        lines = [n for n, guarded, text in block.instructions if _STAYS.match(text) and not guarded]
        weight = min(map(visits, lines or [line for line, _, _ in block.instructions]))
        if "__cuda_" in block.function:
            weight = calls.get(block.function, 0)
        elif callee := re.match(r"CALL.*`\((\S*__cuda_\S*)\)", block.instructions[-1][2]):
            calls[callee[1]] = calls.get(callee[1], 0) + weight
        yield block, weight
