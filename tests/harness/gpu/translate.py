"""Does for the mock driver what the real one's compiler does.

    translate.py IN.ptx IN.cubin OUT.so DRIVER

The PTX becomes C for machine.c. If the cubin is empty, $MOCK_CUDA_PTXAS must accept the PTX.
Otherwise the cubin must have the PTX's symbols, and if $MOCK_CUDA_REASSEMBLE names an architecture,
be byte for byte what the PTX assembles to.
"""

import os
import re
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

from instructions import MEANINGS, Instruction, bits_of

_NAME = r"[A-Za-z_$][\w$]*"
_FUNCTION = re.compile(
    rf"\.(entry|func)\s+(?:\(([^)]*)\)\s*)?({_NAME})\s*(?:\(([^)]*)\))?[^;{{]*(?:;|\{{(.*?)^\}})",
    re.DOTALL | re.MULTILINE,
)
_VARIABLE = re.compile(
    rf"\.(global|const|shared|local|param)\s[^;=]*?\.([bsuf]\d+)\s[^;=]*?({_NAME})"
    r"(?:\[(\d+)\])?\s*(?:=\s*([^;]*))?$"
)
_SPECIAL = re.compile(r"%(tid|ntid|ctaid|nctaid)\.([xyz])")
# Machine code seldom has an instruction for these, so they are not counted.
_FREE = re.compile(r"\.|mov\.|cvta\.|(ld|st)\.param")
_BRANCH = re.compile(r"(@\S+\s+)?(bra|brx|ret|exit|trap)\b")


def _assemble(source, architecture):
    output = f"{source}.out"
    command = [os.environ["MOCK_CUDA_PTXAS"], f"-arch=sm_{architecture}", source, "-o", output]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    cubin = Path(output).read_bytes()
    os.unlink(output)
    return cubin


def _check(source, ptx, cubin):
    if not cubin:
        if os.environ.get("MOCK_CUDA_PTXAS"):
            # Every release of ptxas knows sm_75.
            _assemble(source, max(int(re.search(r"\.target sm_(\d+)", ptx)[1]), 75))
        return
    for name in re.findall(rf"\.visible \.(?:entry|const .*?\.b\d+) ({_NAME})", ptx):
        if f"\0{name}\0".encode() not in cubin:
            sys.exit(f"the machine code lacks {name}")
    architecture = os.environ.get("MOCK_CUDA_REASSEMBLE")
    if architecture and _assemble(source, architecture) != cubin:
        sys.exit("the machine code is not that of the PTX")


def _split(text):
    return [part.strip() for part in re.findall(r"(?:\{[^}]*\}|\([^)]*\)|[^,])+", text)]


class Module:
    def __init__(self):
        self.addresses = {}  # of variables, in C
        self.variables = []
        self.initializers = []
        self.kernels = []
        self.prototypes = []
        self.functions = []

    def operand(self, text):
        if text.startswith("{"):
            return [self.operand(part) for part in _split(text[1:-1])]
        text = text.strip("[]")
        if special := _SPECIAL.fullmatch(text):
            return f"position.{special[1]}[{'xyz'.index(special[2])}]"
        if "|" in text:  # a shuffle's second result, which is left undefined
            return self.operand(text.partition("|")[0])
        if text in ("%globaltimer", "%clock64"):
            return "global_timer()"
        if text == "%gridid":
            return "0"  # one kernel runs at a time
        if text == "%laneid":
            return "(position.thread % WARP)"
        if text.startswith("!"):
            return f"(~{self.operand(text[1:])})"
        if masked := re.fullmatch(r"(0x[F0]+)\((.*)\)", text):
            return (
                f"(({self.operand(masked[2])} & {masked[1]}ull) >> {4 * masked[1].count('0') - 4})"
            )
        base, _, offset = re.sub(r"generic\((.*)\)", r"\1", text).partition("+")
        if offset:
            return f"({self.operand(base)} + {offset}ll)"
        if re.fullmatch(r"0[fd][0-9A-F]+", base):
            return f"0x{base[2:]}ull"
        if re.fullmatch(r"-?\d\w*", base):
            return f"({base.rstrip('U')}ull)"
        if base.startswith("$L"):
            return base
        return self.addresses.get(base) or ("r_sink" if base == "_" else "r_" + base.lstrip("%"))

    def declare(self, text):
        """Gives the C declaration, for what is on the stack."""
        space, type, name, count, values = _VARIABLE.search(text.strip()).groups()
        size = bits_of(type) // 8 * int(count or 1)
        if space in ("local", "param"):
            self.addresses[name] = f"(uint64_t)v_{name}"
            # A narrow argument travels in a whole word.
            declaration = f"_Alignas(16) char v_{name}[{max(size, 8)}];"
            return f"{declaration} poison(v_{name}, {size});" if space == "local" else declaration
        address = self.addresses[name] = f"variables[{len(self.variables)}].address"
        self.variables.append(f'{{"{name}", {space.upper()}, {size}, {int(".visible" in text)}}}')
        if values:
            self.initializers.append((address, bits_of(type), values.strip("{} ").split(",")))
        return ""

    def statement(self, text):
        if text.startswith(".reg"):
            names = re.sub(r"^\.reg\s*\.\w+\s*", "", text)
            if numbered := re.fullmatch(r"%(\w+)<(\d+)>", names):
                names = ",".join(f"{numbered[1]}{n}" for n in range(int(numbered[2])))
            return "".join(f"uint64_t {self.operand(n)} = UNDEFINED;" for n in _split(names))
        if ".callprototype" in text:
            return ""
        if text.startswith("."):
            return "" if text.startswith(".pragma") else self.declare(text)
        guard, mnemonic, rest = re.fullmatch(r"(?:@(\S+)\s+)?([\w.:]+)\s*(.*)", text, re.S).groups()
        if mnemonic.startswith("call"):
            code = self.call(rest)
        elif mnemonic.startswith("brx"):
            index, table = _split(rest)
            code = f"goto *{table}[(uint32_t){self.operand(index)}];"
        else:
            instruction = Instruction(mnemonic, [self.operand(part) for part in _split(rest)])
            code = MEANINGS[instruction.name](instruction)
            assert code, text
        return f"if ({self.operand(guard)} & 1) {{ {code} }}" if guard else f"{{ {code} }}"

    def call(self, text):
        pattern = rf"(?:\((\w+)\)\s*,)?\s*(%?{_NAME})\s*(?:,\s*\(([^)]*)\))?(?:,\s*\w+)?"
        result, callee, arguments = re.fullmatch(pattern, text.strip()).groups()
        passed = [f"v_{name}" for name in re.findall(_NAME, arguments or "")]
        passed.insert(0, f"v_{result}" if result else "0")
        return f"((void (*)()){self.operand(callee)})({', '.join(passed)});"

    def function(self, match):
        kind, result, name, parameters, body = match.groups()
        declared = [_VARIABLE.search(part).groups() for part in _split((parameters or "").strip())]
        names = [re.findall(_NAME, result)[-1] if result else "nothing"]
        names += [each[2] for each in declared]
        self.addresses |= {each: f"(uint64_t)v_{each}" for each in names}
        self.addresses[name] = f"(uint64_t)f_{name}"
        heading = f"void f_{name}({', '.join(f'char *v_{each}' for each in names)})"
        if body is None:
            self.prototypes.append(f"{heading};" if name in ("malloc", "free") else "")
            return ""
        self.prototypes.append(f"static {heading};")
        lines = [f"static {heading} {{ uint64_t r_sink; int carry = 0;"]
        tokens = r"\s*(?:([{}])|(\$L\w+):\s*\.branchtargets([^;]*);|(\$L\w+):|([^;]+);)"
        blocks = []  # for each basic block: its place in `lines`, its line of PTX, its length
        line, seen, is_new_block = 1, 0, True
        for token in re.finditer(tokens, body):
            brace, table, targets, label, text = token.groups()
            if text and not text.startswith("."):
                if is_new_block:
                    start = match.start(5) + token.start(5)
                    line, seen = line + match.string.count("\n", seen, start), start
                    blocks.append([len(lines), line, 0])
                blocks[-1][2] += not _FREE.match(text)
                is_new_block = bool(_BRANCH.match(text))
            is_new_block |= bool(label)
            if table:
                labels = ", ".join(f"&&{target}" for target in _split(targets))
                lines.append(f"static void *const {table}[] = {{{labels}}};")
            else:
                lines.append(brace or (f"{label}:;" if label else self.statement(text.strip())))
        for place, line, length in blocks:
            lines[place] = f"BLOCK({line}, {length}) {lines[place]}"
        self.functions.append("\n".join([*lines, "}"]))
        if kind == "entry":
            sizes = [bits_of(type) // 8 * int(count or 1) for _, type, _, count, _ in declared]
            words = [0, *accumulate((size + 7) // 8 for size in sizes)]
            passed = "".join(f", p[{word}]" for word in words[:-1])
            self.functions.append(f"static void k_{name}(char (*p)[8]) {{ f_{name}(0{passed}); }}")
            listed = ", ".join(map(str, [*sizes, 0]))
            self.kernels.append(f'{{"{name}", k_{name}, (short[]){{{listed}}}}}')
        return ""


def translate(ptx):
    module, ptx = Module(), re.sub(r"//.*|\t\.(?:loc|file)\s.*", "", ptx)
    outside = re.sub(r"\.(version|target|address_size).*", "", _FUNCTION.sub(";", ptx))
    for text in outside.split(";"):
        if dynamic := re.search(rf"\.extern \.shared .* ({_NAME})\[\]", text):
            module.addresses[dynamic[1]] = "position.dynamic_shared"
        elif _VARIABLE.search(text.strip()):
            module.declare(text)
    _FUNCTION.sub(module.function, ptx)
    copies = [
        f"{{ uint{bits}_t v[] = {{{', '.join(module.operand(x.strip()) for x in values)}}}; "
        f"memcpy(storage_at({address}), v, sizeof v); }}"
        for address, bits, values in module.initializers
    ]
    return "\n".join(
        [
            '#include "operations.h"',
            f"variable variables[] = {{{', '.join([*module.variables, '{0}'])}}};",
            *module.prototypes,
            *module.functions,
            f"kernel kernels[] = {{{', '.join([*module.kernels, '{0}'])}}};",
            f"void initialize(void) {{ {' '.join(copies)} }}",
        ]
    )


def main(source, cubin, library, driver):
    ptx = Path(source).read_text()
    if directory := os.environ.get("MOCK_CUDA_KEEP"):
        Path(directory, f"{len(os.listdir(directory))}.ptx").write_text(ptx)
    _check(source, ptx, Path(cubin).read_bytes())
    flags = [os.environ.get("MOCK_CUDA_OPTIMIZE", "-O0"), "-w", "-ffp-contract=off", "-fPIC"]
    flags += ["-fno-strict-aliasing", "-fwrapv", "-shared", "-I", Path(__file__).parent]
    flags += ["-DCOUNTING"] if "MOCK_CUDA_COUNT" in os.environ else []
    flags += ["-fsigned-char"]
    command = [
        os.environ["MOCK_CUDA_CC"],
        *flags,
        "-x",
        "c",
        "-",
        "-x",
        "none",
        driver,
        "-lm",
        "-o",
        library,
    ]
    subprocess.run(command, input=translate(ptx), text=True, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
