"""The table of command-line flags.

A spelling is exact (`-c`), a prefix (`-Wl,*`), or takes a value, joined or in the next word
(`-I DIR`). The longest match wins. A flag that changes a program's meaning is honoured or refused;
only flags that tune may be ignored.
"""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from ftn.driver.invocation import DriverError, Goal, Invocation, Language

Action = Callable[[Invocation, str], None]


class Flag(NamedTuple):
    spellings: str  # separated by ", "
    action: Action
    help: str = ""
    also_for_c: bool = False


def _option(name: str, value: object = True) -> Action:
    return lambda invocation, _: setattr(invocation.options, name, value)


def _setting(name: str, value: object = True) -> Action:
    return lambda invocation, _: setattr(invocation, name, value)


def _text_setting(name: str) -> Action:
    return lambda invocation, text: setattr(invocation, name, text)


def _all(*actions: Action) -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        for action in actions:
            action(invocation, text)

    return apply


def _one_of(text: str, choices: Collection[str]) -> str:
    if text not in choices:
        raise DriverError(f"'{text}' is not one of {', '.join(choices)}")
    return text


def _choice(name: str, choices: Mapping[str, object] | str) -> Action:
    values = {word: word for word in choices.split()} if isinstance(choices, str) else choices
    return lambda invocation, text: setattr(invocation.options, name, values[_one_of(text, values)])


def _list_of(name: str, choices: str) -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        chosen: set[str] = getattr(invocation.options, name)
        words = choices.split()
        for word in text.split(","):
            if word.startswith("no-"):
                chosen.discard(_one_of(word[3:], words))
            elif _one_of(word, [*words, "all", "none"]) == "none":
                chosen.clear()
            else:
                chosen.update(words if word == "all" else [word])

    return apply


def _goal(goal: Goal) -> Action:
    return lambda invocation, _: invocation.goals.add(goal)


def _to_linker(*prefix: str) -> Action:
    """The last word of `prefix` is joined to the flag's value."""
    return lambda invocation, text: invocation.items.extend([*prefix[:-1], prefix[-1] + text])


def _linker_flag(spelling: str, help: str = "") -> Flag:
    return Flag(spelling, _to_linker(re.split(r"[ *]", spelling)[0]), help)


def _query(name: str) -> Action:
    return lambda invocation, text: setattr(invocation, "query", name + text)


def _ignore(invocation: Invocation, text: str) -> None:
    pass


def _refuse(reason: str) -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        raise DriverError(reason)

    return apply


def _define(invocation: Invocation, text: str) -> None:
    name, equals, value = text.partition("=")
    # Source text is Latin-1, so a macro's bytes must be read the same way.
    value = value.encode("utf-8", "surrogateescape").decode("latin-1")
    invocation.macros[name] = value if equals else "1"


def _undefine(invocation: Invocation, name: str) -> None:
    invocation.macros[name] = None


def _include(invocation: Invocation, directory: str) -> None:
    invocation.options.include_dirs.append(directory)


def _module_dir(invocation: Invocation, directory: str) -> None:
    invocation.options.module_dir = directory


def _level(invocation: Invocation, text: str) -> None:
    levels = {"": 1, "g": 1, "s": 2, "z": 2, "fast": 3} | {str(n): min(n, 3) for n in range(10)}
    if text not in levels:
        raise DriverError("the levels are -O0, -O1, -O2, -O3 and -Ofast")
    invocation.options.opt_level = levels[text]
    invocation.options.fast_math |= text == "fast"
    invocation.level_given = True


def _line_length(invocation: Invocation, text: str) -> None:
    if text != "none" and not text.isdecimal():
        raise DriverError("a line length is a number or 'none'")
    invocation.options.fixed_line_length = None if text == "none" else int(text) or None


def _processor(invocation: Invocation, name: str) -> None:
    from ftn.codegen.x86_64 import PROCESSORS

    invocation.options.cpu = _one_of(name, ["native", *PROCESSORS])


def _offload_arch(invocation: Invocation, name: str) -> None:
    if not re.fullmatch(r"native|sm_\d+[af]?", name):
        raise DriverError("a GPU architecture is 'native' or like 'sm_80'")
    invocation.options.offload_arch = name


def _language(invocation: Invocation, name: str) -> None:
    _one_of(name, ["f77", "f77-cpp-input", "f95", "f95-cpp-input", "none"])
    invocation.forced_language = None if name == "none" else Language.FORTRAN
    if name.startswith("f77"):
        invocation.options.fixed_form = True
    if name.endswith("cpp-input"):
        invocation.options.preprocess = True


def _dependency_target(invocation: Invocation, target: str) -> None:
    invocation.dependency_targets.append(target)


def _colour(invocation: Invocation, when: str) -> None:
    choices = {"always": True, "never": False, "auto": None}
    invocation.colour = choices[_one_of(when, choices)]


_CHECKS = "bounds pointer array-temps bits do mem recursion"
_TRAPS = "invalid denormal zero overflow underflow inexact"
_RUNTIMES = _choice("openmp_runtime", "libgomp libomp")

# fmt: off
SECTIONS: dict[str, list[Flag]] = {
    "Output": [
        Flag("-o FILE", _text_setting("output"), "write to FILE; the default is a.out"),
        Flag("-c", _goal(Goal.OBJECT), "compile to objects; do not link"),
        Flag("-S", _goal(Goal.ASSEMBLY), "compile to assembly"),
        Flag("-E", _goal(Goal.PREPROCESSED), "print the preprocessed source"),
        Flag("-fsyntax-only", _goal(Goal.SYNTAX), "check the source and write module files"),
        Flag("-emit-ir", _goal(Goal.IR), "print the high-level IR"),
        Flag("-emit-ir=*PASS", _all(_goal(Goal.IR), _text_setting("last_pass")),
             "print the IR after PASS, or after `lower`"),
        Flag("-emit-hlfir", _all(_goal(Goal.IR), _setting("last_pass", "lower")),
             "the same as -emit-ir=lower"),
        Flag("-emit-llvm", _goal(Goal.LLVM), "print LLVM IR, optimized at the level chosen"),
        Flag("-J DIR, -module-dir DIR", _module_dir, "write and find module files in DIR"),
        Flag("-MD, -MMD", _setting("write_dependencies"), "also write a rule for make"),
        Flag("-M, -MM", _all(_goal(Goal.SYNTAX), _setting("only_dependencies")),
             "print only that rule"),
        Flag("-MF FILE", _text_setting("dependency_file"), "write the rule to FILE"),
        Flag("-MT TARGET, -MQ TARGET", _dependency_target, "name the rule's target"),
        Flag("-MP", _setting("phony_dependencies"), "add an empty rule for each prerequisite"),
    ],
    "Source": [
        Flag("-cpp", _option("preprocess"), "preprocess; the default for upper-case suffixes"),
        Flag("-nocpp, -fpreprocessed", _option("preprocess", False), "do not preprocess"),
        Flag("-D NAME[=TEXT]", _define, "define a macro", also_for_c=True),
        Flag("-U NAME", _undefine, "undefine a macro", also_for_c=True),
        Flag("-I DIR", _include, "find included files and modules in DIR", also_for_c=True),
        Flag("-isystem DIR, -fintrinsic-modules-path DIR, -fintrinsic-modules-path=*", _include),
        Flag("-x LANGUAGE", _language, "take later files as f77, f95 or f95-cpp-input"),
        Flag("-ffixed-form", _option("fixed_form"), "fixed form, whatever the suffix"),
        Flag("-ffree-form", _option("fixed_form", False), "free form, whatever the suffix"),
        Flag("-ffixed-line-length-*N", _line_length, "last column of fixed form, or `none`"),
        Flag("-ffixed-line-length=*", _line_length),
        Flag("-fbackslash", _option("backslash"), "C escapes in character constants"),
        Flag("-fno-backslash", _option("backslash", False)),
    ],
    "Language": [
        Flag("-fimplicit-none", _option("implicit_none"), "no implicit typing"),
        Flag("-fdefault-integer-8", _option("default_integer_kind", 8),
             "8-byte default integers and logicals"),
        Flag("-fdefault-real-8", _option("default_real_kind", 8),
             "8-byte default reals, 16-byte double precision"),
        Flag("-fdefault-double-8", _setting("double_stays_8"), "keep double precision at 8 bytes"),
        Flag("-fno-automatic", _option("save_locals"), "save every local variable"),
        Flag("-fautomatic", _option("save_locals", False)),
        Flag("-fno-underscoring", _option("underscoring", False),
             "no underscore after external names"),
        Flag("-funderscoring", _option("underscoring")),
        Flag("-fconvert=*ORDER", _choice("convert", "native swap big-endian little-endian"),
             "byte order of unformatted files"),
        Flag("-fcoarray=*", _refuse("coarrays are not supported")),
        Flag("-m32, -mx32", _refuse("only 64-bit code is supported")),
    ],
    "Directives": [
        Flag("-fopenmp", _option("openmp"), "OpenMP, on libgomp", also_for_c=True),
        Flag("-fopenmp=*RUNTIME", _all(_option("openmp"), _RUNTIMES), "on libgomp or libomp"),
        Flag("-fno-openmp", _option("openmp", False)),
        Flag("-fopenmp-simd", _option("openmp_simd"), "only OpenMP's simd directives"),
        Flag("-fno-openmp-simd", _option("openmp_simd", False)),
        Flag("-fopenacc", _option("openacc"), "OpenACC"),
        Flag("-fno-openacc", _option("openacc", False)),
        Flag("-fdo-concurrent=*WHERE", _choice("do_concurrent", "serial host device"),
             "run DO CONCURRENT on the `host` threads or the `device`"),
        Flag("--offload-arch=*GPU", _offload_arch, "add code for sm_XX, or the `native` GPU"),
        Flag("-foffload=*TARGET", _choice("offload_arch", {"nvptx-none": "sm_70", "disable": None}),
             "nvptx-none or disable"),
    ],
    "Optimization": [
        Flag("-O*LEVEL", _level, "0 to 3, or fast; the default is -O2", also_for_c=True),
        Flag("-march=*CPU", _processor, "a processor, or `native`", also_for_c=True),
        Flag("-mavx", _option("cpu", "sandybridge"), also_for_c=True),
        Flag("-mavx2, -mfma", _option("cpu", "x86-64-v3"), also_for_c=True),
        Flag("-ffast-math, -funsafe-math-optimizations", _option("fast_math"),
             "let real arithmetic be reordered", also_for_c=True),
        Flag("-fno-fast-math", _option("fast_math", False), also_for_c=True),
        Flag("-ffp-contract=*WHEN",
             _choice("fp_contract", {"fast": True, "on": True, "off": False}),
             "`off` forbids fused multiply-add", also_for_c=True),
        Flag("-fno-associative-math", _option("reassociate_reductions", False),
             "add up reductions in source order"),
        Flag("-fassociative-math", _option("reassociate_reductions")),
    ],
    "Debugging": [
        Flag("-g, -g1, -g2, -g3, -ggdb*, -gdwarf*", _option("debug_info"),
             "debugging information; implies -O0", also_for_c=True),
        Flag("-g0", _option("debug_info", False), also_for_c=True),
        Flag("-fcheck=*LIST", _list_of("checks", _CHECKS), "run-time checks: bounds, pointer, all"),
        Flag("-fbounds-check", lambda invocation, _: invocation.options.checks.add("bounds")),
        Flag("-ffpe-trap=*LIST", _list_of("fpe_traps", _TRAPS), "stop at invalid, zero, overflow"),
        Flag("-finit-real=*VALUE", _choice("init_real", "zero nan snan inf -inf"),
             "start local reals at zero, nan, snan, inf or -inf"),
        Flag("-fverify-ir", _option("verify_ir"), "verify the IR after every pass"),
    ],
    "Messages": [
        Flag("-w", _setting("show_warnings", False), "no warnings", also_for_c=True),
        Flag("-Werror", _setting("warnings_are_errors"), "make warnings errors"),
        Flag("-Wno-error", _setting("warnings_are_errors", False)),
        Flag("-fdiagnostics-color=*WHEN", _colour, "always, never or auto"),
        Flag("-fdiagnostics-color", _setting("colour")),
        Flag("-fno-diagnostics-color", _setting("colour", False)),
        Flag("-v, --verbose", _setting("verbose"), "show the version and the commands run"),
    ],
    "Linking": [
        _linker_flag("-l LIBRARY", "link a library"),
        _linker_flag("-L DIR", "find libraries in DIR"),
        _linker_flag("-Wl,*FLAGS", "pass FLAGS to the linker"),
        _linker_flag("-shared", "make a shared library"),
        _linker_flag("-static", "link no shared library"),
        Flag("-fPIC, -fpic", _option("shared_library_code"), "code for a shared library",
             also_for_c=True),
        Flag("-Xlinker FLAG", _to_linker("-Xlinker", "")),
        Flag("-rpath DIR", _to_linker("-Xlinker", "-rpath", "-Xlinker", "")),
        *map(_linker_flag, ["-pthread", "-rdynamic", "-s", "-pie", "-no-pie", "-static-libgcc",
                            "-fuse-ld=*", "-B DIR", "-z KEYWORD", "--sysroot=*"]),
    ],
    "Information": [
        Flag("--help", _query("help"), "print this"),
        Flag("--version", _query("version"), "print the version"),
        Flag("--doctor", _query("doctor"), "report what is installed, and what is missing"),
        Flag("--print-link-flags", _query("link-flags"), "what a link made by cc or c++ needs"),
        Flag("--print-include-dir", _query("include-dir"), "where ISO_Fortran_binding.h is"),
        Flag("-dumpversion, -dumpfullversion", _query("gnu-version")),
        Flag("-dumpmachine", _query("-dumpmachine")),
        Flag("-print-*, --print-*", _query("-print-")),
        Flag("-dM", _setting("list_macros")),
    ],
    # What is always so here, and what only tunes.
    "Accepted": [
        Flag(
            "-W*, -std=*, -pedantic, -pedantic-errors, -pipe, -P, -m64, -mtune=*, -mcmodel=*, "
            "-msse, -msse2, -msse3, -msse4*, -mfpmath=sse, -mprefer-vector-width=*, -fPIE, -fpie, "
            "-ffree-line-length*, -frecursive, -fcray-pointer, -fdollar-ok, -fbacktrace, "
            "-fno-backtrace, -fallow-argument-mismatch, -fallow-invalid-boz, -fno-range-check, "
            "-frange-check, -fall-intrinsics, -fno-second-underscore, -frealloc-lhs, "
            "-fprotect-parens, -fno-protect-parens, -frecord-marker=4, -fmax-errors=*, "
            "-fmax-stack-var-size=*, -fmax-array-constructor=*, -fmax-identifier-length=*, "
            "-fstack-arrays, -fno-stack-arrays, -fstack-protector*, -fno-stack-protector, "
            "-fstack-clash-protection, -ffpe-summary=*, -funroll-*, -fno-unroll-loops, "
            "-fpeel-loops, -ftree-*, -fno-tree-*, -finline*, -fno-inline*, -floop-*, -fipa-*, "
            "-fno-ipa-*, -falign-functions*, -falign-loops*, -fprefetch-loop-arrays, "
            "-fomit-frame-pointer, -fno-omit-frame-pointer, -ffrontend-optimize, "
            "-fno-frontend-optimize, -fstrict-aliasing, -fno-strict-aliasing, -fno-math-errno, "
            "-fno-trapping-math, -fno-finite-math-only, -fno-unsafe-math-optimizations, "
            "-fno-optimize-sibling-calls, -fexpensive-optimizations, -ffunction-sections, "
            "-fdata-sections, -fno-plt, -flto*, -fno-lto, -fopt-info*, -fdiagnostics-*, "
            "-fmessage-length=*, -fdebug-prefix-map=*, -ffile-prefix-map=*, -fexternal-blas, "
            "-foffload-options=*, -static-libgfortran, -static-libquadmath, --param VALUE",
            _ignore,
        )
    ],
}
# fmt: on
