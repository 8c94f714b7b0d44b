"""Which specifiers each statement takes, and what their values must be."""

from typing import NamedTuple

from ftn.parser import tree as syntax
from ftn.semantics.tree import Category

_TRANSFER = "read write"
_ANY = "read write open close inquire backspace endfile rewind flush wait"
_MODE = "open read write"
_BUFFERING = ("buffered", "buffercount", "blocksize")
_SYNONYMS: dict[str | None, str] = {"name": "file", "type": "status", "recordsize": "recl"}
_BARE = {
    "readonly": ("readonly", "yes"),
    "shared": ("share", "denynone"),
    "noshared": ("share", "denyrw"),
}
_TEXT, _INTEGER, _LOGICAL = Category.CHARACTER, Category.INTEGER, Category.LOGICAL


class Specifier(NamedTuple):
    category: Category | None  # None where the statement's own analysis decides
    given_to: str = ""  # the statements that read it
    set_by: str = ""  # and those that define it
    values: str = ""


_TEXT_ANSWERS = "name direct sequential stream formatted unformatted read write readwrite"

SPECIFIERS = {
    "unit": Specifier(None, _ANY),
    "fmt": Specifier(None, _TRANSFER),
    "nml": Specifier(None, _TRANSFER),
    "err": Specifier(None, _ANY),
    "end": Specifier(None, "read wait"),
    "eor": Specifier(None, "read wait"),
    "iostat": Specifier(_INTEGER, "", _ANY),
    "iomsg": Specifier(_TEXT, "", _ANY),
    "access": Specifier(_TEXT, "open", "inquire", "sequential direct stream append"),
    "action": Specifier(_TEXT, "open", "inquire", "read write readwrite"),
    "advance": Specifier(_TEXT, _TRANSFER, "", "yes no"),
    "asynchronous": Specifier(_TEXT, _MODE, "inquire", "yes no"),
    "blank": Specifier(_TEXT, "open read", "inquire", "null zero"),
    "carriagecontrol": Specifier(_TEXT, "open", "inquire", "list fortran none"),
    "convert": Specifier(_TEXT, "open", "inquire", "native swap big_endian little_endian"),
    "decimal": Specifier(_TEXT, _MODE, "inquire", "point comma"),
    "delim": Specifier(_TEXT, "open write", "inquire", "apostrophe quote none"),
    "encoding": Specifier(_TEXT, "open", "inquire", "default utf-8"),
    "file": Specifier(_TEXT, "open inquire"),
    "form": Specifier(_TEXT, "open", "inquire", "formatted unformatted"),
    "id": Specifier(_INTEGER, "wait inquire", _TRANSFER),
    "leading_zero": Specifier(_TEXT, "open write", "inquire", "print suppress processor_defined"),
    "newunit": Specifier(_INTEGER, "", "open"),
    "pad": Specifier(_TEXT, "open read", "inquire", "yes no"),
    "pos": Specifier(_INTEGER, _TRANSFER, "inquire"),
    "position": Specifier(_TEXT, "open", "inquire", "asis rewind append"),
    "rec": Specifier(_INTEGER, _TRANSFER),
    "readonly": Specifier(_TEXT, "open", "", "yes no"),
    "recl": Specifier(_INTEGER, "open", "inquire"),
    "round": Specifier(
        _TEXT, _MODE, "inquire", "up down zero nearest compatible processor_defined"
    ),
    "share": Specifier(_TEXT, "open", "inquire", "nodeny denynone denyrw"),
    "sign": Specifier(_TEXT, "open write", "inquire", "plus suppress processor_defined"),
    "size": Specifier(_INTEGER, "", "read inquire"),
    "status": Specifier(_TEXT, "open close", "", "old new scratch replace unknown"),
    **dict.fromkeys(("exist", "named", "opened", "pending"), Specifier(_LOGICAL, "", "inquire")),
    **dict.fromkeys(("iolength", "nextrec", "number"), Specifier(_INTEGER, "", "inquire")),
    **dict.fromkeys(_TEXT_ANSWERS.split(), Specifier(_TEXT, "", "inquire")),
}


def in_standard_terms(specifier: syntax.Specifier) -> list[syntax.Specifier]:
    """Of OPEN: DEC's specifiers get our names and values, and Intel's hints are dropped."""
    loc, value = specifier.loc, specifier.value
    word = value.name if specifier.name is None and isinstance(value, syntax.Name) else None
    if specifier.name in _SYNONYMS:
        return [syntax.Specifier(loc, _SYNONYMS[specifier.name], value)]
    if word in _BARE:
        name, text = _BARE[word]
        return [syntax.Specifier(loc, name, syntax.StringLiteral(loc, text, None))]
    if specifier.name == "name":  # DEC's word for it
        return [syntax.Specifier(loc, "file", value)]
    return [] if specifier.name in _BUFFERING else [specifier]


def is_allowed(name: str, keyword: str) -> bool:
    row = SPECIFIERS.get(name)
    return row is not None and (keyword in row.given_to or keyword in row.set_by)


def values_of(name: str, keyword: str) -> list[str]:
    """The values that a keyword specifier may have; none for any other."""
    return ["keep", "delete"] if keyword == "close" else SPECIFIERS[name].values.split()
