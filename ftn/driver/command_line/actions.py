"""What flags do to an invocation. Each action takes the flag's value."""

import re
import sys
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from ftn.codegen.nvptx.target import ARCHITECTURE_PATTERN, DEFAULT_ARCHITECTURE
from ftn.driver.invocation import DriverError, Goal, Invocation, Language
from ftn.support.warnings import STANDARDS
from ftn.targets import ARCHITECTURES

Action = Callable[[Invocation, str], None]

_OTHER_SANITIZERS = {"thread": "races", "memory": "undefined"}


class Flag(NamedTuple):
    spellings: str  # separated by ", "
    action: Action
    help: str = ""
    also_for_c: bool = False


def option(name: str, value: object = True) -> Action:
    return lambda invocation, _: setattr(invocation.options, name, value)


def setting(name: str, value: object = True) -> Action:
    return lambda invocation, _: setattr(invocation, name, value)


def text_setting(name: str) -> Action:
    return lambda invocation, text: setattr(invocation, name, text)


def together(*actions: Action) -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        for action in actions:
            action(invocation, text)

    return apply


def one_of(text: str, choices: Collection[str]) -> str:
    if text not in choices:
        raise DriverError(f"'{text}' is not one of {', '.join(choices)}")
    return text


def choice(name: str, choices: Mapping[str, object] | str) -> Action:
    values = {word: word for word in choices.split()} if isinstance(choices, str) else choices
    return lambda invocation, text: setattr(
        invocation.options, name, values[one_of(text.lower(), values)]
    )


def number(name: str, allowed: range | None = None) -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        if not re.fullmatch(r"[-+]?[0-9]+", text):
            raise DriverError("this needs a number")
        if allowed is not None and int(text) not in allowed:
            raise DriverError(f"this needs a number from {allowed[0]} to {allowed[-1]}")
        setattr(invocation.options, name, int(text))

    return apply


def real_kind(replaced: int) -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        others = [kind for kind in ("4", "8", "10", "16") if kind != str(replaced)]
        invocation.options.real_kinds[replaced] = int(one_of(text, others))

    return apply


def dec(is_on: bool) -> Action:
    names = ("dec", "dec_structures", "dec_character_conversions", "dec_integer_intrinsics")
    return together(*(option(name, is_on) for name in names))


def start_at_zero(invocation: Invocation, _: str) -> None:
    options = invocation.options
    options.init_real, options.init_logical = "zero", False
    options.init_integer = options.init_character = 0


def list_of(name: str, choices: str, beyond_all: str = "") -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        chosen: set[str] = getattr(invocation.options, name)
        words = choices.split() + beyond_all.split()
        for word in text.split(","):
            if word.startswith("no-"):
                chosen.discard(one_of(word[3:], words))
            elif one_of(word, [*words, "all", "none"]) == "none":
                chosen.clear()
            else:
                chosen.update(choices.split() if word == "all" else [word])

    return apply


def exception_summary(choices: str) -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        invocation.options.fpe_summary = invocation.options.fpe_summary or set()
        list_of("fpe_summary", choices)(invocation, text)

    return apply


def stop_at(goal: Goal) -> Action:
    return lambda invocation, _: invocation.goals.add(goal)


def to_linker(*prefix: str) -> Action:
    """The last word of `prefix` is joined to the flag's value."""
    return lambda invocation, text: invocation.items.extend([*prefix[:-1], prefix[-1] + text])


def sanitize(invocation: Invocation, text: str) -> None:
    options = invocation.options
    for name in text.split(","):
        if name in _OTHER_SANITIZERS:
            raise DriverError(f"there is no such sanitizer; use -fcheck={_OTHER_SANITIZERS[name]}")
        if one_of(name, ("address", "leak", "undefined")) == "undefined":
            options.checks |= {"bits", "bounds", "overflow", "pointer"}
        options.address_sanitizer |= name == "address"
    options.frame_pointers = True
    invocation.items.append(f"-fsanitize={text}")


def query(name: str) -> Action:
    return lambda invocation, text: setattr(invocation, "query", name + text)


def ignore(invocation: Invocation, text: str) -> None:
    pass


def refuse(reason: str) -> Action:
    def apply(invocation: Invocation, text: str) -> None:
        raise DriverError(reason)

    return apply


def define(invocation: Invocation, text: str) -> None:
    name, equals, value = text.partition("=")
    # Source text is Latin-1, so a macro's bytes must be read the same way.
    value = value.encode("utf-8", "surrogateescape").decode("latin-1")
    invocation.macros[name] = value if equals else "1"


def undefine(invocation: Invocation, name: str) -> None:
    invocation.macros[name] = None


def include(invocation: Invocation, directory: str) -> None:
    invocation.options.include_dirs.append(directory)


def module_dir(invocation: Invocation, directory: str) -> None:
    invocation.options.module_dir = directory


def level(invocation: Invocation, text: str) -> None:
    levels = {"": 1, "g": 1, "s": 2, "z": 2, "fast": 3} | {str(n): min(n, 3) for n in range(10)}
    if text not in levels:
        raise DriverError("the levels are -O0, -O1, -O2, -O3 and -Ofast")
    invocation.options.opt_level = levels[text]
    invocation.options.fast_math |= text == "fast"
    invocation.level_given = True


def line_length(invocation: Invocation, text: str) -> None:
    if text != "none" and not text.isdecimal():
        raise DriverError("a line length is a number or 'none'")
    invocation.options.fixed_line_length = None if text == "none" else int(text) or None


def processor(invocation: Invocation, name: str) -> None:
    invocation.options.cpu = name


def target(invocation: Invocation, triple: str) -> None:
    found = re.fullmatch(r"(\w+)(-\w+)?-linux(-gnu)?", triple)
    if found is None or found[1] not in ARCHITECTURES:
        raise DriverError(
            f"the targets are {' and '.join(f'{n}-linux-gnu' for n in ARCHITECTURES)}"
        )
    invocation.options.architecture = found[1]


def disable_pass(invocation: Invocation, name: str) -> None:
    from ftn.passes.loops.planner import STRATEGIES
    from ftn.passes.pipeline import OPTIONAL

    names = [*OPTIONAL, *(strategy.name for strategy in STRATEGIES)]
    invocation.options.disabled_passes.add(one_of(name, names))


def offload_targets(invocation: Invocation, text: str) -> None:
    """What follows a second `=` tunes gfortran's device compiler, but may name the GPU."""
    target, _, tuning = text.partition("=")
    if target.startswith("-"):
        return
    named = re.search(ARCHITECTURE_PATTERN, tuning)
    if one_of(target, ["nvptx-none", "default", "disable"]) == "disable":
        invocation.options.offload_arch = None
    elif target == "nvptx-none":
        invocation.options.offload_arch = named[0] if named else DEFAULT_ARCHITECTURE


def warning(invocation: Invocation, text: str) -> None:
    """What follows `-W`. A name that is not in the table is another compiler's, and harmless."""
    choices, is_on = invocation.warnings, not text.startswith("no-")
    name = text.removeprefix("no-") or "extra"
    if name == "error":
        choices.all_are_errors = is_on
    elif name.startswith("error="):
        name = name.removeprefix("error=")
        choices.errors[name] = is_on
        if is_on:
            choices.enabled[name] = True
    else:
        choices.enabled[name] = is_on


def warnings(*flags: str) -> Action:
    """As if each of `flags` came after `-W`."""

    def apply(invocation: Invocation, _: str) -> None:
        for flag in flags:
            warning(invocation, flag)

    return apply


def standard(invocation: Invocation, name: str) -> None:
    years = {f"f{year}": year for year in STANDARDS} | {"f95": 1995, "f2008ts": 2018}
    choices = invocation.warnings
    choices.standard = years.get(name)
    choices.enabled["std"] = name in years
    choices.enabled["std=gnu"] = name != "legacy"


def diagnostics_format(invocation: Invocation, name: str) -> None:
    """gfortran's other formats give text."""
    invocation.diagnostics_format = name if name.startswith("sarif") else "text"


def most_errors(invocation: Invocation, text: str) -> None:
    if not text.isdecimal():
        raise DriverError("this needs a number")
    invocation.most_errors = int(text) or sys.maxsize


def offload_arch(invocation: Invocation, names: str) -> None:
    """It adds to those named before, as in clang."""
    if not all(re.fullmatch(f"native|{ARCHITECTURE_PATTERN}", name) for name in names.split(",")):
        raise DriverError("a GPU architecture is 'native' or like 'sm_80'")
    earlier = invocation.options.offload_arch
    invocation.options.offload_arch = f"{earlier},{names}" if earlier else names


def language(invocation: Invocation, name: str) -> None:
    one_of(name, ["f77", "f77-cpp-input", "f95", "f95-cpp-input", "none"])
    invocation.forced_language = None if name == "none" else Language.FORTRAN
    if name.startswith("f77"):
        invocation.options.fixed_form = True
    if name.endswith("cpp-input"):
        invocation.options.preprocess = True


def debug_prefix(invocation: Invocation, text: str) -> None:
    old, equals, new = text.rpartition("=")
    if not equals:
        raise DriverError("this needs OLD=NEW")
    invocation.options.debug_prefixes.append((old, new))


def dependency_target(invocation: Invocation, target: str) -> None:
    invocation.dependency_targets.append(target)


def colour(invocation: Invocation, when: str) -> None:
    choices = {"always": True, "never": False, "auto": None}
    invocation.colour = choices[one_of(when, choices)]
