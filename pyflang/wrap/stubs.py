"""Type stubs. The sources' comments reach them only as string literals."""

from collections.abc import Iterator

from pyflang.binding import interface, procedures
from pyflang.binding.arguments import Role
from pyflang.binding.classes import special_methods
from pyflang.binding.elements import Number, intrinsic
from pyflang.binding.interface import CHARACTER, COMPLEX, DERIVED, INTEGER, LOGICAL, PROCEDURE, REAL
from pyflang.binding.procedures import python_name

# Fortran's names cannot start with an underscore, so none hides these.
_HEADER = """\
# mypy: ignore-errors
import builtins as _py
import typing as _t

import numpy as _np
import numpy.typing as _npt

from . import _types
"""
_EXTRAS = """\
from ._binding.errors import FortranError as FortranError, FortranStop as FortranStop
"""
_SCALARS = {INTEGER: "int", LOGICAL: "bool", REAL: "float", COMPLEX: "complex", CHARACTER: "str"}


def _is_name(name: str) -> bool:
    return python_name(name).isidentifier()


class _Writer:
    def __init__(self, spec: interface.Interface) -> None:
        self._spec = spec
        # Modules may give two types one name.
        names = [python_name(each.name) for each in spec.types.values()]
        self._classes = {
            key: name if names.count(name) == 1 else f"{name}_{position}"
            for position, (key, name) in enumerate(zip(spec.types, names, strict=True))
        }

    def _annotation(self, entity: interface.Entity, is_input: bool = False) -> str:
        element, text = entity.element, "_t.Any"
        if element.category == PROCEDURE:
            text = "_t.Callable[..., _t.Any]"
        elif element.category == DERIVED and not entity.rank:
            text = f"_types.{self._classes[element.derived]}"
        elif element.category in _SCALARS and not entity.rank and element.kind <= 8:
            text = f"_py.{_SCALARS[element.category]}"
            text += " | _npt.NDArray[_t.Any]" * (is_input and entity.intent != "in")
        elif element.category in _SCALARS and isinstance(number := intrinsic(element), Number):
            assert number.dtype is not None
            text = f"_npt.NDArray[_np.{number.dtype.type.__name__}]" if entity.rank else text
            text = "_npt.ArrayLike" if is_input and entity.intent == "in" else text
        may_lack = entity.attributes & {"optional", "allocatable", "pointer"}
        # Few callers want to test a result for None, though they may have to.
        return f"{text} | {'None' if is_input else '_t.Any'}" if may_lack else text

    def _returns(self, roles: list[Role]) -> str:
        if any(role.is_made and not role.is_returned for role in roles):
            return "_t.Any"  # it depends on what is left out
        types = [self._annotation(role.spec) for role in roles if role.is_returned]
        return f"_py.tuple[{', '.join(types)}]" if len(types) > 1 else types[0] if types else "None"

    def _signature(self, spec: interface.Procedure, first: str) -> str:
        roles, parts, default = procedures.roles_of(spec), [first] * bool(first), ""
        for position in procedures.positions_of(spec)[spec.passed is not None :]:
            role = roles[position]
            default = " = ..." if role.is_optional or role.is_made else default
            is_any = spec.is_elemental or not _is_name(role.spec.name)
            annotation = "_t.Any" if is_any else self._annotation(role.spec, is_input=True)
            parts.append(f"{procedures.keyword_for(role.spec, spec)}: {annotation}{default}")
        return f"({', '.join(parts)}) -> {'_t.Any' if spec.is_elemental else self._returns(roles)}"

    def _function(
        self, name: str, spec: interface.Procedure | interface.Generic, in_class: bool = False
    ) -> Iterator[str]:
        specifics = spec.specifics if isinstance(spec, interface.Generic) else (spec,)
        for each in specifics:
            first = "_self" * (each.passed is not None)
            yield from ["@_t.overload"] * (len(specifics) > 1)
            yield from ["@_py.staticmethod"] * (in_class and not first)
            yield f"def {python_name(name)}{self._signature(each, first)}:"
            yield f"    {procedures.documentation(each)!r}"

    def _class(self, key: str, spec: interface.DerivedType) -> Iterator[str]:
        parent = f"({self._classes[spec.parent]})" if spec.parent else ""
        yield f"class {self._classes[key]}{parent}:"
        lines = [
            repr(spec.doc),
            "def __init__(_self, *_values: _t.Any, **_named: _t.Any) -> None: ...",
        ]
        if "assign" not in {*spec.bindings, *(each.name for each in spec.components)}:
            lines.append("def assign(_self, value: _t.Any) -> None: ...")
        lines += [f"{python_name(each.name)}: {self._annotation(each)}" for each in spec.components]
        for name, binding in spec.bindings.items():
            lines += self._function(name, binding, in_class=True) if _is_name(name) else []
        methods = {
            method
            for operator in self._spec.operators
            for specific in operator.specifics
            if any(dummy.element.derived == key for dummy in specific.dummies)
            for method in special_methods(operator.name, len(specific.dummies))
        }
        lines += [f"def {name}(_self, *_other: _t.Any) -> _t.Any: ..." for name in sorted(methods)]
        yield from (f"    {line}" for line in lines)

    def types(self) -> str:
        classes = (
            line for key, each in self._spec.types.items() for line in self._class(key, each)
        )
        return "\n".join([_HEADER, *classes, ""])

    def module(self, spec: interface.Namespace) -> str:
        lines = [repr(spec.doc), _HEADER]
        for name, member in spec.members.items():
            name = python_name(name, spec.members)
            if not name.isidentifier():
                pass
            elif isinstance(member, interface.Namespace):
                lines.append(f"from . import {name} as {name}")
            elif isinstance(member, interface.TypeName):
                lines.append(f"{name} = _types.{self._classes[member.key]}")
            elif isinstance(member, interface.Entity):
                annotation = self._annotation(member)
                is_constant = "parameter" in member.attributes
                lines.append(f"{name}: {f'_t.Final[{annotation}]' if is_constant else annotation}")
            elif isinstance(member, interface.External):
                lines.append(f"{name}: _t.Callable[..., _t.Any]")
            else:
                lines += self._function(name, member)
        return "\n".join([*lines, ""])


def files(spec: interface.Interface) -> dict[str, str]:
    writer = _Writer(spec)
    extras = _EXTRAS
    if "array" not in spec.root.members:
        extras += "def array(cls: _py.type, shape: _t.Any) -> _t.Any: ...\n"
    found = {"__init__.pyi": writer.module(spec.root) + extras, "_types.pyi": writer.types()}
    for name, member in spec.root.members.items():
        if isinstance(member, interface.Namespace):
            found[f"{python_name(name)}.pyi"] = writer.module(member)
    return found
