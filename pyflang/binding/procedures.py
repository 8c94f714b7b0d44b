"""Procedures and generics as Python functions."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property
from keyword import iskeyword
from math import prod
from typing import Any

import numpy as np

from . import _native, elements, interface, storage
from .arguments import Borrow, CallState, Parameter, Role, is_array
from .derived import Object
from .elements import UNFIT, Number
from .storage import MISSING
from .variables import ElementFor


def python_name(name: str, beside: Container[str] = ()) -> str:
    """Unless it is unchanged, it is none of the names `beside` it."""
    new = name.replace("$", "_")
    while iskeyword(new) or (new != name and new in beside):
        new += "_"
    return new


def keyword_for(entity: interface.Entity, spec: interface.Procedure) -> str:
    return python_name(entity.name, [dummy.name for dummy in spec.dummies])


def entities_of(spec: interface.Procedure) -> list[interface.Entity]:
    """In the order of the cells."""
    return [*filter(None, [spec.result]), *spec.dummies]


def roles_of(spec: interface.Procedure) -> list[Role]:
    passed = None if spec.passed is None else spec.dummies[spec.passed]
    return [Role(entity, entity is passed) for entity in entities_of(spec)]


def positions_of(spec: interface.Procedure) -> list[int]:
    """Which cells the positional arguments fill. The passed object comes first."""
    positions = [i for i, role in enumerate(roles_of(spec)) if not role.is_output]
    if spec.passed is not None:
        passed = spec.passed + (spec.result is not None)
        positions.sort(key=lambda position: position != passed)
    return positions


def parameter_list(spec: interface.Procedure) -> str:
    """As `inspect` reads it, for which every parameter after an optional one has a default."""
    roles, names, default = roles_of(spec), [], ""
    for role in (roles[position] for position in positions_of(spec)):
        may_be_left_out = role.is_optional or role.is_made
        names.append(keyword_for(role.spec, spec) + ("=None" if may_be_left_out else default))
        default = "=..." if may_be_left_out else default
    return f"({', '.join(names)})"


def documentation(spec: interface.Procedure) -> str:
    lines = [spec.doc, ""] if spec.doc else []
    for entity in entities_of(spec):
        lines += [entity.declaration, *(f"    {line}" for line in entity.doc.splitlines())]
    roles = [role for role in roles_of(spec) if role.is_returned or role.is_made]
    returned = [role.spec.name + " if it is left out" * (not role.is_returned) for role in roles]
    if returned:
        lines += ["", f"Returns {', '.join(returned)}."]
    return "\n".join(lines).strip()


class Procedure:
    def __init__(
        self,
        spec: interface.Procedure,
        addresses: Sequence[int],
        element_for: ElementFor,
        borrow: Borrow,
        module: str,
    ) -> None:
        self.spec, self._addresses, self._module = spec, addresses, module
        self._element_for, self._borrow = element_for, borrow
        self._positions = positions_of(spec)
        self._keywords = {
            spelling: position
            for position, entity in enumerate(entities_of(spec))
            if entity is not spec.result
            for spelling in (entity.name, keyword_for(entity, spec))
        }

    @property
    def address(self) -> int | None:
        return None if self.spec.address is None else self._addresses[self.spec.address]

    @cached_property
    def parameters(self) -> list[Parameter]:
        spec = self.spec
        passed = None if spec.passed is None else spec.dummies[spec.passed]
        return [
            Parameter(each, spec, self._element_for(each.element), self._borrow, each is passed)
            for each in entities_of(spec)
        ]

    @cached_property
    def function(self) -> Callable[..., Any]:
        spec, name = self.spec, python_name(self.spec.name)
        doc = f"{name}{parameter_list(spec)}\n--\n\n{documentation(spec)}".replace("\0", "")
        rows = tuple(parameter.row() for parameter in self.parameters)
        entry, positions = self._addresses[spec.entry], tuple(self._positions)
        call = _native.Call(
            name,
            doc,
            entry,
            spec.brief_limit,
            rows,
            positions,
            self._keywords,
            self._bind,
            self._broadcast,
        )
        function = call.function(self._module)
        PROCEDURES[function] = self
        return function

    def bind(self, given: Sequence[Any], named: Iterable[tuple[str, Any]]) -> list[Any]:
        """One value for each cell."""
        usage = f"{self.spec.name}{parameter_list(self.spec)}".replace("=...", "")
        if len(given) > len(self._positions):
            outputs = [p.spec.name for p in self.parameters if p.is_output and not p.is_result]
            hint = f"; it returns {', '.join(outputs)}" if outputs else ""
            raise TypeError(f"{usage} was given {len(given)} arguments{hint}")
        values: list[Any] = [MISSING] * len(self.parameters)
        for position, value in zip(self._positions, given, strict=False):
            values[position] = value
        for name, value in named:
            if name.lower() not in self._keywords:
                raise TypeError(f"{usage} has no argument '{name}'")
            if values[self._keywords[name.lower()]] is not MISSING:
                raise TypeError(f"{usage} was given '{name}' twice")
            values[self._keywords[name.lower()]] = value
        for parameter, value in zip(self.parameters, values, strict=True):
            if value is MISSING and not (parameter.is_optional or parameter.is_made):
                raise TypeError(f"{usage} needs the argument '{parameter.spec.name}'")
        return values

    def _bind(self, given: Sequence[Any], names: Sequence[str], values: Sequence[Any]) -> list[Any]:
        return self.bind(given, zip(names, values, strict=True))

    def fit(self, given: Sequence[Any], named: dict[str, Any]) -> int:
        try:
            values = self.bind(given, named.items())
            pairs = zip(self.parameters, values, strict=True)
            fits = [parameter.fit(value) for parameter, value in pairs if value is not MISSING]
        except (TypeError, ValueError):
            return UNFIT
        return UNFIT if UNFIT in fits else 2 * sum(fits) + (not self.spec.is_elemental)

    def _broadcast(self, call: CallState) -> Any:
        """An elemental call on arrays, which broadcast as NumPy's do."""
        pairs = list(zip(self.parameters, call[0], strict=True))
        shape = np.broadcast_shapes(*(np.shape(value) for _, value in pairs if is_array(value)))
        for parameter, value in pairs:
            is_updated = parameter.is_written and not (value is MISSING or value is None)
            if is_updated and (np.shape(value) if is_array(value) else ()) != shape:
                raise ValueError(f"{parameter.need.what} is written, so must have shape {shape}")
        is_numeric = all(isinstance(parameter.element, Number) for parameter in self.parameters)
        outputs = (self._on_numbers if is_numeric else self._on_elements)(pairs, shape)
        return tuple(outputs) if len(outputs) > 1 else outputs[0] if outputs else None

    def _on_numbers(self, pairs: list[tuple[Parameter, Any]], shape: tuple[int, ...]) -> list[Any]:
        places: list[storage.Place | None] = []
        vectors: list[storage.Place | None] = []
        # Elements may be taken in any order that is the same for all, so C's may spare copies.
        arrays = [value for _, value in pairs if isinstance(value, np.ndarray)]
        is_c = bool(arrays) and all(each.flags.c_contiguous for each in arrays)
        is_c &= len(arrays) == sum(is_array(value) for _, value in pairs)
        order = shape[::-1] if is_c else shape
        for parameter, value in pairs:
            element, place = parameter.element, None
            if value is MISSING and parameter.is_made:
                place = storage.allocate(element.spec.size or 0, element.code, element.type, order)
            elif value is not MISSING and (value is not None or not parameter.is_optional):
                if is_array(value):
                    value = value if np.shape(value) == shape else np.broadcast_to(value, shape)
                    value = value.T if is_c else value
                place = element.refer(value, parameter.need._replace(rank=-1, is_contiguous=True))
            places.append(place)
            step = place._element_size if place and place._dims else 0
            vectors.append(place and storage.part(place, place._address, ((1, 0, step),)))
        _native.call_for_each(self._addresses[self.spec.entry], tuple(vectors), prod(shape))
        outputs = []
        for (parameter, value), place in zip(pairs, places, strict=True):
            output: Any = parameter.finish(value, place) if place else None
            if parameter.is_returned and place:
                outputs.append(value if value is not MISSING else output.T if is_c else output)
            elif parameter.is_returned:
                outputs.append(None)
        return outputs

    def _on_elements(self, pairs: list[tuple[Parameter, Any]], shape: tuple[int, ...]) -> list[Any]:
        given = {
            parameter: np.broadcast_to(np.asarray(value, dtype=object), shape)
            for parameter, value in pairs
            if value is not MISSING
        }
        returned = [(parameter, value) for parameter, value in pairs if parameter.is_returned]
        outputs = [np.empty(shape, object) if v is MISSING or v is None else v for _, v in returned]
        for reverse in np.ndindex(*shape[::-1]):
            index = reverse[::-1]
            results = self.function(**{p.spec.name: items[index] for p, items in given.items()})
            results = results if len(returned) > 1 else [results]
            for output, result in zip(outputs, results, strict=False):
                output[index if len(index) > 1 else index[0]] = result
        return [
            p.element.result(p.element.copy(output, p.need._replace(rank=-1)))
            if value is MISSING
            else value
            for (p, value), output in zip(returned, outputs, strict=True)
        ]


PROCEDURES: dict[object, Procedure] = {}  # by function, so that one can pass as an argument


def _what_decides(value: Any) -> object:
    """All that its fit to any dummy depends on; None if that would take long to tell."""
    cls = type(value)
    if cls is int:
        return int, (value if value >= 0 else ~value).bit_length()
    if cls is np.ndarray:
        return None if value.dtype.kind in "iuO" else (value.dtype, value.ndim)
    if isinstance(value, Object):
        return cls, value._type
    return cls if cls in (float, complex, bool, str, type(None)) else None


class Overloads:
    """Chooses the specific that the arguments fit best; of equals, the first."""

    def __init__(self, specifics: Iterable[Procedure]) -> None:
        self.specifics = list(specifics)
        self._chosen: dict[object, Procedure | None] = {}

    def choose(self, given: Sequence[Any], named: dict[str, Any]) -> Procedure | None:
        key = (*map(_what_decides, given), *named, *map(_what_decides, named.values()))
        if key in self._chosen:
            return self._chosen[key]
        best, best_fit = None, UNFIT
        for specific in self.specifics:
            if (fit := specific.fit(given, named)) > best_fit:
                best, best_fit = specific, fit
        if not any(part is None for part in key):
            self._chosen[key] = best
        return best


def _signature(spec: interface.Procedure) -> str:
    dummies = [roles_of(spec)[position].spec for position in positions_of(spec)]
    return f"{spec.name}({'; '.join(dummy.declaration for dummy in dummies)})"


def generic_documentation(spec: interface.Generic) -> str:
    parts = [
        "\n    ".join([each.name + parameter_list(each), *documentation(each).splitlines()])
        for each in spec.specifics
    ]
    return "\n\n".join(filter(None, [spec.doc, *parts]))


def generic(spec: interface.Generic, specifics: list[Procedure], module: str) -> Callable[..., Any]:
    overloads = Overloads(specifics)

    def function(*given: Any, **named: Any) -> Any:
        chosen = specifics[0] if len(specifics) == 1 else overloads.choose(given, named)
        if chosen is None:
            described = [elements.describe(value) for value in given]
            described += [f"{name}={elements.describe(value)}" for name, value in named.items()]
            choices = "".join(f"\n  {_signature(each)}" for each in spec.specifics)
            raise TypeError(f"no {spec.name}() takes ({', '.join(described)}); there are:{choices}")
        return chosen.function(*given, **named)

    function.__name__ = function.__qualname__ = python_name(spec.name)
    function.__module__, function.__doc__ = module, generic_documentation(spec)
    return function
