"""The Fortran source of a module that is written as a table."""

from collections.abc import Iterator

from ftn.semantics.modules.tables import TYPES, Function, Parameter, Table

_TEXT_LENGTH = 256
# The letters of `ignore_tkr` for each form of array.
_IGNORED = {"[]": "rdv", "[!]": "r", "[~]": "trdv", "[*]": "r", "[@]": "rd"}


def _spelling(type: str) -> str:
    return TYPES[type][0] if type in TYPES else f"type({type})"


def _declaration(parameter: Parameter) -> Iterator[str]:
    name, type, form, optional = parameter
    attributes, ignored = [_spelling(type), *["optional"] * optional], ""
    if form in _IGNORED:
        attributes += ["dimension(*)", *["device"] * (form not in ("[*]", "[@]"))]
        ignored = "tkrdv" if type == "void" else _IGNORED[form]
    elif form == "*":
        attributes.append("pointer")
    elif type == "any":
        ignored = "dc"
    elif form in ("&", "@"):
        ignored = "tkrd" if type == "void" else "d"
    elif type not in ("text", "procedure"):
        attributes.append("intent(in)" if optional else "value")
        is_number = _spelling(type).startswith(("integer", "real"))
        ignored = "kv" if is_number and not form else ""
    yield f"{', '.join(attributes)} :: {name}"
    if ignored:
        yield f"!dir$ ignore_tkr ({ignored}) {name}"


def _interface(function: Function, name: str, prefix: str) -> Iterator[str]:
    """A function that gives text cannot be BIND(C), so its own name is what C sees."""
    dummies = ", &\n".join(each.name for each in function.parameters)
    kind = "subroutine" if function.result == "void" else "function"
    is_bound = function.symbol and function.result != "text"
    binding = f' &\nbind(c, name="pyf_{function.symbol}")' if is_bound else ""
    yield f"{prefix}{kind} {name}({dummies}){binding}"
    yield "import"
    for parameter in function.parameters:
        yield from _declaration(parameter)
    if function.result == "text":
        yield f"character({_TEXT_LENGTH}) :: {name}"
    elif kind == "function":
        yield f"{_spelling(function.result)} :: {name}"
    yield f"end {kind}"


def _enumeration(type: str, members: dict[str, int]) -> Iterator[str]:
    yield f"type, bind(c) :: {type}\ninteger(4) :: member\nend type"
    for name, value in members.items():
        yield f"type({type}), parameter :: {name} = {type}({value})"
    for operator, word in (("==", "same"), ("/=", "differs")):
        yield f"interface operator({operator})"
        yield f'pure logical(1) function pyf_{word}_{type}(a, b) bind(c, name="pyf_cuda_{word}")'
        yield f"import\ntype({type}), value :: a, b\nend function\nend interface"


def _lines(table: Table) -> Iterator[str]:
    yield f"module {table.name}"
    yield from (f"use, intrinsic :: {name}" for name in table.words["use"])
    yield "implicit none"
    for name, value in table.constants.items():
        yield f"integer(4), parameter :: {name} = {value}"
    for name in table.words["handles"]:
        yield f"type, bind(c) :: {name}\ntype(c_ptr) :: handle\nend type"
    for type, members in table.enumerations.items():
        yield from _enumeration(type, members)
    yield from table.fortran
    generics = {generic: [specific] for generic, specific in table.synonyms.items()}
    prefix = "".join(f"{word} " for word in table.words["prefix"])
    yield "interface"
    for function in table.functions:
        name, names = function.name, function.generics
        if function.result == "text":
            name, names = f"pyf_{function.symbol}", [name]
        yield from _interface(function, name, prefix)
        for generic in names:
            generics.setdefault(generic, []).append(name)
    yield "end interface"
    for generic, specifics in generics.items():
        yield f"interface {generic}"
        yield from (f"procedure {name}" for name in specifics)
        yield "end interface"
    yield "end module\n"


def source_of(name: str) -> str:
    return "\n".join(_lines(Table(name)))
