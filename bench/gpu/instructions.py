"""Compares the code of each program in `kernels/` with nvcc's, without a GPU.

Both versions run on the emulator, whose counts give the machine instructions that warps would issue
(see sass.py). Neither side unrolls loops of unknown length, so the ratio is that of their hot
paths, with set-up and reductions in proportion. Each pair of figures is pyflang's, then CUDA's.
"""

import argparse
import re
import statistics
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import programs
import sass

ALLOWED_RATIO = 1.15
_NO_UNROLLING = ["-Xcicc", "--Xopt", "-Xcicc", "-runtime-unroll-threshold=0"]
_HEADINGS = ["SASS", "ratio", "PTX", "local bytes", "registers", "busy lanes", "sectors", "atomics"]
_ROW = "{:11}{:>16}{:>7}{:>7}{:>13}{:>11}{:>12}{:>9}{:>14}"


@dataclass
class Cost:
    result: programs.Result
    instructions: int = 0
    local_bytes: int = 0
    registers: int = 0
    listing: list = field(default_factory=list)

    def total(self, figure):
        return sum(getattr(launch, figure) for launch in self.result.counts.launches)

    @property
    def busy_lanes(self):
        return f"{self.total('instructions') / self.total('warp_instructions') / 32:.2f}"


def cost_of(program):
    cost = Cost(programs.emulate(program))
    modules = {
        kernel: path
        for path in program.with_suffix(".loaded").glob("*.ptx")
        for kernel in re.findall(r"\.entry ([\w$]+)", path.read_text())
    }
    by_kernel = {}
    for launch in cost.result.counts.launches:
        by_kernel.setdefault(launch.kernel, []).append(launch)
    for kernel, launches in by_kernel.items():
        code, first = sass.assemble(modules[kernel], kernel), launches[0]
        profile = sum((Counter(launch.profile) for launch in launches), Counter())
        cost.local_bytes = max(cost.local_bytes, code.local_bytes)
        cost.registers = max(cost.registers, code.registers)
        cost.listing.append(f"\n{kernel}: {len(launches)} x {first.grid} x {first.block}")
        for block, weight in sass.weighted_blocks(code, profile):
            cost.instructions += weight * len(block.instructions)
            if weight:
                cost.listing.append(f"{weight} times, {len(block.instructions)} instructions")
                cost.listing += [f"{line:8}  {text}" for line, _, text in block.instructions]
    return cost


def compare(name, directory, shows_listing):
    """Prints a row. Gives the ratio, and whether the program meets the aims."""
    ours = cost_of(programs.build_fortran(name, directory, "sm_80"))
    cuda = cost_of(programs.build_emulated_cuda(name, directory, *_NO_UNROLLING))
    if not ours.result.agrees_with(cuda.result):
        raise programs.Failure(f"checksums differ: {ours.result.checksum}, {cuda.result.checksum}")
    if shows_listing:
        print(*ours.listing, *cuda.listing, "", sep="\n")
    ratio = ours.instructions / cuda.instructions
    row = [
        f"{ours.instructions} {cuda.instructions}",
        f"{ratio:.2f}",
        f"{ours.total('warp_instructions') / cuda.total('warp_instructions'):.2f}",
        f"{ours.local_bytes} {cuda.local_bytes}",
        f"{ours.registers} {cuda.registers}",
        f"{ours.busy_lanes} {cuda.busy_lanes}",
        f"{ours.total('sectors') / cuda.total('sectors'):.2f}",
        f"{ours.total('atomics')} {cuda.total('atomics')}",
    ]
    is_level = ratio <= ALLOWED_RATIO and ours.local_bytes <= cuda.local_bytes
    print(_ROW.format(name, *row) + ("" if is_level else "  *"), flush=True)
    return ratio, is_level


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(programs.NAMES))
    parser.add_argument("--listing", action="store_true", help="print the code that is executed")
    parser.add_argument("--keep", type=Path, help="a directory for the programs and their PTX")
    arguments = parser.parse_args()
    names, rows = arguments.names or programs.NAMES, []
    print(_ROW.format("", *_HEADINGS))
    for name in names:
        with tempfile.TemporaryDirectory() as temporary:
            directory = (arguments.keep or Path(temporary)).resolve() / name
            directory.mkdir(parents=True, exist_ok=True)
            try:
                rows.append(compare(name, directory, arguments.listing))
            except programs.Failure as failure:
                print(f"{name:11}{failure}", flush=True)
    if rows:
        mean = statistics.geometric_mean(ratio for ratio, _ in rows)
        print(f"{'geometric mean':27}{mean:7.2f}   * is over {ALLOWED_RATIO}, or more local memory")
    return int(sum(is_level for _, is_level in rows) < len(names))


if __name__ == "__main__":
    sys.exit(main())
