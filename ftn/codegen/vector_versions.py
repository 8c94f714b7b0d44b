"""Vector versions of the functions of `declare simd`, for callers that cannot inline them.

    call f(ptr)   =>   call f.simd(double)   =>   call _ZGVdN4v_f.simd(<4 x double>)

LLVM's vectorizer takes the second step, for a call that passes only numbers. A vector version is a
loop over the lanes. The file that defines `f` inlines it there, and the loop becomes vector code.
Callers have weak versions that only call `f`, so they link with any definition of it.

The `simd` attribute of a call or function lists its result and arguments: a type's name, `&` before
it if it is passed by reference, or `ptr` for an array that all lanes share.
"""

from collections.abc import Iterator, Sequence

from ftn.codegen import spelling
from ftn.codegen.writer import FunctionWriter, ModuleWriter
from ftn.ir.core import Address, Mark, find
from ftn.ir.dialects import fir, func
from ftn.targets.machine import processor_for

_TYPES = {"f32": ("float", 32), "f64": ("double", 64), "i32": ("i32", 32), "i64": ("i64", 64)}
_BASELINE = {"_ZGVn": 128}


def are_wanted(module: ModuleWriter) -> bool:
    is_optimized = module.options.opt_level >= 2 and module.options.vectorize
    return module.target.is_host and is_optimized and not module.is_strict


def _scalar(word: str) -> str:
    return "i64" if word == "ptr" else _TYPES[word.lstrip("&")][0]


def _versions(
    module: ModuleWriter, name: str, words: Sequence[str]
) -> Iterator[tuple[str, str, int]]:
    """The name, the shape and the lanes of each."""
    widest = max(_TYPES[word.lstrip("&")][1] for word in words if word != "ptr")
    kinds = "".join("u" if word == "ptr" else "v" for word in words[1:])
    for prefix, bits in (processor_for(module.options.cpu).vector_variants or _BASELINE).items():
        shape = f"N{bits // widest}{kinds}"
        yield f"{prefix}{shape}_{name}.simd", shape, bits // widest


def _call(module: ModuleWriter, name: str, words: Sequence[str]) -> list[str]:
    """Of the function itself, from the values `%x1`, `%x2`... to `%x0`."""
    lines, passed = [], []
    for n, word in list(enumerate(words))[1:]:
        if word == "ptr":
            lines.append(f"%p{n} = inttoptr i64 %x{n} to ptr")
        elif word.startswith("&"):
            lines.append(f"store {_scalar(word)} %x{n}, ptr %p{n}")
        passed.append(f"{_scalar(word)} %x{n}" if word in _TYPES else f"ptr %p{n}")
    callee = module.symbol(name)
    return [*lines, f"%x0 = call {_scalar(words[0])} {callee}({', '.join(passed)}) alwaysinline"]


def _slots(words: Sequence[str]) -> list[str]:
    return [f"%p{n} = alloca {_scalar(w)}" for n, w in enumerate(words) if w.startswith("&")]


def _write_scalar(module: ModuleWriter, name: str, words: Sequence[str]) -> None:
    result = _scalar(words[0])
    parameters = ", ".join(f"{_scalar(word)} %x{n}" for n, word in enumerate(words) if n)
    module.lines += [
        f"define weak hidden {result} {spelling.symbol(f'{name}.simd')}({parameters}) #0 {{",
        *_slots(words),
        *_call(module, name, words),
        f"ret {result} %x0\n}}",
    ]


def _write_vector(
    module: ModuleWriter, name: str, words: Sequence[str], symbol: str, lanes: int, linkage: str
) -> None:
    vectors = {n: f"<{lanes} x {_scalar(w)}>" for n, w in enumerate(words) if w != "ptr"}
    parameters = [
        f"{vectors[n]} %v{n}" if n in vectors else f"i64 %x{n}" for n in range(len(words))
    ]
    given = [n for n in vectors if n]
    hint = module.node('!{!"llvm.loop.unroll.disable"}')
    loop = module.distinct_node(f"distinct !{{!self, {hint}}}")
    first = _scalar(words[given[0]])
    # LLVM would take a loop of two iterations apart. This hides the count until it vectorizes.
    is_constant = module.declare(f"llvm.is.constant.{words[given[0]].lstrip('&')}", "i1", first)
    module.lines += [
        f"define {linkage} {vectors[0]} {symbol}({', '.join(parameters[1:])}) #0 {{\nentry:",
        *_slots(words),
        *(f"%all{n} = alloca {type}" for n, type in vectors.items()),
        *(f"store {vectors[n]} %v{n}, ptr %all{n}" for n in given),
        f"%first = extractelement {vectors[given[0]]} %v{given[0]}, i32 0",
        f"%never = call i1 {is_constant}({first} %first)",
        f"%lanes = select i1 %never, i64 1024, i64 {lanes}",
        "br label %lane\nlane:\n%i = phi i64 [0, %entry], [%next, %lane]",
        *(f"%at{n} = getelementptr {_scalar(words[n])}, ptr %all{n}, i64 %i" for n in vectors),
        *(f"%x{n} = load {_scalar(words[n])}, ptr %at{n}" for n in given),
        *_call(module, name, words),
        f"store {_scalar(words[0])} %x0, ptr %at0",
        "%next = add i64 %i, 1\n%done = icmp eq i64 %next, %lanes",
        f"br i1 %done, label %end, label %lane, !llvm.loop {loop}\nend:",
        f"%v0 = load {vectors[0]}, ptr %all0\nret {vectors[0]} %v0\n}}",
    ]


def define(module: ModuleWriter, function: func.Function) -> None:
    if function.linkage == "public" and are_wanted(module):
        for symbol, _, lanes in _versions(module, function.sym_name, function.simd):
            _write_vector(
                module, function.sym_name, function.simd, spelling.symbol(symbol), lanes, ""
            )


def can_call(w: FunctionWriter, op: fir.Call) -> bool:
    """The vectorizer trusts such a call, so the program must have vouched for the nearest loop.
    No version takes a mask, so every iteration must make the call."""
    loop, callee = w.loops[-1] if w.loops else None, op.callee
    if loop is None or op not in loop.body.ops:
        return False
    is_vouched = loop.independent and not any(find(Mark, loop.body.ops))
    is_elsewhere = isinstance(callee, Address) and callee.symbol not in w.module.defined
    return is_vouched and is_elsewhere and are_wanted(w.module)


def call(w: FunctionWriter, op: fir.Call) -> str:
    """Gives the result."""
    assert isinstance(op.callee, Address)
    module, name, words = w.module, op.callee.symbol, op.simd
    result, versions = _scalar(words[0]), list(_versions(module, name, words))
    scalar = spelling.symbol(f"{name}.simd")
    if scalar not in module.kept_alive:
        module.kept_alive[scalar] = None
        module.declare(
            name, result, ", ".join(_scalar(x) if x in _TYPES else "ptr" for x in words[1:])
        )
        _write_scalar(module, name, words)
        for symbol, _, lanes in versions:
            module.kept_alive[spelling.symbol(symbol)] = None
            _write_vector(module, name, words, spelling.symbol(symbol), lanes, "weak hidden")
    passed = []
    for word, argument in zip(words[1:], op.arguments, strict=True):
        value = w.names[argument]
        if word == "ptr":
            value = w.define(f"ptrtoint ptr {value} to i64")
        elif word.startswith("&"):
            value = w.define(f"load {_scalar(word)}, ptr {value}")
        passed.append(f"{_scalar(word)} {value}")
    listed = ",".join(f"_ZGV_LLVM_{shape}_{name}.simd({symbol})" for symbol, shape, _ in versions)
    attributes = f'willreturn nounwind "vector-function-abi-variant"="{listed}"'
    return w.define(f"call {result} {scalar}({', '.join(passed)}) {attributes}")
