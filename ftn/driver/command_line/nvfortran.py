"""nvfortran's flags.

Its offloading flags refer to each other in any order: `-acc` runs where `-target` says, and `-gpu`
matters only if something runs on a GPU. So they are gathered in a `Targets`, and `settle` turns
that into options once the whole command line is read.
"""

import re
from collections.abc import Mapping

from ftn.codegen.nvptx.target import ARCHITECTURES, LOCAL_OR_ANY
from ftn.driver.command_line import actions as do
from ftn.driver.command_line.actions import Flag
from ftn.driver.invocation import DriverError, Goal, Invocation
from ftn.support import cuda_libraries
from ftn.support.diagnostics import did_you_mean
from ftn.support.warnings import WarningChoices
from ftn.targets import architecture, is_cross_compiling

_PLAIN_MISTAKES = ("array-bounds", "cpp", "data-count", "div-by-zero", "overflow")


def _suboptions(table: Mapping[str, do.Action], separators: str = ",") -> do.Action:
    """Each key is patterns with blanks between. An action is given the word that matched."""

    def apply(invocation: Invocation, text: str) -> None:
        for word in filter(None, re.split(f"[{separators}]", text)):
            rows = (table[key] for key in table if re.fullmatch(key.replace(" ", "|"), word))
            if (action := next(rows, None)) is None:
                plain = [each for key in table for each in key.split() if each.isalnum()]
                raise DriverError(f"'{word}' is not supported here{did_you_mean(word, plain)}")
            action(invocation, word)

    return apply


def _with(action: do.Action, text: str) -> do.Action:
    return lambda invocation, _: action(invocation, text)


def _target(name: str, value: object) -> do.Action:
    return lambda invocation, _: setattr(invocation.targets, name, value)


def _model(model: str, is_on: bool = True) -> do.Action:
    def apply(invocation: Invocation, _: str) -> None:
        if is_on:
            invocation.targets.models.setdefault(model, set())
        else:
            invocation.targets.models.pop(model, None)

    return apply


def _runs(model: str, place: str | None = None) -> do.Action:
    def apply(invocation: Invocation, word: str) -> None:
        invocation.targets.models.setdefault(model, set()).add(place or word)

    return apply


def _capability(invocation: Invocation, word: str) -> None:
    invocation.targets.capabilities.append(word.removeprefix("cc"))


def _registers(invocation: Invocation, word: str) -> None:
    count = int(word.partition(":")[2])
    if not 16 <= count <= 255:
        raise DriverError("a thread has from 16 to 255 registers")
    invocation.options.gpu_registers = count


def _memory(invocation: Invocation, word: str) -> None:
    invocation.targets.memory = word.removeprefix("mem:").partition(":")[0]


def _processor(invocation: Invocation, name: str) -> None:
    names = {"px": architecture().baseline, "x64": "x86-64", "host": "native", "zen": "znver1"}
    names |= {"skylake": "skylake-avx512", "icelake": "icelake-server", "grace": "neoverse-v2"}
    names |= {"bulldozer": "bdver1", "piledriver": "bdver2"}
    # Of several, the first will do: the oldest is named first.
    name = name.removeprefix("=").partition(",")[0].removesuffix("-64") or name
    name = {"x86": "x86-64"}.get(name, name)
    invocation.options.cpu = names.get(name) or re.sub(r"^zen(\d)$", r"znver\1", name)


def _trap(*exceptions: str) -> do.Action:
    return lambda invocation, _: invocation.options.fpe_traps.update(exceptions)


def _messages(invocation: Invocation, level: str) -> None:
    do.one_of(level, ["inform", "warn", "severe", "fatal"])
    invocation.show_warnings = level in ("inform", "warn")


def _information(invocation: Invocation, topics: str) -> None:
    """What becomes of directives is quickly told; the optimizer's part compiles once more."""
    is_brief = set(topics.split(",")) <= {"accel", "acc", "mp", "stdpar", "par", "ccff"}
    if invocation.explanation != "stderr":
        invocation.explanation = "directives" if is_brief else "stderr"


_GPU_OPTIONS: dict[str, do.Action] = {
    r"cc\d\d\d?[af]? cc\d[x+] ccnative ccall ccall-major": _capability,
    r"managed unified mem:separate(:(no)?pinnedalloc)? mem:managed": _memory,
    r"mem:unified(:(no)?managedalloc)?": _memory,
    "nomanaged": _target("memory", "separate"),
    "fastmath": do.option("gpu_fast_math"),
    "nofastmath": do.option("gpu_fast_math", False),
    "nofma": do.option("fp_contract", False),
    "lineinfo debug": do.option("gpu_line_info"),
    "nolineinfo nodebug": do.option("gpu_line_info", False),
    r"maxregcount:\d+": _registers,
    "zeroinit": do.refuse("device memory is not zeroed; write `create(zero: a)`"),
    # What is always so, what only tunes speed, and nvfortran's own tools.
    r"fma deepcopy nounified (no)?implicitsections (no)?rdc (no)?lto (no)?pinned (no)?flushz "
    r"(no)?safecache (no)?unroll (no)?math_uniform (no)?llvm (no)?keep\w* ptxinfo time "
    r"cuda\d+(\.\d+)? \d+\.\d+ loadcache:L[12] (no)?L[12] O[0-3] stacklimit:\w+ tripcount:\w+ "
    r"autocompare redundant (no)?autocollapse nvlamath madconst charstring": do.ignore,
}
_GPU = _suboptions(_GPU_OPTIONS)
_GENERATIONS = {"fermi kepler maxwell pascal": "60", "volta": "70", "ampere": "80", "hopper": "90"}
_OLD_GPU_OPTIONS = _GPU_OPTIONS | {key: _with(_capability, cc) for key, cc in _GENERATIONS.items()}
_ACC = _suboptions(
    {
        "gpu host multicore": _runs("acc"),
        "sync wait": do.option("synchronous_queues"),
        "(no)?autopar (no)?routineseq (no)?required legacy strict verystrict nowait": do.ignore,
    }
)
_MP = _suboptions({"gpu multicore": _runs("mp"), "(no)?(align|autopar|numa) ompt bind": do.ignore})
_STDPAR = _suboptions({"gpu multicore": _runs("stdpar"), "acc": _model("acc")}, ",:")
_TRAPS = _suboptions(
    {
        "fp": _trap("invalid", "zero", "overflow"),
        "inv": _trap("invalid"),
        "divz": _trap("zero"),
        "ovf": _trap("overflow"),
        "unf": _trap("underflow"),
        "inexact": _trap("inexact"),
        "denorm": _trap("denormal"),
        "none": lambda invocation, _: invocation.options.fpe_traps.clear(),
        "align": do.ignore,
    }
)


def _libraries(invocation: Invocation, text: str) -> None:
    """With no list, those that are installed. The module cutensorex needs no library."""

    def add(invocation: Invocation, word: str) -> None:
        invocation.cuda_libraries.append(cuda_libraries.NAMES[word])

    if not text:
        invocation.cuda_libraries.append(cuda_libraries.ALL)
    _suboptions({" ".join(cuda_libraries.NAMES): add, "cutensor": do.ignore})(invocation, text)


def _accelerator(invocation: Invocation, text: str) -> None:
    """`-ta=tesla:cc70,managed,host` is `-acc=gpu,host -gpu=cc70,managed`."""
    places = {"tesla nvidia": _runs("acc", "gpu"), "host multicore": _runs("acc")}
    _suboptions(_OLD_GPU_OPTIONS | places)(invocation, re.sub(r"(tesla|nvidia):", r"\1,", text))


def _default_place(invocation: Invocation, text: str) -> None:
    places = ["gpu", "multicore", "host"]
    invocation.targets.default = {do.one_of(word, places) for word in text.split(",")}


def _check(name: str) -> do.Action:
    return lambda invocation, _: invocation.options.checks.add(name)


_REAL_8 = do.together(do.option("default_real_kind", 8), do.setting("double_stays_8"))
_CUDA = do.option("cuda")

# fmt: off
FLAGS = [
    Flag("--as-nvfortran", do.setting("as_nvfortran"),
         "present the compiler as nvfortran, as the command `pynvfortran` does"),
    Flag("-acc, -acc=*WHERE", do.together(_model("acc"), _ACC),
         "OpenACC on the `gpu`, the default, or on the cores: `multicore`, `host`"),
    Flag("-mp, -mp=*WHERE", do.together(_model("mp"), _MP), "OpenMP; with `gpu`, offloaded too"),
    Flag("-stdpar, -stdpar=*WHERE", do.together(_model("stdpar"), _STDPAR),
         "DO CONCURRENT on the `gpu`, the default, or `multicore`"),
    Flag("-noacc", _model("acc", False), "no OpenACC"),
    Flag("-nomp", _model("mp", False), "no OpenMP"),
    Flag("-nostdpar", _model("stdpar", False), "DO CONCURRENT is serial"),
    Flag("-target=*WHERE", _default_place, "where those run that do not say"),
    Flag("-gpu=*LIST", _GPU,
         "ccXX, managed, mem:MODE, fastmath, nofma, lineinfo, maxregcount:N and others"),
    Flag("-ta=*LIST", _accelerator, "the older spelling of -acc and -gpu"),
    Flag("-Mcuda, -Mcuda=*LIST, -cuda=*LIST", do.together(_CUDA, _suboptions(_OLD_GPU_OPTIONS)),
         "-cuda and -gpu"),
    Flag("-cudalib, -cudalib=*LIST, -Mcudalib, -Mcudalib=*LIST", _libraries,
         "link cublas, cufft, curand, cusolver, cusparse, nccl or nvtx"),
    Flag("-Minfo, -Minfo=*LIST", _information,
         "--explain, to standard error; `accel`, `mp` and `stdpar` leave the optimizer out"),
    Flag("-Minform=*LEVEL", _messages, "`severe` and `fatal` mean -w"),
    Flag("-fast, -fastsse", do.together(_with(do.level, "3"), do.setting("prefers_native")),
         "-O3 -march=native"),
    Flag("-tp CPU", _processor, "-march; `px` is any processor"),
    Flag("-gopt", do.together(do.option("debug_info"), do.setting("level_given")),
         "-g, at the same level"),
    Flag("-Kieee, -Mnofprelaxed",
         do.together(do.option("reassociate_reductions", False), do.option("fast_math", False),
                     do.option("trapping_math")),
         "-fno-associative-math -ftrapping-math"),
    Flag("-Mnofma", do.option("fp_contract", False), "-ffp-contract=off"),
    Flag("-Mfma", do.option("fp_contract"), "-ffp-contract=fast"),
    Flag("-Ktrap=*LIST", _TRAPS, "-ffpe-trap: fp, inv, divz, ovf, unf, inexact, denorm, none"),
    Flag("-r8, -Mr8", _REAL_8, "-fdefault-real-8 -fdefault-double-8"),
    Flag("-r4, -Mnor8", do.option("default_real_kind", 4), "4-byte default reals"),
    Flag("-i8", do.option("default_integer_kind", 8), "-fdefault-integer-8"),
    Flag("-i4, -Mi4", do.option("default_integer_kind", 4), "4-byte default integers"),
    Flag("-module DIR", do.module_dir, "-J DIR"),
    Flag("-Mpreprocess", do.option("preprocess"), "-cpp"),
    Flag("-Mfree, -Mfreeform", do.option("fixed_form", False), "-ffree-form"),
    Flag("-Mfixed, -Mnofree, -Mnofreeform", do.option("fixed_form"), "-ffixed-form"),
    Flag("-Mdlines", do.option("debug_lines"), "-fd-lines-as-code"),
    Flag("-Mextend", do.option("fixed_line_length", 132), "-ffixed-line-length-132"),
    Flag("-Mbackslash", do.option("backslash", False), "-fno-backslash, the default here"),
    Flag("-Mnobackslash", do.option("backslash"), "-fbackslash"),
    Flag("-Mdclchk", do.option("implicit_none"), "-fimplicit-none"),
    Flag("-Mnodclchk", do.option("implicit_none", False), "-fno-implicit-none"),
    Flag("-Msave", do.option("save_locals"), "-fno-automatic"),
    Flag("-Mnosave", do.option("save_locals", False), "-fautomatic"),
    Flag("-Mrecursive", do.option("all_recursive"), "-frecursive"),
    Flag("-Mallocatable=*YEAR", do.choice("reallocate_lhs", {"95": False, "03": True}),
         "`95` is -fno-realloc-lhs"),
    Flag("-byteswapio, -Mbyteswapio", do.option("convert", "swap"), "-fconvert=swap"),
    Flag("-Mbounds, -C", _check("bounds"), "-fcheck=bounds"),
    Flag("-Mnobounds", lambda invocation, _: invocation.options.checks.discard("bounds"),
         "-fcheck=no-bounds"),
    Flag("-Mchkptr", _check("pointer"), "-fcheck=pointer"),
    Flag("-Minit-real=*VALUE", do.choice("init_real", "zero nan snan inf -inf"), "-finit-real"),
    Flag("-Minit-integer=*N", do.number("init_integer"), "-finit-integer"),
    Flag("-R DIR", do.to_linker("-Xlinker", "-rpath", "-Xlinker", ""), "-rpath DIR"),
    Flag("-soname NAME", do.to_linker("-Xlinker", "-soname", "-Xlinker", ""), "name a library"),
    Flag("-c++libs", do.setting("links_cxx"), "link C++'s library too"),
    Flag("-Minstrument, -Minstrument=*WHAT",
         lambda invocation, _: invocation.notices.append("-Minstrument adds no calls here"),
         "ignored, with a warning"),
    Flag("-V", do.query("version"), "--version"),
]

REFUSED = {
    "-i2, -Mnoi4": "default integers have 4 or 8 bytes",
    "-Mupcase": "names never depend on case; use BIND(C, NAME=)",
    "-Msecond_underscore": "the conventions of f2c and g77 are not supported; use BIND(C)",
    "-Monetrip": "a DO loop may always run no times",
}

IGNORED = Flag(
    "-traceback, -notraceback, -Knoieee, -Mlarge_arrays, -Mnolarge_arrays, -Mchkstk, -Mstandard, "
    "-Mnorecursive, -Mreentrant, -Mnomain, -Munixlogical, -Mnosecond_underscore, -Mnoupcase, "
    "-Mnodlines, -Mcray*, -Mdalign, -Mdaz, -Mnodaz, -Mflushz, -Mnoflushz, -Mfprelaxed*, "
    "-Mfpapprox*, -Mnofpapprox, -Muniform, -Mnouniform, -Mvect*, -Mnovect*, -Munroll*, "
    "-Mnounroll, -Minline*, -Mnoinline, -Mautoinline*, -Mnoautoinline, -Mipa*, -Mnoipa, "
    "-Mconcur*, -Mcache_align, -Mlre*, -Mnolre, -Mpre, -Mnopre, -Mprefetch*, -Mnoprefetch, "
    "-Mstack_arrays, -Mnostack_arrays, -Mframe, -Mnoframe, -Mcontiguous, -Mdepchk, -Mnodepchk, "
    "-Msmartalloc*, -Mnontemporal, -Mscalarsse, -Mneginfo*, -Mnoinfo, -Minit-msg, -Mpcast, "
    "-Mdwarf*, -Mnodwarf, -Mnorpath, -nvmalloc, -nonvmalloc, -static-nvidia, -fortranlibs, "
    "-pgf90libs, -noswitcherror, -Bdynamic",
    do.ignore, "These of nvfortran's ask for what is always done, or tune its code and messages")
# fmt: on


def _architectures(invocation: Invocation) -> str:
    names = []
    for capability in invocation.targets.capabilities:
        if capability.startswith("all"):
            names += [f"sm_{each}" for each in ARCHITECTURES if each % 10 == 0]
        elif capability == "native":
            names.append(LOCAL_OR_ANY)
        elif (number := int(re.sub("[x+]", "0", capability).rstrip("af"))) >= ARCHITECTURES[0]:
            names.append(f"sm_{number}")
    if invocation.targets.capabilities and not names:
        oldest = f"cc{ARCHITECTURES[0]}"
        invocation.notices.append(f"older GPUs are not supported; the code is for {oldest} and up")
        return f"sm_{ARCHITECTURES[0]}"
    return ",".join(names)


def _unnamed_architecture(invocation: Invocation) -> str | None:
    """A machine with no GPU, and nothing of NVIDIA's to compile for one, builds for its cores."""
    from ftn.driver.gpu import BACKEND

    if (remedy := BACKEND.absence()) is None:
        return LOCAL_OR_ANY
    if invocation.goal is Goal.EXECUTABLE and invocation.inputs:
        invocation.notices.append(f"kernels will run on the cores; for a GPU, {remedy}")
    return None


def _limit_errors(choices: WarningChoices) -> None:
    """A build that is clean under nvfortran must not stop at a warning which that never gives."""
    if choices.all_are_errors:
        choices.all_are_errors = False
        choices.errors = dict.fromkeys(_PLAIN_MISTAKES, True) | choices.errors


def settle(invocation: Invocation) -> None:
    options, targets = invocation.options, invocation.targets
    on_gpu = {
        model
        for model, places in targets.models.items()
        if "gpu" in (places or targets.default or ({"gpu"} if model != "mp" else ()))
    }
    options.openacc |= "acc" in targets.models
    options.openmp |= "mp" in targets.models
    if "stdpar" in targets.models:
        options.do_concurrent = "device" if "stdpar" in on_gpu else "host"
    options.cuda |= any(each.path.lower().endswith(".cuf") for each in invocation.inputs)
    uses_gpu = bool(on_gpu) or options.cuda
    if uses_gpu or options.offload_arch:
        named = filter(None, [options.offload_arch, _architectures(invocation)])
        options.offload_arch = ",".join(named) or _unnamed_architecture(invocation)
    memory = targets.memory or ("managed" if "stdpar" in on_gpu else "separate")
    options.managed_memory = memory == "managed"
    options.unified_memory = memory == "unified"
    # Threads alone keep every real kind: only a GPU gains by hiding the wide ones.
    options.wide_reals = not (uses_gpu or invocation.as_nvfortran)
    options.nvfortran_dialect = not options.wide_reals or bool(targets.models.keys() - {"mp"})
    options.nvfortran_module_names = invocation.as_nvfortran
    if options.nvfortran_dialect:
        _limit_errors(invocation.warnings)
    if invocation.prefers_native and options.cpu is None and not is_cross_compiling():
        options.cpu = "native"
    if invocation.cuda_libraries and invocation.goal is Goal.EXECUTABLE:
        from ftn.driver.linking.cuda_libraries import notices

        invocation.notices += notices(invocation.cuda_libraries)
    if invocation.links_cxx:
        invocation.items.append("-lstdc++")
    if invocation.as_nvfortran:
        for model in targets.models:
            name = {"acc": "OPENACC", "mp": "OPENMP", "stdpar": "STDPAR"}[model]
            place = "GPU" if model in on_gpu else "MULTICORE"
            invocation.macros.setdefault(f"__NVCOMPILER_{name}_{place}", "1")
