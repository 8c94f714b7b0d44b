"""Whether a link optimizes across files, and how it learns which definition a call will reach."""

from enum import Enum, auto

from ftn.driver.invocation import Input, Invocation, Language
from ftn.driver.lto import archives, carrying

# After these a call need not reach the one definition that we see, or code must stay relocatable.
_REBINDING = {
    *("shared", "Bshareable", "r", "i", "Ur", "relocatable", "wrap", "defsym", "muldefs"),
    *("zmuldefs", "allow-multiple-definition", "script"),
}


class Way(Enum):
    # All the IR is in objects that come before any library, so each of its definitions stands.
    DIRECT = auto()
    # Only the linker can tell. It links once to say what it takes, and once to show no change.
    TRACED = auto()


def _may_rebind(flag: str) -> bool:
    words = flag.removeprefix("-Wl,").split(",")
    is_script = any(word.startswith(("-T", "@")) for word in words)
    return is_script or any(word.lstrip("-").partition("=")[0] in _REBINDING for word in words)


def _is_library(item: Input | str) -> bool:
    if isinstance(item, str):
        return item.startswith("-l")
    return item.language is Language.LINKER and not item.path.endswith(".o")


def way_of(invocation: Invocation) -> Way | None:
    items = invocation.items
    if invocation.lto is False or any(_may_rebind(item) for item in items if isinstance(item, str)):
        return None
    compiles_ir = invocation.options.opt_level >= 2
    with_ir = [
        position
        for position, item in enumerate(items)
        if isinstance(item, Input)
        and (compiles_ir if item.language is Language.FORTRAN else carrying.ends_with_ir(item.path))
    ]
    if invocation.lto and any(map(archives.marked_members, archives.named_by(items))):
        return Way.TRACED
    if len(with_ir) < 2:
        return None
    return Way.TRACED if any(map(_is_library, items[: with_ir[-1]])) else Way.DIRECT
