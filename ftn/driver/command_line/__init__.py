"""Reads a command line by the table of flags."""

import os
import shlex
from collections.abc import Iterator
from functools import cache

from ftn.driver.command_line import nvfortran
from ftn.driver.command_line.actions import Flag, ignore
from ftn.driver.command_line.flags import SECTIONS, THOROUGH_CHECKS
from ftn.driver.identity import predefined_macros
from ftn.driver.invocation import DriverError, Input, Invocation, Language, language_of
from ftn.support.diagnostics import did_you_mean
from ftn.targets import (
    ARCHITECTURES,
    NATIVE,
    architecture,
    is_cross_compiling,
    real_kinds,
    targeting,
)


@cache
def _index() -> tuple[dict[str, Flag], dict[str, tuple[Flag, bool]]]:
    """The exact flags; and the prefixes, each with whether its value may be the next word."""
    exact, prefixes = {}, {}
    for flags in SECTIONS.values():
        for flag in flags:
            for spelling in flag.spellings.split(", "):
                if "*" in spelling:
                    prefixes[spelling.partition("*")[0]] = flag, False
                elif " " in spelling:
                    prefixes[spelling.partition(" ")[0]] = flag, True
                else:
                    exact[spelling] = flag
    return exact, prefixes


def _expand_response_files(words: list[str], opened: tuple[str, ...] = ()) -> Iterator[str]:
    for word in words:
        if not word.startswith("@") or not os.path.isfile(word[1:]):
            yield word
            continue
        if word in opened:
            raise DriverError(f"{word[1:]}: this response file includes itself")
        with open(word[1:], encoding="utf-8-sig", errors="surrogateescape") as file:
            try:
                inner = shlex.split(file.read())
            except ValueError as error:
                raise DriverError(f"{word[1:]}: {str(error).lower()}") from None
        yield from _expand_response_files(inner, (*opened, word))


def _match(word: str, rest: Iterator[str]) -> tuple[Flag, str, list[str]]:
    """The flag that starts at `word`, its value, and the words that it took."""
    exact, prefixes = _index()
    if word in exact:
        return exact[word], "", [word]
    for length in range(len(word), 1, -1):
        if word[:length] in prefixes:
            flag, separable = prefixes[word[:length]]
            if length < len(word) or not separable:
                return flag, word[length:], [word]
            value = next(rest, None)
            if value is None:
                raise DriverError(f"'{word}' needs a value")
            return flag, value, [word, value]
    rows = exact | {prefix: flag for prefix, (flag, _) in prefixes.items()}
    honoured = [spelling for spelling, flag in rows.items() if flag.action is not ignore]
    raise DriverError(f"unsupported option '{word}'{did_you_mean(word, honoured)}")


def parse(arguments: list[str]) -> Invocation:
    invocation = Invocation()
    words = _expand_response_files(arguments)

    def add_input(path: str) -> None:
        invocation.items.append(Input(path, invocation.forced_language or language_of(path)))

    for word in words:
        if word == "--":
            for path in words:
                add_input(os.path.join(".", path) if path.startswith("-") else path)
        elif word == "-" or not word.startswith("-"):
            add_input(word)
        else:
            flag, value, taken = _match(word, words)
            try:
                flag.action(invocation, value)
            except DriverError as error:
                raise DriverError(f"{word}: {error}") from None
            if flag.also_for_c:
                invocation.c_flags += taken
    if (invocation.options.architecture or NATIVE) not in ARCHITECTURES:
        raise DriverError(f"pyflang cannot compile for {NATIVE}; name another with --target=")
    with targeting(invocation.options.architecture):
        nvfortran.settle(invocation)
        _settle_processor(invocation)
        _settle_defaults(invocation)
    _refuse_checks_of_gpu_code(invocation)
    invocation.options.command_line = " ".join(w for w in arguments if w.startswith("-"))
    return invocation


def _settle_processor(invocation: Invocation) -> None:
    options, flag = invocation.options, "-march"
    if options.cpu is None and invocation.cpu_flag and architecture().cpu_flag_selects:
        options.cpu, flag = invocation.cpu_flag, "-mcpu"
        invocation.c_flags.append(f"-mcpu={options.cpu}")
    if "denormal" in options.fpe_traps and not architecture().has_real_traps:
        raise DriverError(f"-ffpe-trap=denormal: {architecture().name} cannot detect that")
    if options.cpu == "native" and is_cross_compiling():
        raise DriverError(f"{flag}=native: name the processor when compiling for another machine")
    if options.cpu is not None and options.cpu != "native":
        try:
            architecture().processor(options.cpu)
        except ValueError as error:
            raise DriverError(f"{flag}={options.cpu}: {error}") from None


def _refuse_checks_of_gpu_code(invocation: Invocation) -> None:
    """Only when compiling: a link may join files that are checked to others that have GPU code."""
    options = invocation.options
    flags = [f"-fcheck={name}" for name in THOROUGH_CHECKS.split() if name in options.checks]
    flags += ["--coverage"] * options.coverage
    compiles = any(each.language is Language.FORTRAN for each in invocation.inputs)
    if not (flags and options.offload_arch and compiles):
        return
    advice = (
        "CUDA Fortran always has GPU code, so use it only on the other files, "
        "compiled apart with -c and without -cuda"
        if options.cuda
        else "leave out --offload-arch, or give -acc, -mp and -stdpar the value `multicore`, "
        "and the kernels are checked on the cores"
    )
    raise DriverError(f"{flags[0]} cannot run on a GPU; {advice}")


def _settle_defaults(invocation: Invocation) -> None:
    """What depends on several flags, in whichever order they came."""
    options = invocation.options
    if options.debug_info and not invocation.level_given:
        options.opt_level = 0
    if options.default_real_kind > 4 and not invocation.double_stays_8:
        options.default_double_kind = 16
    with targeting(options.architecture):
        for kind in {options.default_real_kind, *options.real_kinds.values()} - {4, 8}:
            if kind not in real_kinds():
                raise DriverError(f"there is no real kind {kind} for this target")
    options.shared_library_code |= "-shared" in invocation.items
    macros = predefined_macros(options, invocation.as_nvfortran) | invocation.macros
    options.macros = {name: text for name, text in macros.items() if text is not None}
